// WAV files, through libsndfile. A channel is a column, and whole samples are scaled to run from -1 to 1.
#pragma once

#include <string>
#include <string_view>

#include "formats/numbers.hpp"

namespace cufft_bench {

bool is_wav(std::string_view bytes);

// Throws UsageError with `file` and the cause.
Numbers parse_wav(std::string_view bytes, std::string_view file);

// In floating point, so that nothing is clipped. Complex samples take two channels.
std::string format_wav(const Numbers& signal, bool as_double);

}  // namespace cufft_bench
