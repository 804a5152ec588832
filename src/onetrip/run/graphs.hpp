// Tells when a captured graph is gone, and with it the need for what its kernels use.
#pragma once

#include <cstdint>

#include "onetrip/run/gpu.hpp"

namespace onetrip {

// A number for the graph that the stream is being captured into, or 0.
std::uint64_t watch_capture(cudaStream_t stream);

// Until the graph, and every copy and instance of it, has been destroyed and has ended.
bool graph_lives(std::uint64_t capture);

}  // namespace onetrip
