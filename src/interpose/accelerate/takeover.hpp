// One transform's way from cuFFT to onetrip: its kernels, its trial, and the verdict. Equal plans share it.
#pragma once

#include <chrono>

#include "interpose/accelerate/card.hpp"
#include "interpose/accelerate/findings.hpp"
#include "interpose/accelerate/options.hpp"
#include "interpose/accelerate/trial.hpp"

namespace cufft_bench::interpose {

inline WorkArea work_area_of(const Execution& execution) {
  return {execution.plan.work_area, execution.plan.work_bytes};
}

// Who runs a call.
struct Ruling {
  std::string obstacle;  // why cuFFT does, if so
  bool mixes_edges = false;
};

class Takeover {
 public:
  Takeover(const Options& options, Findings& findings, Card& card)
      : card(card), options_(options), findings_(findings) {}

  // It goes as far as it can without waiting for a compiler or another thread, unless the options say to wait.
  std::shared_ptr<const Ruling> ruling_on(const Execution& execution);

  // Only after a ruling without an obstacle. From then on it does not change.
  [[nodiscard]] std::shared_ptr<const Substitute> substitute() const { return substitute_; }

  // Of the card's memory. Only while no call is in it.
  [[nodiscard]] std::size_t held_bytes() const { return substitute_ ? substitute_->table_bytes() : 0; }

  Card& card;

 private:
  using Clock = std::chrono::steady_clock;

  // In one context of the plan's streams. cuFFT may choose other kernels in a green one.
  struct Standing {
    std::shared_ptr<const Ruling> ruling;
    bool is_final = false;
    Clock::time_point next_attempt;
  };

  Standing attempt(const Execution& execution);
  // These throw Declined. The first returns whether the edge bins must be mixed.
  bool clear(const Execution& execution);
  void require_gain(const Verdict& verdict) const;
  void get_kernels(const Execution& execution, const Subject& subject);
  void order_kernels(const Subject& subject, bool batch_varies);

  const Options& options_;
  Findings& findings_;

  std::mutex standings_mutex_;
  std::map<std::uint64_t, Standing> standings_;

  std::mutex attempt_mutex_;  // of all below
  Clock::time_point first_attempt_ = Clock::now();
  std::int64_t attempts_ = 0;
  enum class Kernels : std::uint8_t { wanted, ordered, compiled_here } kernels_ = Kernels::wanted;
  std::shared_ptr<Substitute> substitute_;
};

}  // namespace cufft_bench::interpose
