#include "timing/ceilings.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "cuda/card.hpp"
#include "timing/ceiling_kernels.hpp"
#include "timing/sampler.hpp"

namespace cufft_bench {
namespace {

Problem problem_of(std::size_t bytes) {
  return {.shape = static_cast<std::int64_t>(bytes) / bytes_per_point(Precision::f32)};
}

// Of `bytes`, or of the largest half, quarter... that fits.
Facts memory_copy(Device& device, std::size_t bytes) {
  constexpr std::size_t smallest = 1 << 20;
  for (;; bytes /= 2) {
    try {
      Buffers buffers(device, problem_of(bytes), 1);
      const double seconds =
          median_seconds(device, {}, buffers, [&](const void* from, void* to) { device.copy(from, to, bytes); });
      return {{"copy_bytes", static_cast<std::int64_t>(bytes)},
              {"copy_bytes_per_second", 2 * static_cast<double>(bytes) / seconds}};
    } catch (const OutOfMemory&) {
      if (bytes <= smallest) throw;
    }
  }
}

double launch_seconds(Device& device, const Method& method) {
  Buffers buffers(device, {}, method.executions_per_sample({}));
  return median_seconds(device, method, buffers, [&](const void*, void*) { enqueue_empty_kernel(device.stream()); });
}

// `enqueue` gets two buffers of `bytes`, and returns the amount of its work.
double rate(Device& device, std::size_t bytes, const std::function<double(const void*, void*)>& enqueue) {
  Buffers buffers(device, problem_of(bytes), 1);
  double amount = 0;
  const double seconds =
      median_seconds(device, {}, buffers, [&](const void* from, void* to) { amount = enqueue(from, to); });
  return amount / seconds;
}

}  // namespace

Facts measure_ceilings(Device& device, Timing timing) {
  if (device.kind() == DeviceKind::cpu) return memory_copy(device, 64 << 20);

  Facts facts = memory_copy(device, 1 << 30);
  facts.emplace_back("launch_seconds", launch_seconds(device, {timing}));
  // A large L2 is two halves that copy each other's lines, so both buffers must fit well within one half.
  const std::size_t bytes = cuda::attribute(cudaDevAttrL2CacheSize) / 8 / 16 * 16;
  facts.emplace_back("l2_bytes_per_second", rate(device, bytes, [&](const void* from, void* to) {
                       return enqueue_repeated_copy(from, to, bytes, device.stream());
                     }));
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    facts.emplace_back(fmt::format("{}_flops_per_second", word(precision)),
                       rate(device, sizeof(double), [&](const void*, void* sink) {
                         return enqueue_multiply_adds(precision, sink, device.stream());
                       }));
  }
  return facts;
}

}  // namespace cufft_bench
