// The back ends that were built.
#pragma once

#include <filesystem>
#include <vector>

#include "core/backend.hpp"

namespace cufft_bench {

// A device's first is the library that its others are compared with.
// CMake writes this function from its list of back ends: it joins NAME_backends() of each file NAME.
std::vector<Backend> all_backends();

std::vector<Backend> cufft_backends();

// `cufft`, which spells out the embeddings of those problems even where they are contiguous.
Backend cufft_backend_embedding(const std::vector<Problem>& problems);

// `driver` with a user's kernels in place of ours. Throws UsageError if the file cannot be read.
Backend driver_backend_from(const std::filesystem::path& ptx_file);

}  // namespace cufft_bench
