// Device::gather and Device::find_bad_signal on a card. Both wait for the stream.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/backend.hpp"
#include "fftmath/complex.hpp"

namespace cufft_bench {

std::vector<Complex<double>> gather_on_card(const void* output, const Problem& problem,
                                            std::span<const std::int64_t> indices, StreamHandle stream);

std::optional<std::int64_t> find_bad_signal_on_card(const void* output, const Problem& problem, double tolerance,
                                                    StreamHandle stream);

}  // namespace cufft_bench
