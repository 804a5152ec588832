#include "bench/progress_log.hpp"

#include <fmt/format.h>

#include <cstring>
#include <iostream>
#include <utility>

#include "core/errors.hpp"

namespace cufft_bench {

ProgressLog::ProgressLog(const std::string& path, std::size_t cases) : cases_(cases) {
  if (path.empty()) return;
  if (path == "/dev/stderr" || path == "/dev/stdout") {
    // Opened again, a file that it is redirected to would have two writers that overwrite each other.
    stream_ = path == "/dev/stderr" ? &std::cerr : &std::cout;
  } else {
    file_.open(path, std::ios::app);
    if (!file_) throw UsageError(fmt::format("--progress: cannot write {}: {}", path, std::strerror(errno)));
    stream_ = &file_;
  }
  write({{"event", "begin"}}, 0);
}

void ProgressLog::started(const std::string& name, std::size_t done) {
  // A case is entered again for each trial and repetition.
  if (std::exchange(running_, name) != name) write({{"event", "start"}, {"name", name}}, done);
}

void ProgressLog::finished(const Json& row, std::size_t done) {
  const std::string run_name = row.at("run_name");
  write({{"event", "finish"},
         {"name", run_name.substr(0, run_name.rfind('/'))},
         {"status", row.at("status")},
         {"reason", row.at("reason")}},
        done);
}

void ProgressLog::ended(std::size_t done) { write({{"event", "end"}}, done); }

void ProgressLog::write(Json event, std::size_t done) {
  if (stream_ == nullptr) return;
  event.update({{"done", done}, {"cases", cases_}});
  *stream_ << event.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n' << std::flush;
}

}  // namespace cufft_bench
