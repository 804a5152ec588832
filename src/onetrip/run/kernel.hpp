// A kernel on a device, built ahead or compiled. It belongs to no context, and runs in that of the stream it is given.
#pragma once

#include "onetrip/planner/shares.hpp"
#include "onetrip/run/gpu.hpp"

namespace onetrip {

struct BlockShape {
  int threads = 1;
  Word shared_bytes = 0;
  int cluster_blocks = 1;
  // As in Launch.
  int carve_out = 0;
  bool packs_clusters = false;
};

class Kernel {
 public:
  // Both load it into the current context, which lazy loading would otherwise do during an execution.
  Kernel(const void* built_ahead, const BlockShape& shape);
  Kernel(const std::string& code, const BlockShape& shape);

  [[nodiscard]] bool has_cluster() const { return shape_.cluster_blocks > 1; }
  // Not every card, partition of one, or green context holds every cluster. This asks about the current context.
  [[nodiscard]] bool fits_context() const;

  // `argument` is the kernel's only one.
  void launch(Word blocks, const void* argument, const Execution& execution, cudaStream_t stream) const {
    launch(blocks, shape_, argument, execution, stream);
  }
  void launch(Word blocks, const BlockShape& shape, const void* argument, const Execution& execution,
              cudaStream_t stream) const;

 private:
  void prepare();

  BlockShape shape_;
  std::shared_ptr<CUlib_st> library_;
  CUkernel kernel_ = nullptr;
  bool has_hoppers_code_ = false;  // it was built for sm_90 or later, with clusters and the wait for the launch before
  bool may_start_early_ = false;
};

}  // namespace onetrip
