// An output's name chooses its format.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <initializer_list>

#include "core/errors.hpp"
#include "core/parse.hpp"

namespace cufft_bench {

enum class OutputFormat : std::uint8_t { usual, npy, wav };

// Throws UsageError for a name that promises a format which is not `offered`.
inline OutputFormat format_of(const std::filesystem::path& path, std::initializer_list<OutputFormat> offered) {
  const std::string ending = lower_case(path.extension().string());
  if (ending != ".npy" && ending != ".wav") return OutputFormat::usual;
  const OutputFormat format = ending == ".npy" ? OutputFormat::npy : OutputFormat::wav;
  if (std::ranges::count(offered, format) > 0) return format;
  throw UsageError(fmt::format("{}: this call writes no {} file; choose another name", path.string(), ending));
}

}  // namespace cufft_bench
