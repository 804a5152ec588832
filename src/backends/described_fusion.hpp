// A workload's fusion in the library's terms.
#pragma once

#include "backends/tuned_description.hpp"
#include "workloads/fusion.hpp"

namespace cufft_bench {

// It owns the list that its description points to.
class DescribedFusion {
 public:
  explicit DescribedFusion(Fusion fusion) : fusion_(std::move(fusion)) {}
  DescribedFusion(const DescribedFusion&) = delete;
  DescribedFusion& operator=(const DescribedFusion&) = delete;

  [[nodiscard]] onetrip_description description(unsigned flags) const {
    onetrip_description whole = whole_description_of(fusion_.transform, flags);
    for (onetrip_axis& axis : whole.transform.axes) axis = {axis.length, 0, 0};
    whole.transform.batch_rank = 1;
    whole.transform.batch_axes[0] = {fusion_.transform.batch, 0, 0};
    whole.fusion = &list_;
    return whole;
  }

 private:
  Fusion fusion_;
  onetrip_fusion list_{fusion_.operations.data(), static_cast<int>(fusion_.operations.size()), fusion_.arrays.data(),
                       static_cast<int>(fusion_.arrays.size())};
};

}  // namespace cufft_bench
