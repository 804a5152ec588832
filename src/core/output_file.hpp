// A file that is replaced whole or not at all.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace cufft_bench {

class OutputFile {
 public:
  // Throws UsageError if the path cannot be written. An existing file stays as it is.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // Throws std::system_error, for a full disk say.
  void write(std::string_view content) const { write_together({{this, content}}); }

  // If one of them fails, no file is replaced.
  static void write_together(std::initializer_list<std::pair<const OutputFile*, std::string_view>> outputs);

 private:
  std::filesystem::path target_;
  int stream_ = -1;  // a device or pipe, which is written in place
};

}  // namespace cufft_bench
