// The buffers of an execution, and a batch done in shares where its workspace would be too large otherwise.
#pragma once

#include <optional>
#include <vector>

#include "fftmath/bits.hpp"
#include "onetrip/planner/transform.hpp"

namespace onetrip {

inline constexpr Word workspace_alignment = 256;

enum class Buffer : std::uint8_t { input, output, workspace, filter };

struct Place {
  Buffer buffer = Buffer::workspace;
  Word offset = 0;  // in bytes
};

struct Execution {
  const void* input = nullptr;
  void* output = nullptr;
  void* workspace = nullptr;
  double sign = 1;  // -1 for the inverse
  double scale = 1;
  const void* filter = nullptr;  // the general kernel's, for a convolution
  const ExpressionArguments* expressions = nullptr;
  bool starts_early = true;  // whether a launch may get ready as the one before it ends
  Word first_signal = 0;     // of a share, along the first batch axis

  [[nodiscard]] char* address(Place place) const {
    const void* starts[]{input, output, workspace, filter};
    return const_cast<char*>(static_cast<const char*>(starts[static_cast<int>(place.buffer)])) + place.offset;
  }
};

template <class Launch>
struct Share {
  std::vector<Launch> launches;
  Word repeats = 1;
  Axis step{};  // from one repeat to the next. Its strides are in bytes
};

template <class Launch>
struct Shares {
  std::vector<Share<Launch>> shares;
  Word workspace_bytes = 0;

  // `plan(transform, workspace_bytes)` gives the launches of a whole transform, or none if it cannot.
  template <class Plan>
  bool divide(const Transform& transform, Word allowed_bytes, const Plan& plan) {
    const auto add = [&](const Transform& part, Word repeats, Axis step) {
      Word bytes = 0;
      shares.push_back({plan(part, bytes), repeats, step});
      workspace_bytes = std::max(workspace_bytes, bytes);
      return !shares.back().launches.empty();
    };
    if (!add(transform, 1, {})) return false;
    if (workspace_bytes <= allowed_bytes || transform.batches.empty()) return true;

    const Axis whole = transform.batches.front();
    const double fitting = 0.98 * static_cast<double>(allowed_bytes) / static_cast<double>(workspace_bytes) *
                           static_cast<double>(whole.length);
    const Word each = ceil_div(whole.length, ceil_div(whole.length, std::max<Word>(1, static_cast<Word>(fitting))));
    shares.clear();
    workspace_bytes = 0;
    for (const auto& [length, repeats] : {std::pair(each, whole.length / each), {whole.length % each, 1}}) {
      Transform part = transform;
      part.batches.front().length = length;
      const Axis step{length, length * whole.input_stride * transform.input_element_bytes(),
                      length * whole.output_stride * transform.output_element_bytes()};
      if (length > 0 && !add(part, repeats, step)) return false;
    }
    return true;
  }

  [[nodiscard]] std::vector<const Launch*> all_launches() const {
    std::vector<const Launch*> all;
    for (const Share<Launch>& share : shares) {
      for (const Launch& launch : share.launches) all.push_back(&launch);
    }
    return all;
  }

  // Calls `visit(launch, number, execution)` for each launch in order. `number` counts the launches of all shares.
  template <class Visit>
  void for_each_launch(Execution execution, const Visit& visit) const {
    std::size_t first = 0;
    for (const Share<Launch>& share : shares) {
      for (Word repeat = 0; repeat < share.repeats; ++repeat) {
        for (std::size_t i = 0; i < share.launches.size(); ++i) visit(share.launches[i], first + i, execution);
        execution.first_signal += share.step.length;
        execution.input = execution.address(Place{Buffer::input, share.step.input_stride});
        execution.output = execution.address(Place{Buffer::output, share.step.output_stride});
      }
      first += share.launches.size();
    }
  }
};

}  // namespace onetrip
