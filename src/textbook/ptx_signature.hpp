// A kernel's parameters, read from the text of PTX. Drivers before CUDA 12.4 have no call that tells them.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace cufft_bench {

// The bytes of each, or nothing if there is no such kernel. `ptx` is text that the driver has accepted.
std::optional<std::vector<std::size_t>> parameter_sizes(std::string_view ptx, std::string_view kernel);

}  // namespace cufft_bench
