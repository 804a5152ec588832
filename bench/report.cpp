#include "bench/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "bench/csv.hpp"

namespace cufft_bench {
namespace {

// As in Google Benchmark, a case with no aggregates still shows its rows.
bool is_shown(const Json& row, const Destination& destination) {
  return !destination.aggregates_only || is_aggregate(row) || row.at("repetitions") == 1 || row.at("status") != "ok";
}

}  // namespace

Report::Report(const Options& options, std::span<const Case> cases)
    : display_(options.display),
      file_(options.file),
      table_(cases, std::string(options.backends.front().name)),
      total_cases_(cases.size()),
      progress_(cases.size()),
      log_(options.progress_path, cases.size()) {
  if (!options.out_path.empty()) output_.emplace(options.out_path);
}

void Report::begin(Json context) {
  const std::scoped_lock lock(mutex_);
  if (exit_status_) return;
  context_ = std::move(context);
  progress_ = Progress(total_cases_);
  std::cout << heading(display_.format) << std::flush;
}

void Report::announce(const Case& running) {
  const std::scoped_lock lock(mutex_);
  if (exit_status_) return;
  progress_.show(done_, running.name());
  log_.started(running.name(), done_);
}

void Report::add(std::span<const Measurement> repetitions, std::vector<Json> rows) {
  const std::scoped_lock lock(mutex_);
  if (exit_status_) return;
  const auto cases_if_any = [&](const auto& holds) { return std::ranges::any_of(repetitions, holds) ? 1 : 0; };
  ++done_;
  measured_ += rows.front().at("status") == "ok" ? 1 : 0;
  faults_ += cases_if_any([](const Measurement& one) { return is_fault(one.status); });
  throttled_ += cases_if_any(
      [](const Measurement& one) { return one.conditions.throttling && !one.conditions.throttling->empty(); });
  shared_ += cases_if_any([](const Measurement& one) { return one.conditions.other_processes > 0; });
  ungated_ += cases_if_any([](const Measurement& one) { return one.ungated_samples > min_samples / 2; });

  progress_.clear();
  std::cout << lines(display_, rows) << std::flush;
  log_.finished(rows.front(), done_);
  std::ranges::move(rows, std::back_inserter(rows_));
}

bool Report::has_rows() {
  const std::scoped_lock lock(mutex_);
  return done_ > 0;
}

int Report::finish() {
  const std::scoped_lock lock(mutex_);
  if (exit_status_) return *exit_status_;
  int& status = exit_status_.emplace(done_ == total_cases_ && measured_ > 0 && faults_ == 0 ? 0 : 1);
  // Before begin() there is nothing that would be worth an existing file.
  if (context_.is_null()) return status;

  progress_.clear();
  context_.update({{"complete", done_ == total_cases_}, {"throttled_cases", throttled_}, {"shared_cases", shared_}});
  warn();
  try {
    write_results();
  } catch (const std::exception& error) {
    std::cerr << "cufft_bench: " << error.what() << '\n';
    status = 1;
  }
  log_.ended(done_);
  return status;
}

std::string Report::heading(Format format) const {
  if (format == Format::json) return "";
  return format == Format::csv ? csv_heading() : table_.heading(context_);
}

std::string Report::lines(const Destination& destination, std::span<const Json> rows) {
  std::string text;
  for (const Json& row : rows) {
    if (destination.format == Format::json || !is_shown(row, destination)) continue;
    text += destination.format == Format::csv ? csv_line(row) : table_.line(row);
  }
  return text;
}

// A row to a line keeps the file short, and lets grep and diff work on cases.
std::string Report::json_document(const Destination& destination) const {
  const auto dump = [](const Json& value, int indent) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
  };
  std::string text = "{\"context\": " + dump(context_, 2) + ",\n\"benchmarks\": [";
  const char* separator = "\n";
  for (const Json& row : rows_) {
    if (is_shown(row, destination)) text += std::exchange(separator, ",\n") + dump(row, -1);
  }
  return text + "\n]}\n";
}

void Report::write_results() {
  if (display_.format == Format::json) std::cout << json_document(display_) << std::flush;
  if (output_) {
    output_->write(file_.format == Format::json ? json_document(file_) : heading(file_.format) + lines(file_, rows_));
  }
  if (!std::cout) throw std::runtime_error("cannot write to standard output");
}

void Report::warn() const {
  const auto say = [this](std::size_t cases, std::string_view what) {
    if (cases > 0) std::cerr << fmt::format("cufft_bench: {} of {} cases {}\n", cases, total_cases_, what);
  };
  say(throttled_, "ran while the card was throttled; see `throttling` in their rows");
  say(shared_, "ran while another process used the card, and may be too slow; their copy_ratio is unreliable");
  say(ungated_, "include the host's launch delay: a profiler or a synchronising call defeated the gate");
  say(faults_, "were wrong or failed");
  say(total_cases_ - done_, "were not finished: the run was cut short");
  if (done_ > 0 && measured_ == 0 && faults_ == 0) say(done_, "were skipped, and none was measured");
}

}  // namespace cufft_bench
