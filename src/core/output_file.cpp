#include "core/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>
#include <system_error>

#include "core/errors.hpp"

namespace cufft_bench {
namespace {

namespace fs = std::filesystem;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

void write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(descriptor, content.data(), content.size());
    require(written >= 0);
    content.remove_prefix(written);
  }
}

// A new file in the target's folder, removed again unless it was renamed.
struct Draft {
  explicit Draft(const fs::path& target)
      : path(target.parent_path() / fmt::format(".draft-{:08x}.tmp", std::random_device{}())),
        descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
    require(descriptor >= 0);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    close(descriptor);
    unlink(path.c_str());
  }

  fs::path path;
  int descriptor;
};

// Renaming onto a link would replace the link. Its target need not exist yet.
fs::path follow_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : target_(path) {
  try {
    const fs::file_status status = fs::status(path);
    std::error_code not_comparable;
    if (fs::exists(status) && !fs::is_regular_file(status)) {
      stream_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
      require(stream_ >= 0);
    } else if (fs::equivalent(path, "/dev/stdout", not_comparable)) {
      // The shell has redirected our output to this file, and would go on writing to the replaced one.
      stream_ = dup(STDOUT_FILENO);
    } else {
      require(!fs::exists(status) || access(path.c_str(), W_OK) == 0);
      target_ = follow_links(path);
      const Draft trial(target_);
    }
  } catch (const std::system_error& error) {
    throw UsageError(fmt::format("cannot write {}: {}; choose another path", path.string(), error.code().message()));
  }
}

OutputFile::~OutputFile() {
  if (stream_ >= 0) close(stream_);
}

void OutputFile::write(std::string_view content) const {
  try {
    if (stream_ >= 0) {
      write_all(stream_, content);
      return;
    }
    const Draft draft(target_);
    if (fs::exists(target_)) fs::permissions(draft.path, fs::status(target_).permissions());
    write_all(draft.descriptor, content);
    require(fsync(draft.descriptor) == 0);
    fs::rename(draft.path, target_);
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write " + target_.string());
  }
}

}  // namespace cufft_bench
