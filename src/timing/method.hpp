// How a case is timed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "core/problem.hpp"

namespace cufft_bench {

enum class Timing : std::uint8_t { device, graph, stream, host };
enum class Cache : std::uint8_t { hot, cold };

constexpr std::array<std::string_view, 4> words_for(Timing /*tag*/) { return {"device", "graph", "stream", "host"}; }
constexpr std::array<std::string_view, 2> words_for(Cache /*tag*/) { return {"hot", "cold"}; }

struct Method {
  Timing timing = Timing::device;
  Cache cache = Cache::hot;
  bool energy = false;
  bool whole_cost = false;

  [[nodiscard]] bool times_many_executions() const { return timing == Timing::graph || timing == Timing::stream; }

  // Many executions hide the cost of starting a sample. Large cases need few, and in place each needs a buffer.
  [[nodiscard]] std::int64_t executions_per_sample(const Problem& problem) const {
    constexpr std::size_t sample_bytes = std::size_t{1} << 30;
    if (!times_many_executions()) return 1;
    return std::clamp<std::int64_t>(static_cast<std::int64_t>(sample_bytes / problem.input().span_bytes()), 1, 100);
  }

  // The distinct bytes that one sample reads or writes, which decide whether it runs from L2.
  [[nodiscard]] std::size_t footprint_bytes(const Problem& problem) const {
    const std::size_t inputs = problem.may_overwrite_input() ? executions_per_sample(problem) : 1;
    if (problem.in_place()) return inputs * std::max(problem.input_bytes(), problem.output().bytes());
    return inputs * problem.input_bytes() + problem.output().bytes();
  }
};

}  // namespace cufft_bench
