// Work in a process of its own: this program again, with one more flag.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/sweep.hpp"
#include "timing/measurement.hpp"

namespace cufft_bench {

struct ChildEnd {
  int wait_status;
  std::string answer;
};

// Waits for it. What it prints, as a plug-in may, goes to standard error and not into its answer.
ChildEnd run_again(std::span<const std::string> command_line, const std::string& flag);

// In that process: sends a part of the answer at once.
void answer_parent(std::string_view text);

// With --first_use=CASE. Nothing if that process fails, which then says why on standard error.
std::optional<FirstUse> first_use_in_fresh_process(std::span<const std::string> command_line, const Case& measured);

// What that process answers.
std::string first_use_text(const FirstUse& times);

}  // namespace cufft_bench
