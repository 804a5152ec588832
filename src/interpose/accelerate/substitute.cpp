#include "interpose/accelerate/substitute.hpp"

#include <string>

namespace cufft_bench::interpose {
namespace {

void require_planned(onetrip_status status) {
  postpone_unless(status != ONETRIP_OUT_OF_MEMORY, no_memory);
  if (status != ONETRIP_SUCCESS) throw Declined(std::string("onetrip could not plan it: ") + onetrip_last_error());
}

}  // namespace

Substitute::Substitute(const Decoded& decoded, unsigned flags)
    : transform_(decoded.transform), direction_(decoded.direction) {
  // cudaGraphGetEdges refuses a graph with any other edge, and cuFFT adds none.
  transform_.flags |= flags | ONETRIP_ORDINARY_EDGES;
  onetrip_plan* made = nullptr;
  require_planned(onetrip_plan_transform(&transform_, &made));
  plan_.reset(made);
}

void Substitute::promote() {
  onetrip_plan* faster = nullptr;
  require_planned(onetrip_plan_faster(plan_.get(), 1, &faster));
  if (faster != nullptr) plan_.reset(faster);
}

std::size_t Substitute::bytes_beside(WorkArea area) const {
  const std::size_t bytes = onetrip_workspace_bytes(plan_.get());
  return area.address != nullptr && area.bytes >= bytes ? 0 : bytes;
}

void Substitute::enqueue(void* source, void* target, bool mixes_edges, WorkArea area, const Pool& pool,
                         CUstream stream) const {
  // For this call alone: a program may run one plan on two streams at once.
  const Scratch own(bytes_beside(area), pool, stream);
  if (mixes_edges) input().mix_edges(source, stream);
  const onetrip_status status =
      onetrip_execute(plan_.get(), source, target, direction_, 1, own.get() != nullptr ? own.get() : area.address,
                      onetrip_workspace_bytes(plan_.get()), stream);
  if (status == ONETRIP_SUCCESS) return;
  if (mixes_edges) input().unmix_edges(source, stream);
  require(status != ONETRIP_INVALID_ARGUMENT, "its buffers overlap or are misaligned");
  throw Declined(std::string("onetrip could not launch it: ") + onetrip_last_error());
}

}  // namespace cufft_bench::interpose
