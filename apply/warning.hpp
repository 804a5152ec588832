// What a user should know of a result that is written all the same.
#pragma once

#include <iostream>
#include <string_view>

namespace cufft_bench {

inline void warn(std::string_view text) { std::cerr << "fft_apply: warning: " << text << '\n'; }

}  // namespace cufft_bench
