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
  // `enqueue` gets an Execution on a copy of the drawn data.
  template <class Enqueue>
  void expect_right(const DrawnTransform& drawn, std::size_t workspace_bytes, const std::string& route,
                    const Enqueue& enqueue) {
    const auto memory = cuda::allocate(drawn.before.size());
    const auto workspace = cuda::allocate(workspace_bytes);
    CUDA_CHECK(cudaMemcpyAsync(memory.get(), drawn.before.data(), drawn.before.size(), cudaMemcpyDefault, stream()));
    if (workspace) CUDA_CHECK(cudaMemsetAsync(workspace.get(), -1, workspace_bytes, stream()));
    enqueue(drawn.execution(static_cast<char*>(memory.get()), workspace.get()));
    CUDA_CHECK(cudaStreamSynchronize(stream()));
    EXPECT_LT(drawn.relative_error(download<char>(memory.get(), drawn.before.size())), drawn.tolerance())
        << drawn.name() << " along " << route;
  }

  void expect_right(const DrawnTransform& drawn, const Plan& plan) {
    expect_right(drawn, plan.workspace_bytes(), plan.route(),
                 [&](const Execution& on) { execute(plan, on, stream()); });
  }

  void expect_right(const DrawnTransform& drawn, unsigned flags = 0) { expect_right(drawn, plan_of(drawn, flags)); }

  static void execute(const Plan& plan, const Execution& on, cudaStream_t stream) {
    if (on.spectra != nullptr)
      return plan.filter(on.input, on.output, on.spectra, on.scale, on.workspace, plan.workspace_bytes(), stream);
    plan.execute(on.input, on.output, on.sign > 0 ? ONETRIP_FORWARD : ONETRIP_INVERSE, on.scale, on.workspace,
                 plan.workspace_bytes(), stream);
  }

  static Plan plan_of(const DrawnTransform& drawn, unsigned flags = 0) {
    std::vector<std::complex<double>> taps(drawn.taps.size());
    std::ranges::transform(drawn.taps, taps.begin(), [](auto tap) { return std::complex(tap.re, tap.im); });
    onetrip_transform description = drawn.description;
    description.flags |= flags;
    const Transform& transform = drawn.transform;
    return transform.takes_spectra ? Plan::filtering(description, drawn.filtering)
           : transform.padded()    ? Plan::padded(description, drawn.input_lengths.data())
           : taps.empty()          ? Plan(description)
                                   : Plan(description, taps, transform.skipped);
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
