// What is tried on data of our own, before onetrip is given a program's. Both throw Declined, and keep no memory.
#pragma once

#include "interpose/calls.hpp"
#include "interpose/substitute.hpp"

namespace cufft_bench::interpose {

// A route that fails after its first launch has spoilt an input in place, and cuFFT could not take the call back.
// So it runs once beforehand in the context of `stream`, beside whatever that stream holds or captures.
void rehearse(const Substitute& substitute, CUstream stream);

// What a C2R does with the imaginary parts of X[0] and X[N/2], the edge bins, once the other axes are transformed.
// In a Hermitian spectrum they are 0. cuFFT leaves the rest undefined, and models feed it such spectra all the same.
enum class Edges : std::uint8_t {
  ignored,  // as in NumPy and onetrip
  packed    // as in a complex transform of N/2 points: each is subtracted from the other edge's real part
};

// Runs the program's own plan and onetrip on a spectrum that is not Hermitian, and waits for the plan's stream.
// The answer is one with which the two agree.
Edges probe_edges(const Substitute& substitute, const ExecCall& call, WorkArea area, CUstream stream);

}  // namespace cufft_bench::interpose
