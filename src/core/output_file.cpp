#include "core/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <list>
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

// A new file in the target's folder, removed again unless it was put in place.
struct Draft {
  explicit Draft(const fs::path& replaced)
      : target(replaced),
        path(replaced.parent_path() / fmt::format(".draft-{:08x}.tmp", std::random_device{}())),
        descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
    require(descriptor >= 0);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    close(descriptor);
    unlink(path.c_str());
  }

  // Where the file system can exchange two names, the old file lives on under the draft's.
  void put_in_place() {
    const bool existed = fs::exists(target);
    holds_old_file = fs::is_regular_file(target) &&
                     renameat2(AT_FDCWD, path.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0;
    if (!holds_old_file) fs::rename(path, target);
    made_target = !existed;
  }

  void take_back() const {
    if (holds_old_file) std::rename(path.c_str(), target.c_str());
    if (made_target) unlink(target.c_str());
  }

  fs::path target;
  fs::path path;
  int descriptor;
  bool holds_old_file = false;
  bool made_target = false;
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

void OutputFile::write_together(std::initializer_list<std::pair<const OutputFile*, std::string_view>> outputs) {
  std::list<Draft> drafts;
  fs::path current;
  try {
    for (const auto& [file, content] : outputs) {
      if (file->stream_ >= 0) continue;
      const Draft& draft = drafts.emplace_back(current = file->target_);
      if (fs::exists(current)) fs::permissions(draft.path, fs::status(current).permissions());
      write_all(draft.descriptor, content);
      require(fsync(draft.descriptor) == 0);
    }
    // What a stream has taken cannot be called back, so it waits for the drafts.
    for (const auto& [file, content] : outputs) {
      current = file->target_;
      if (file->stream_ >= 0) write_all(file->stream_, content);
    }
    for (Draft& draft : drafts) {
      current = draft.target;
      draft.put_in_place();
    }
  } catch (const std::system_error& error) {
    for (const Draft& draft : drafts) draft.take_back();
    throw std::system_error(error.code(), "cannot write " + current.string());
  }
}

}  // namespace cufft_bench
