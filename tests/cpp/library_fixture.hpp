// What the tests of libonetrip share.
#pragma once

#include <filesystem>

#include "cuda/check.hpp"
#include "cuda/owners.hpp"
#include "device_fixture.hpp"
#include "drawn_transform.hpp"
#include "onetrip/onetrip.hpp"

namespace onetrip {

namespace cuda = cufft_bench::cuda;

inline onetrip_transform rows(Word length, Word batch, onetrip_kind kind = ONETRIP_C2C, unsigned flags = 0) {
  const Word bins = length / 2 + 1;
  const Word reals = (flags & ONETRIP_IN_PLACE) != 0 ? 2 * bins : length;
  const onetrip_axis signals{batch,
                             kind == ONETRIP_C2C   ? length
                             : kind == ONETRIP_R2C ? reals
                                                   : bins,
                             kind == ONETRIP_C2C   ? length
                             : kind == ONETRIP_R2C ? bins
                                                   : reals};
  return {kind, ONETRIP_F32, flags, 1, {{length, 1, 1}}, 1, {signals}};
}

inline testing::AssertionResult is_refused(onetrip_status status, const std::string& cause,
                                           onetrip_status expected = ONETRIP_INVALID_ARGUMENT) {
  if (status == expected && std::string(onetrip_last_error()).find(cause) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ": " << onetrip_last_error();
}

class Library : public cufft_bench::OnGpu {
 protected:
  // `enqueue` gets the Operands in a copy of the drawn data.
  template <class Enqueue>
  void expect_right(const DrawnTransform& drawn, std::size_t workspace_bytes, const std::string& route,
                    const Enqueue& enqueue) {
    const auto memory = cuda::allocate(drawn.before.size());
    const auto workspace = cuda::allocate(workspace_bytes);
    CUDA_CHECK(cudaMemcpyAsync(memory.get(), drawn.before.data(), drawn.before.size(), cudaMemcpyDefault, stream()));
    if (workspace) CUDA_CHECK(cudaMemsetAsync(workspace.get(), -1, workspace_bytes, stream()));
    enqueue(drawn.operands(static_cast<char*>(memory.get()), workspace.get()));
    CUDA_CHECK(cudaStreamSynchronize(stream()));
    EXPECT_LT(drawn.relative_error(download<char>(memory.get(), drawn.before.size())), drawn.tolerance())
        << drawn.name() << " along " << route;
  }

  void expect_right(const DrawnTransform& drawn, const Plan& plan) {
    expect_right(drawn, plan.workspace_bytes(), plan.route(), [&](const Operands& on) { execute(plan, on, stream()); });
  }

  void expect_right(const DrawnTransform& drawn, unsigned flags = 0) { expect_right(drawn, plan_of(drawn, flags)); }

  static void execute(const Plan& plan, const Operands& on, cudaStream_t stream) {
    const onetrip_direction direction = on.sign > 0 ? ONETRIP_FORWARD : ONETRIP_INVERSE;
    const std::size_t bytes = plan.workspace_bytes();
    if (!on.scalars.empty())
      return plan.execute_fusion(on.arrays.data(), on.scalars.data(), direction, on.scale, on.workspace, bytes, stream);
    if (on.arrays.size() > 2)
      return plan.filter(on.input, on.output, on.arrays[2], on.scale, on.workspace, bytes, stream);
    plan.execute(on.input, on.output, direction, on.scale, on.workspace, bytes, stream);
  }

  static Plan plan_of(const DrawnTransform& drawn, unsigned flags = 0) {
    onetrip_description description = drawn.described();
    description.transform.flags |= flags;
    return Plan(description);
  }

  [[nodiscard]] cudaStream_t stream() const { return device->stream(); }
};

// An empty cache for the plans that are made while it lives.
class FreshCache {
 public:
  FreshCache() {
    if (const char* chosen = std::getenv("ONETRIP_CACHE")) before_ = chosen;
    setenv("ONETRIP_CACHE", folder.c_str(), 1);
  }
  ~FreshCache() {
    setenv("ONETRIP_CACHE", before_.c_str(), 1);
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  const std::filesystem::path folder = testing::TempDir() + "onetrip-fresh-" + std::to_string(getpid());

 private:
  std::string before_;
};

}  // namespace onetrip
