#include "conformance/guarded_buffer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "cuda/memory_space.hpp"
#include "fftmath/bits.hpp"

namespace cufft_bench {

GuardedBuffer::GuardedBuffer(DeviceKind device, std::size_t bytes, std::size_t least_guard_bytes, unsigned seed)
    : space_(memory_of(device)),
      bytes_(bytes),
      guard_bytes_(ceil_div(least_guard_bytes, buffer_alignment) * buffer_alignment),
      memory_(space_.allocate(bytes + 2 * guard_bytes_)) {
  noise_.resize(bytes + 2 * guard_bytes_);
  std::mt19937_64 generator(seed);
  for (std::size_t at = 0; at < noise_.size(); at += sizeof(std::uint64_t)) {
    const std::uint64_t word = generator();
    std::memcpy(&noise_[at], &word, std::min(sizeof word, noise_.size() - at));
  }
  space_.transfer(memory_.get(), noise_.data(), noise_.size());
}

std::vector<std::byte> GuardedBuffer::contents() const { return download(guard_bytes_, bytes_); }

void GuardedBuffer::scramble() { space_.transfer(data(), &noise_[guard_bytes_], bytes_); }

std::optional<std::string> GuardedBuffer::damage() const {
  const auto before = download(0, guard_bytes_);
  if (const auto reach = before.end() - std::ranges::mismatch(before, noise_).in1; reach > 0) {
    return fmt::format("up to {} bytes before the start", reach);
  }
  const auto after = download(guard_bytes_ + bytes_, guard_bytes_);
  if (const auto reach = after.rend() - std::mismatch(after.rbegin(), after.rend(), noise_.rbegin()).first; reach > 0) {
    return fmt::format("up to {} bytes past the end", reach);
  }
  return std::nullopt;
}

std::vector<std::byte> GuardedBuffer::download(std::size_t offset, std::size_t bytes) const {
  std::vector<std::byte> copy(bytes);
  space_.transfer(copy.data(), static_cast<const std::byte*>(memory_.get()) + offset, bytes);
  return copy;
}

}  // namespace cufft_bench
