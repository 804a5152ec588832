// Tests that run on a device, and report themselves as skipped where it is absent,
// or as failed with CUFFT_BENCH_REQUIRE_GPU=1.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "backends/backends.hpp"
#include "core/errors.hpp"
#include "cuda/memory_space.hpp"
#include "timing/measurer.hpp"
#include "verify/verify.hpp"
#include "workloads/workload.hpp"

namespace cufft_bench {

class DeviceFixture : public testing::Test {
 protected:
  void open(DeviceKind kind) {
    try {
      device = kind == DeviceKind::cpu ? make_cpu_device() : make_cuda_device(0);
    } catch (const UsageError& error) {
      const char* required = std::getenv("CUFFT_BENCH_REQUIRE_GPU");
      if (required != nullptr && std::string_view(required) == "1") {
        FAIL() << "CUFFT_BENCH_REQUIRE_GPU is set, and " << error.what();
      }
      GTEST_SKIP() << error.what();
    }
  }

  // With the fewest samples, since tests time nothing.
  Measurement measure(const Backend& backend, const Problem& problem, const Method& method = {}) {
    Measurer measurer(*device, method);
    measurer.begin(backend, problem);
    measurer.take_samples(1);
    return measurer.finish();
  }

  // The first `count` elements of a buffer on the device.
  template <class Value>
  std::vector<Value> download(const void* from, std::size_t count) const {
    std::vector<Value> values(count);
    memory_of(device->kind()).transfer(values.data(), from, count * sizeof(Value));
    return values;
  }

  std::unique_ptr<Device> device;
};

class OnEachDevice : public DeviceFixture, public testing::WithParamInterface<DeviceKind> {
 protected:
  void SetUp() override { open(GetParam()); }
};

class OnGpu : public DeviceFixture {
 protected:
  void SetUp() override { open(DeviceKind::cuda); }
};

inline double verify(const Device& device, const Problem& problem, const Reference& reference, const void* output) {
  return verify(workload_of(problem.kind).truth, problem, reference, output, device.queue());
}

inline Backend find_backend(const std::vector<Backend>& backends, DeviceKind kind, std::string_view name) {
  const auto found =
      std::ranges::find_if(backends, [&](const Backend& one) { return one.device == kind && one.name == name; });
  if (found == backends.end()) throw std::out_of_range(std::string(name));
  return *found;
}

inline std::string device_name(const testing::TestParamInfo<DeviceKind>& info) { return std::string(word(info.param)); }

inline testing::AssertionResult is_ok(const Measurement& result) {
  if (result.status == Status::ok) return testing::AssertionSuccess();
  return testing::AssertionFailure() << word(result.status) << ": " << result.reason;
}

}  // namespace cufft_bench
