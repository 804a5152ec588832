// Reading a user's file whole.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace cufft_bench {

// Throws UsageError with the path and the cause, also past `max_bytes`. The file may be a pipe.
std::string read_bytes(const std::filesystem::path& path, std::size_t max_bytes);

// The same, less a UTF-8 byte-order mark.
std::string read_text(const std::filesystem::path& path, std::size_t max_bytes);

}  // namespace cufft_bench
