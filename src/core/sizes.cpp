#include "core/sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/errors.hpp"
#include "core/parse.hpp"

namespace cufft_bench {
namespace {

Shape parse_shape(const std::string& text) {
  std::vector<std::int64_t> axes;
  std::int64_t points = 1;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find('x', start), text.size());
    if (text.find_first_not_of(' ', start) >= end) {
      throw UsageError(fmt::format("'{}' lacks the length of an axis; write it like 64x32", text));
    }
    try {
      axes.push_back(parse_count(text.substr(start, end - start)));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("in '{}', {}", text, error.what()));
    }
    if (__builtin_mul_overflow(points, axes.back(), &points)) {
      throw UsageError(fmt::format("'{}' overflows 64 bits; give a smaller shape", text));
    }
    start = end + 1;
  }
  if (axes.size() > 3) throw UsageError(fmt::format("'{}' has {} axes; the most is 3", text, axes.size()));
  return shape_of(axes);
}

// A range of shapes doubles every axis at each step.
std::vector<Shape> parse_shape_or_range(const std::string& item) {
  const auto dots = item.find("..");
  std::vector<Shape> shapes{parse_shape(item.substr(0, dots))};
  const Shape last = dots == std::string::npos ? shapes.front() : parse_shape(item.substr(dots + 2));
  for (Shape shape = shapes.front(); shape != last; shapes.push_back(shape)) {
    if (shape.rank != last.rank || shape.points() > last.points() >> shape.rank) {
      throw UsageError(fmt::format("doubling every axis does not lead from one end of '{}' to the other", item));
    }
    for (int axis = 3 - shape.rank; axis < 3; ++axis) shape.axes.at(axis) *= 2;
  }
  return shapes;
}

// At least 5% apart, since there are thousands.
std::vector<Shape> smooth_lengths(std::int64_t longest) {
  std::vector<Shape> lengths;
  std::set<std::int64_t> pending{2, 3, 5, 7};
  while (*pending.begin() <= longest) {
    const std::int64_t length = pending.extract(pending.begin()).value();
    for (const int factor : {2, 3, 5, 7}) pending.insert(length * factor);
    if (lengths.empty() || length * 100 >= lengths.back().width() * 105) lengths.emplace_back(length);
  }
  return lengths;
}

}  // namespace

std::vector<Shape> parse_sizes(std::string_view text) {
  std::vector<Shape> sizes;
  std::set<Shape> seen;
  const auto add = [&](const auto& shapes) {
    for (const Shape shape : shapes) {
      if (seen.insert(shape).second) sizes.push_back(shape);
    }
  };
  for (std::string item : split_list(text)) {
    for (const std::string_view times : {"×", "*"}) {
      for (auto at = item.find(times); at != std::string::npos; at = item.find(times, at)) {
        item.replace(at, times.size(), "x");
      }
    }
    if (item.find('x') == std::string::npos) {
      add(parse_counts(item));
    } else {
      add(parse_shape_or_range(item));
    }
  }
  return sizes;
}

std::vector<Shape> sizes_of(NamedSweep sweep) {
  switch (sweep) {
    case NamedSweep::powers: return parse_sizes("2..2^27");
    case NamedSweep::smooth: return smooth_lengths(1 << 16);
    // Primes, the neighbours of powers of two, and products of larger primes.
    case NamedSweep::awkward:
      return parse_sizes(
          "17,31,97,127,129,257,509,1001,1021,1023,1025,2039,2047,2049,4095,4097,4099,8191,8193,10007,16381,19321,"
          "32771,65535,65537,131071,524287,1000003");
    case NamedSweep::images:
      return parse_sizes(
          "64x64..4096x4096,224x224,480x640,720x1280,1080x1920,2160x3840,3000x4000,"
          "32x32x32..512x512x512,96x96x96,100x100x100,176x256x256");
    case NamedSweep::applications: return {};
    case NamedSweep::quick: break;
  }
  return parse_sizes("256,1000,2048,2^16,256x256");
}

}  // namespace cufft_bench
