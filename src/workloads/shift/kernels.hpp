// output[y][x] = input[y - 1][x - 1] with wrap-around, for a stack of images of floats.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "fftmath/complex.hpp"

namespace cufft_bench {

struct Images {
  int height;
  int width;
  std::int64_t batch;
  std::int64_t pitch;  // in floats

  [[nodiscard]] HOST_DEVICE std::int64_t at(std::int64_t image, int y, int x) const {
    return (image * height + y) * pitch + x;
  }
};

void enqueue_shift_from_memory(const void* input, void* output, const Images& images, cudaStream_t stream);

// `textures` is on the card and has one for each image, with normalised coordinates that wrap.
void enqueue_shift_from_textures(const void* textures, void* output, const Images& images, cudaStream_t stream);

// By one thread, of the card or of the host.
void enqueue_serial_shift(const void* input, void* output, const Images& images, cudaStream_t stream);
void shift_on_host(const void* input, void* output, const Images& images);

}  // namespace cufft_bench
