// Opening a user's shared library.
#pragma once

#include <filesystem>

namespace cufft_bench {

// A handle for dlsym, the same each time for one file. It is never closed. Throws UsageError with the cause.
void* open_shared_library(const std::filesystem::path& file);

}  // namespace cufft_bench
