#pragma once

#include <cstddef>

#include "core/backend.hpp"

namespace cufft_bench {

// Compares two buffers on the card, after the stream's earlier work. `bytes` is a multiple of 4.
bool same_bits(const void* one, const void* other, std::size_t bytes, StreamHandle stream);

}  // namespace cufft_bench
