#include "bench/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

namespace cufft_bench {

Progress::Progress(std::size_t total) : total_(total), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::show(std::size_t done, std::string_view running) const {
  if (!on_terminal_) return;
  std::string line = fmt::format("[{}/{}]", done + 1, total_);
  if (done > 0) {
    const auto left =
        static_cast<long>(elapsed_.seconds() * static_cast<double>(total_ - done) / static_cast<double>(done));
    line += fmt::format(" about {}:{:02} left,", left / 60, left % 60);
  }
  clear();
  // A line that wraps could not be erased.
  std::cerr << fmt::format("{} {}", line, running).substr(0, 79) << std::flush;
}

void Progress::clear() const {
  if (on_terminal_) std::cerr << "\r\033[K" << std::flush;
}

}  // namespace cufft_bench
