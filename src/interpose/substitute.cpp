#include "interpose/substitute.hpp"

#include <cstdio>

#include "backends/tuned_description.hpp"

namespace cufft_bench::interpose {

Substitute::Substitute(const Problem& problem, unsigned flags)
    : name_(problem_name(problem)),
      // cudaGraphGetEdges refuses a graph with any other edge, and cuFFT adds none.
      transform_(description_of(problem, flags | ONETRIP_ORDINARY_EDGES)),
      direction_(problem.inverse() ? ONETRIP_INVERSE : ONETRIP_FORWARD) {
  if (onetrip_plan_transform(&transform_, &plan_) != ONETRIP_SUCCESS) {
    explain_failure();
    throw Declined("onetrip could not plan it");
  }
  // The general kernel is no faster than cuFFT.
  if (onetrip_is_final(plan_) != 0) return;
  onetrip_destroy(plan_);
  throw Declined("onetrip found no NVRTC");
}

bool Substitute::fits(WorkArea area) const {
  const std::size_t bytes = onetrip_workspace_bytes(plan_);
  return bytes == 0 || (area.address != nullptr && area.bytes >= bytes);
}

void Substitute::enqueue(void* source, void* target, bool mixes_edges, WorkArea area, const Pool& pool,
                         CUstream stream) const {
  const std::size_t bytes = onetrip_workspace_bytes(plan_);
  const bool borrows = fits(area);
  // For this call alone: a program may run one plan on two streams at once.
  const Scratch own(borrows ? 0 : bytes, pool, stream);
  if (mixes_edges) input().mix_edges(source, stream);
  const onetrip_status status =
      onetrip_execute(plan_, source, target, direction_, 1, borrows ? area.address : own.get(), bytes, stream);
  if (status == ONETRIP_SUCCESS) return;
  if (mixes_edges) input().unmix_edges(source, stream);
  require(status != ONETRIP_INVALID_ARGUMENT, "its buffers overlap or are misaligned");
  explain_failure();
  throw Declined("onetrip could not launch it");
}

void Substitute::explain_failure() const {
  if (has_explained_.test_and_set()) return;
  std::fprintf(stderr, "fftlab: %s stays on cuFFT: %s\n", name_.c_str(), onetrip_last_error());
}

}  // namespace cufft_bench::interpose
