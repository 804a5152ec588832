// onetrip for C++11 and later: a plan that owns itself, and failures as exceptions.
#pragma once

#include <complex>
#include <memory>
#include <stdexcept>
#include <vector>

#include "onetrip/onetrip.h"

namespace onetrip {

struct Error : std::runtime_error {
  explicit Error(onetrip_status cause) : std::runtime_error(onetrip_last_error()), status(cause) {}
  onetrip_status status;
};

inline void check(onetrip_status status) {
  if (status != ONETRIP_SUCCESS) throw Error(status);
}

// `lengths` are in C's order.
inline onetrip_transform describe_dense(onetrip_kind kind, onetrip_precision precision,
                                        const std::vector<int64_t>& lengths, int64_t batch = 1, unsigned flags = 0) {
  onetrip_transform transform;
  check(onetrip_describe_dense(kind, precision, flags, static_cast<int>(lengths.size()), lengths.data(), batch,
                               &transform));
  return transform;
}

class Plan {
 public:
  explicit Plan(const onetrip_transform& transform) {
    onetrip_plan* made = nullptr;
    check(onetrip_plan_transform(&transform, &made));
    plan_.reset(made);
  }

  explicit Plan(const onetrip_description& description) {
    onetrip_plan* made = nullptr;
    check(onetrip_plan_described(&description, &made));
    plan_.reset(made);
  }

  // A convolution.
  Plan(const onetrip_transform& transform, const std::vector<std::complex<double>>& taps, int64_t skipped = 0) {
    onetrip_plan* made = nullptr;
    check(onetrip_plan_convolution(&transform, reinterpret_cast<const double*>(taps.data()),
                                   static_cast<int64_t>(taps.size()), skipped, &made));
    plan_.reset(made);
  }

  // `input_lengths` has one for each transformed axis.
  static Plan padded(const onetrip_transform& transform, const int64_t* input_lengths) {
    onetrip_plan* made = nullptr;
    check(onetrip_plan_padded(&transform, input_lengths, &made));
    return Plan(made);
  }

  static Plan filtering(const onetrip_transform& transform, const onetrip_filtering& filtering) {
    onetrip_plan* made = nullptr;
    check(onetrip_plan_filtering(&transform, &filtering, &made));
    return Plan(made);
  }

  // Becomes the plan of onetrip_plan_faster if that is ready, which may change the workspace. Returns whether it is
  // final.
  bool promote(bool awaited = false) {
    onetrip_plan* made = nullptr;
    check(onetrip_plan_faster(get(), awaited ? 1 : 0, &made));
    if (made != nullptr) plan_.reset(made);
    return onetrip_is_final(get()) != 0;
  }

  size_t workspace_bytes() const { return onetrip_workspace_bytes(get()); }
  int device() const { return onetrip_device(get()); }
  const char* route() const { return onetrip_route(get()); }
  const onetrip_plan* get() const { return plan_.get(); }

  void execute(const void* input, void* output, onetrip_direction direction, double scale, void* workspace,
               size_t workspace_size, CUstream_st* stream) const {
    check(onetrip_execute(get(), input, output, direction, scale, workspace, workspace_size, stream));
  }

  void filter(const void* input, void* output, const void* spectra, double scale, void* workspace,
              size_t workspace_size, CUstream_st* stream) const {
    check(onetrip_execute_filtering(get(), input, output, spectra, scale, workspace, workspace_size, stream));
  }

  void execute_fusion(void* const* arrays, const double* scalars, onetrip_direction direction, double scale,
                      void* workspace, size_t workspace_size, CUstream_st* stream) const {
    check(onetrip_execute_fusion(get(), arrays, scalars, direction, scale, workspace, workspace_size, stream));
  }

 private:
  explicit Plan(onetrip_plan* made) { plan_.reset(made); }

  std::unique_ptr<onetrip_plan, void (*)(onetrip_plan*)> plan_{nullptr, onetrip_destroy};
};

}  // namespace onetrip
