// What became of one case.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cufft_bench {

enum class Status : std::uint8_t { ok, unsupported, out_of_memory, wrong, failed };

constexpr std::array<std::string_view, 5> words_for(Status /*tag*/) {
  return {"ok", "unsupported", "out_of_memory", "wrong", "failed"};
}

constexpr bool is_fault(Status status) { return status == Status::wrong || status == Status::failed; }

// The state of the card as a case's last sample ended. What could not be read is empty.
struct Conditions {
  std::optional<int> sm_clock_mhz;
  std::optional<std::vector<std::string>> throttling;
  std::optional<int> other_processes;
};

struct FirstUse {
  double first_plan_seconds = 0;
  double first_execution_seconds = 0;
  double later_plan_seconds = 0;
};

// Of upload, execution and download, by the kind of host memory.
struct TransferTimes {
  double pageable_seconds = 0;
  double pinned_seconds = 0;
};

// The figures have a meaning only when the status is ok. Times are in seconds, for one execution.
struct Measurement {
  Status status = Status::ok;
  std::string reason;

  double seconds = 0;           // the median of all samples
  double noise = 0;             // their interquartile range over the median
  std::vector<double> samples;  // some of them, spread over the run
  double copy_seconds = 0;
  bool copy_is_unreliable = false;
  double plan_seconds = 0;
  double rel_error = 0;
  std::size_t workspace_bytes = 0;
  std::string route;
  std::optional<double> module_seconds;
  std::optional<double> joules;
  std::optional<FirstUse> first_use;
  std::optional<TransferTimes> transfers;
  // Samples that `device` or `graph` timing could not shield from the host's launch delay.
  std::int64_t ungated_samples = 0;
  Conditions conditions;
};

}  // namespace cufft_bench
