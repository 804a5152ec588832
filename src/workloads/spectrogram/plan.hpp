// Spectrogram: the squared magnitudes of the spectra of one long real signal's frames, each times a Hann window.
#pragma once

#include "core/backend.hpp"
#include "core/memory.hpp"
#include "fftmath/roots.hpp"
#include "workloads/fusion.hpp"

namespace cufft_bench {

// The periodic one, which is torch.hann_window's.
HOST_DEVICE double hann(std::int64_t point, std::int64_t length) {
  return length == 1 ? 1 : (1 - phase(point, length).re) / 2;
}

// In the problem's precision.
Memory hann_window(const Problem& problem, DeviceKind device);

// Of the frames after the window, when they no longer overlap.
inline Problem frames_transform(const Problem& problem) {
  return {.shape = problem.shape, .batch = problem.batch, .precision = problem.precision, .kind = Kind::r2c};
}

Fusion spectrogram_fusion(const Problem& problem);

// The back end's own way if it has one, and otherwise a kernel on each side of its R2C.
std::unique_ptr<Plan> plan_spectrogram(const Backend& backend, const Problem& problem);

// Enqueues `*slot = pointer` on the card, for a callback that needs more pointers than an execution gives it.
void set_pointer(void** slot, void* pointer, StreamHandle stream);

}  // namespace cufft_bench
