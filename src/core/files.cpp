#include "core/files.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/errors.hpp"
#include "core/parse.hpp"

namespace cufft_bench {

std::string read_bytes(const std::filesystem::path& path, std::size_t max_bytes) {
  const auto require_within_limit = [&](std::size_t size) {
    if (size <= max_bytes) return;
    throw UsageError(fmt::format("{}: it is larger than the limit of {}", path.string(), format_bytes(max_bytes)));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string bytes;
  if (file && std::filesystem::is_regular_file(path)) {
    require_within_limit(std::filesystem::file_size(path));
    bytes.reserve(std::filesystem::file_size(path));
  }
  for (std::array<char, 1 << 16> block{}; file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0;) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    require_within_limit(bytes.size());
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw UsageError(fmt::format("{}: cannot read it: {}", path.string(), std::strerror(errno)));
  }
  return bytes;
}

std::string read_text(const std::filesystem::path& path, std::size_t max_bytes) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string text = read_bytes(path, max_bytes);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

}  // namespace cufft_bench
