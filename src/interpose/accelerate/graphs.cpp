#include "interpose/accelerate/graphs.hpp"

namespace cufft_bench::interpose {

WorkArea Graphs::hold(const std::shared_ptr<const Substitute>& substitute, WorkArea area, const Pool& pool,
                      CUstream stream) {
  std::uint64_t capture = 0;
  require(onetrip_watch_capture(stream, &capture) == ONETRIP_SUCCESS && capture != 0, "its capture has failed");
  sweep();
  const std::scoped_lock lock(mutex_);
  Held& held = by_capture_[capture];
  held.substitutes.insert(substitute);
  const std::size_t bytes = substitute->bytes_beside(area);
  if (bytes == 0) return area;
  auto found = std::ranges::find_if(held.workspaces, [&](const Workspace& workspace) {
    return workspace.user == stream && workspace.bytes >= bytes;
  });
  if (found == held.workspaces.end()) {
    require_room(bytes);
    found = held.workspaces.emplace(found, bytes, pool, stream);
  }
  return {found->memory.get(), found->bytes};
}

bool Graphs::sweep() {
  const std::scoped_lock lock(mutex_);
  return std::erase_if(by_capture_, [](const auto& held) { return onetrip_graph_lives(held.first) == 0; }) > 0;
}

}  // namespace cufft_bench::interpose
