// --progress: a line of JSON for each event, for a program that watches the run.
#pragma once

#include <cstddef>
#include <fstream>
#include <string>

#include "bench/rows.hpp"

namespace cufft_bench {

class ProgressLog {
 public:
  // Writes nothing for an empty path. Throws UsageError for one that cannot be opened.
  ProgressLog(const std::string& path, std::size_t cases);

  void started(const std::string& name, std::size_t done);
  void finished(const Json& row, std::size_t done);
  void ended(std::size_t done);

 private:
  void write(Json event, std::size_t done);

  std::ofstream file_;
  std::ostream* stream_ = nullptr;
  std::size_t cases_;
  std::string running_;
};

}  // namespace cufft_bench
