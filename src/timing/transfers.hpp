// What a caller whose data is on the host waits for: upload, execution and download.
#pragma once

#include "timing/buffers.hpp"

namespace cufft_bench {

// On a card.
TransferTimes time_with_transfers(Device& device, const Problem& problem, Buffers& buffers, const Operation& operation);

}  // namespace cufft_bench
