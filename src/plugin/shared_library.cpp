#include "plugin/shared_library.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fmt/format.h>

#include <cstring>
#include <fstream>

#include "core/errors.hpp"

namespace cufft_bench {
namespace {

template <class Record>
bool read_at(std::istream& stream, std::uint64_t offset, Record& record) {
  return static_cast<bool>(stream.seekg(offset).read(reinterpret_cast<char*>(&record), sizeof record));
}

// dlopen maps a file without looking at its size, and dies of SIGBUS in one that was cut short.
void require_whole_elf_file(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw UsageError(std::strerror(errno));
  Elf64_Ehdr header{};
  if (!read_at(stream, 0, header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    throw UsageError("it is not a shared library; give the .so file that the plug-in's build makes");
  }
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return;
  for (std::size_t number = 0; number < header.e_phnum; ++number) {
    Elf64_Phdr segment{};
    if (!read_at(stream, header.e_phoff + number * sizeof segment, segment) ||
        segment.p_offset + segment.p_filesz > std::filesystem::file_size(file)) {
      throw UsageError("the file is cut short; build or copy it again");
    }
  }
}

}  // namespace

void* open_shared_library(const std::filesystem::path& file) {
  std::error_code error;
  const auto status = std::filesystem::status(file, error);
  if (error) throw UsageError(error.message());
  if (!is_regular_file(status)) throw UsageError("it is not a file; give the .so file that the plug-in's build makes");
  require_whole_elf_file(file);
  // A name without a slash would be looked for among the system's libraries.
  void* handle = dlopen(absolute(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw UsageError(fmt::format("it cannot be loaded: {}", dlerror()));
  return handle;
}

}  // namespace cufft_bench
