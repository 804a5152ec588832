// What a plan of the C interface is, and how it is made and executed.
#pragma once

#include "onetrip/api/promotion.hpp"
#include "onetrip/run/runner.hpp"

struct onetrip_plan {  // NOLINT(readability-identifier-naming)
  // For the current device.
  explicit onetrip_plan(onetrip::Job job);
  onetrip_plan(const onetrip_plan& general, const onetrip::CompiledChain& chain);
  onetrip_plan(const onetrip_plan&) = delete;
  onetrip_plan& operator=(const onetrip_plan&) = delete;
  ~onetrip_plan();

  [[nodiscard]] std::size_t workspace_bytes() const;
  void execute(onetrip::Call call, std::size_t workspace_bytes, cudaStream_t stream) const;

  onetrip::Job job;
  onetrip::Home home;
  int device = 0;
  onetrip::Card card;
  std::unique_ptr<onetrip::Runner> runner;
  std::unique_ptr<onetrip::Promotion> promotion;  // null where it has the fastest kernels
  std::string route;

 private:
  [[nodiscard]] bool fits(cudaStream_t stream) const;
  void execute_in_general(onetrip::Call call, cudaStream_t stream) const;

  mutable std::once_flag makes_general_;
  mutable std::unique_ptr<onetrip::Runner> general_;  // for a context that cannot hold the runner's clusters
};

namespace onetrip {

// The limits that a plan with those flags keeps to.
Card as_flagged(const Card& card, unsigned flags);

}  // namespace onetrip
