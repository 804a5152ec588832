#include "onetrip/planner/banks.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>

#include "onetrip/planner/pass_shape.hpp"

namespace onetrip {
namespace {

constexpr int sampled_requests = 12;
constexpr int most_banks = 32;
// Of conflicts: fewer do not repay the arithmetic of lanes whose loops do not merge.
constexpr double negligible = 0.25;
constexpr std::size_t beam_width = 24;

// The digits that the threads of one request hold, and the banks that the digits placed so far put them in. Both count
// from the first thread's, which changes no conflict, and makes most requests alike.
using LaneValues = std::array<std::uint8_t, most_banks>;

struct Request {
  std::vector<LaneValues> digits;
  int lanes = 0;
  int samples = 1;  // that are alike
};

struct Layout {
  std::vector<Word> strides;
  Word extent = 1;
  double conflicts = 0;
};

std::vector<Request> sample_requests(const std::vector<Word>& sizes, std::span<const TileAccess> accesses, int banks) {
  std::vector<Request> requests;
  for (const auto& [lanes, samples, free] : accesses) {
    Word threads = 1;
    for (const int digit : lanes) threads *= sizes[digit];
    const Word count = (threads + banks - 1) / banks;
    for (Word sample = 0; sample < sampled_requests; ++sample) {
      // A prime step visits every alignment of a request with the digits.
      const Word first = sample * 101 % count * banks;
      Request request{std::vector<LaneValues>(sizes.size()), static_cast<int>(std::min<Word>(banks, threads - first)),
                      samples};
      for (int lane = 0; lane < request.lanes; ++lane) {
        Word rest = first + lane;
        Word start = first;
        for (const int digit : lanes) {
          request.digits[digit][lane] = static_cast<std::uint8_t>(rest % sizes[digit] - start % sizes[digit]);
          rest /= sizes[digit];
          start /= sizes[digit];
        }
      }
      const auto alike = std::ranges::find_if(requests, [&](const Request& other) {
        return other.lanes == request.lanes && other.digits == request.digits;
      });
      alike == requests.end() ? requests.push_back(std::move(request)) : void(alike->samples += samples);
    }
  }
  return requests;
}

// Only the first digits have strides yet, so lanes that differ in a later one are taken not to collide.
double conflicts(const std::vector<Request>& requests, const std::vector<LaneValues>& parties,
                 const std::vector<Word>& strides, int banks) {
  int extra = 0;
  for (std::size_t number = 0; number < requests.size(); ++number) {
    const Request& request = requests[number];
    LaneValues bank{};
    for (std::size_t digit = 0; digit < strides.size(); ++digit) {
      const auto stride = static_cast<std::uint8_t>(strides[digit]);
      for (int lane = 0; lane < most_banks; ++lane) bank[lane] += request.digits[digit][lane] * stride;
    }
    std::array<std::uint8_t, most_banks * most_banks> load{};
    int worst = 0;
    for (int lane = 0; lane < request.lanes; ++lane)
      worst = std::max<int>(worst, ++load[parties[number][lane] * most_banks + (bank[lane] & (banks - 1))]);
    extra += (worst - 1) * request.samples;
  }
  return static_cast<double>(extra) / sampled_requests;
}

// Numbers the lanes of each request so that those with equal digits from `first` on get equal numbers.
std::vector<LaneValues> parties_of(const std::vector<Request>& requests, std::size_t first) {
  std::vector<LaneValues> parties(requests.size());
  for (std::size_t number = 0; number < requests.size(); ++number) {
    const auto& digits = requests[number].digits;
    for (int lane = 0; lane < most_banks; ++lane) {
      std::uint8_t& other = parties[number][lane];
      while (!std::all_of(digits.begin() + static_cast<int>(first), digits.end(),
                          [&](const LaneValues& digit) { return digit[other] == digit[lane]; }))
        ++other;
    }
  }
  return parties;
}

// A beam search from the innermost digit out.
std::vector<Word> best_strides(const std::vector<Word>& sizes, const std::vector<TileAccess>& accesses, int banks,
                               Word most_points) {
  const std::vector<Request> requests = sample_requests(sizes, accesses, banks);
  Word outer = 1;
  for (const Word size : sizes) outer *= size;
  std::vector<Layout> beam(1);
  for (std::size_t digit = 0; digit < sizes.size(); ++digit) {
    const std::vector<LaneValues> parties = parties_of(requests, digit + 1);
    std::vector<Layout> wider;
    for (const Layout& inner : beam) {
      for (Word stride = inner.extent; stride < inner.extent + banks; ++stride) {
        if (stride > inner.extent && stride * outer > most_points) break;
        Layout layout{inner.strides, stride * (sizes[digit] - 1) + inner.extent};
        layout.strides.push_back(stride);
        layout.conflicts = conflicts(requests, parties, layout.strides, banks);
        wider.push_back(std::move(layout));
      }
    }
    outer /= sizes[digit];
    std::ranges::sort(wider, {}, [](const Layout& layout) { return std::pair(layout.conflicts, layout.extent); });
    // The densest layout always stays, since it leaves the most room for later digits.
    if (wider.size() > beam_width) {
      std::iter_swap(wider.begin() + beam_width - 1,
                     std::ranges::min_element(wider.begin() + beam_width - 1, wider.end(), {}, &Layout::extent));
      wider.resize(beam_width);
    }
    beam = std::move(wider);
  }
  beam.front().strides.push_back(beam.front().extent);
  return beam.front().strides;
}

Lanes led_by(Lanes lanes, std::size_t first, std::size_t second) {
  for (const std::size_t place : {second, first})
    std::rotate(lanes.begin(), lanes.begin() + place, lanes.begin() + place + 1);
  return lanes;
}

// The strides that suit the lanes of `aims`, and then the lanes that suit those strides.
Padding padding_for(const std::vector<Word>& sizes, const std::vector<TileAccess>& accesses,
                    const std::vector<TileAccess>& aims, int banks, Word most_points) {
  Padding padding{best_strides(sizes, aims, banks, most_points), {}};
  const std::vector<Word> strides(padding.strides.begin(), padding.strides.end() - 1);
  for (const TileAccess& access : accesses) {
    const auto rated = [&](const Lanes& lanes) {
      const std::array own{TileAccess{lanes, access.count}};
      const std::vector<Request> requests = sample_requests(sizes, own, banks);
      return std::pair(conflicts(requests, std::vector<LaneValues>(requests.size()), strides, banks), lanes);
    };
    auto best = rated(access.lanes);
    const std::size_t count = access.free ? access.lanes.size() : 0;
    for (std::size_t order = 1; order < count * count && best.first > negligible; ++order) {
      if (auto other = rated(led_by(access.lanes, order / count, order % count)); other.first < best.first - negligible)
        best = std::move(other);
    }
    padding.conflicts += best.first;
    padding.lanes.push_back(best.second);
  }
  return padding;
}

Padding best_padding(const std::vector<Word>& sizes, const std::vector<TileAccess>& accesses, int banks,
                     Word most_points) {
  Padding usual = padding_for(sizes, accesses, accesses, banks, most_points);
  // The inner digits may have to suit the first stage and the last. The others can then run along the outer ones.
  std::vector<TileAccess> aims = accesses;
  for (TileAccess& aim : aims) {
    if (aim.free) std::ranges::reverse(aim.lanes);
  }
  if (usual.conflicts <= 2 * negligible || aims == accesses) return usual;
  const Padding other = padding_for(sizes, accesses, aims, banks, most_points);
  return other.conflicts < usual.conflicts - negligible ? other : usual;
}

}  // namespace

Padding padding_of(const std::vector<Word>& sizes, const std::vector<TileAccess>& accesses, int banks,
                   Word most_points) {
  // The search takes milliseconds, and is the same for all the shapes that share a kernel.
  thread_local std::map<std::tuple<std::vector<Word>, std::vector<TileAccess>, int, Word>, Padding> known;
  if (known.size() > 1024) known.clear();
  Padding& padding = known[{sizes, accesses, banks, most_points}];
  if (padding.strides.empty()) padding = best_padding(sizes, accesses, banks, most_points);
  return padding;
}

double conflicts_at(const Stage& stage, int side, int banks) {
  std::vector<Word> sizes;
  std::vector<Word> strides;
  TileAccess access;
  for (const Loop& loop : std::span(stage.loops, stage.loop_count)) {
    access.lanes.push_back(static_cast<int>(sizes.size()));
    sizes.push_back(loop.count);
    strides.push_back(stride_of(loop, side, side == sum::source ? stage.source : stage.sink));
  }
  const std::vector<Request> requests = sample_requests(sizes, {&access, 1}, banks);
  return conflicts(requests, parties_of(requests, sizes.size()), strides, banks);
}

}  // namespace onetrip
