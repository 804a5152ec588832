// Times a case's first use in a process of its own: this program again, with --first_use=CASE.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/sweep.hpp"
#include "timing/measurement.hpp"

namespace cufft_bench {

// Nothing if that process fails, which then says why on standard error.
std::optional<FirstUse> first_use_in_fresh_process(std::span<const std::string> command_line, const Case& measured);

// What that process prints.
std::string first_use_text(const FirstUse& times);

}  // namespace cufft_bench
