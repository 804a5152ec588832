// Collects a run's rows, shows them as they come, and in the end writes the file and decides the exit status.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/progress.hpp"
#include "bench/progress_log.hpp"
#include "bench/rows.hpp"
#include "bench/table.hpp"
#include "core/output_file.hpp"

namespace cufft_bench {

// A signal's thread may call it while the main thread does.
class Report {
 public:
  // Throws UsageError if the result file or the progress file cannot be written.
  Report(const Options& options, std::span<const Case> cases);

  void begin(Json context);
  void announce(const Case& running);
  void add(std::span<const Measurement> repetitions, std::vector<Json> rows);
  bool has_rows();

  // Ends the run, as complete if every case was added, and returns the exit status. Later calls do nothing more.
  int finish();

 private:
  [[nodiscard]] std::string heading(Format format) const;
  std::string lines(const Destination& destination, std::span<const Json> rows);
  [[nodiscard]] std::string json_document(const Destination& destination) const;
  void write_results();
  void warn() const;

  std::mutex mutex_;
  Destination display_;
  Destination file_;
  std::optional<OutputFile> output_;
  Table table_;
  std::size_t total_cases_;
  Progress progress_;
  ProgressLog log_;

  Json context_;
  std::vector<Json> rows_;
  std::size_t done_ = 0;
  std::size_t measured_ = 0;
  std::size_t faults_ = 0;
  std::size_t throttled_ = 0;
  std::size_t shared_ = 0;
  std::size_t ungated_ = 0;
  std::optional<int> exit_status_;
};

}  // namespace cufft_bench
