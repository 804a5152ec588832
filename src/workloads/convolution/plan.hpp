// Circular convolution of every signal of a batch with one filter, whose spectrum is made once.
#pragma once

#include "core/backend.hpp"
#include "core/memory.hpp"

namespace cufft_bench {

class Machine;

// The back end's own way if it has one, and otherwise the pipeline.
std::unique_ptr<Plan> plan_convolution(const Backend& backend, const Problem& problem, const ConvolutionFilter& filter);

// Transform, multiply, transform back. It has no overlap-save.
std::unique_ptr<Plan> plan_convolution_pipeline(const PlanMaker& transforms, DeviceKind device, const Problem& problem,
                                                const ConvolutionFilter& filter);
// The same, with the multiplication and the memory of that machine.
std::unique_ptr<Plan> plan_convolution_pipeline(const PlanMaker& transforms, std::unique_ptr<Machine> machine,
                                                const Problem& problem, const ConvolutionFilter& filter);

// Throws Unsupported for overlap-save.
void require_circular(const ConvolutionFilter& filter);

// On the host: the taps over `divisor`, in the problem's precision and padded to its length.
Memory padded_filter(const Problem& problem, const ConvolutionFilter& filter, double divisor);

// Of the filter padded to the problem's length, and divided by that length to normalise the round trip.
Memory filter_spectrum(const PlanMaker& transforms, const MemorySpace& memory, const Problem& problem,
                       const ConvolutionFilter& filter);

}  // namespace cufft_bench
