// Holds one case to every rule that a back end must keep.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "timing/device.hpp"

namespace cufft_bench {

// In the order in which a trial judges them. The first execution is a part of `result`.
enum class Check : std::uint8_t { planning, guards, result, input_kept, repetition, graph, destruction };

struct Finding {
  enum class Verdict : std::uint8_t { passed, declined, broken };

  Verdict verdict = Verdict::passed;
  Check check = Check::planning;  // the last that began
  std::string reason{};
};

// It ends at the first check that breaks. `announce` hears of each as it begins, in case the process dies in it.
Finding try_case(Device& device, const Backend& backend, const Problem& problem,
                 const std::function<void(Check)>& announce);

}  // namespace cufft_bench
