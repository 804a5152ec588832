#include "core/memory.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <limits>
#include <new>
#include <string>

#include "core/errors.hpp"
#include "core/parse.hpp"

namespace cufft_bench {
namespace {

std::size_t available_host_bytes() {
  std::ifstream meminfo("/proc/meminfo");
  for (std::string label; meminfo >> label;) {
    if (std::size_t kib = 0; label == "MemAvailable:" && meminfo >> kib) return kib * 1024;
  }
  return std::numeric_limits<std::size_t>::max();
}

}  // namespace

Memory allocate_host(std::size_t bytes) {
  constexpr std::align_val_t alignment{buffer_alignment};
  const std::size_t available = available_host_bytes();
  void* data = bytes <= available ? ::operator new(bytes, alignment, std::nothrow) : nullptr;
  if (data == nullptr) {
    throw OutOfMemory(fmt::format("cannot allocate {} on the host, which has {} available", format_bytes(bytes),
                                  format_bytes(available)));
  }
  // Pages count against the available memory only once they are touched.
  std::memset(data, 0, bytes);
  return {data, [](void* block) { ::operator delete(block, alignment); }};
}

}  // namespace cufft_bench
