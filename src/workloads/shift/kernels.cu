#include "workloads/shift/kernels.hpp"

#include "cuda/check.hpp"
#include "fftmath/bits.hpp"

namespace cufft_bench {
namespace {

// A block's threads, and the rows that each moves. With fewer loads in flight, no way of reading nears a copy.
constexpr int block_width = 64;
constexpr int block_height = 4;
constexpr int rows_per_thread = 8;

struct MemoryReader {
  const float* input;

  HOST_DEVICE float shifted(const Images& images, std::int64_t image, int y, int x) const {
    return input[images.at(image, (y == 0 ? images.height : y) - 1, (x == 0 ? images.width : x) - 1)];
  }
};

// The texture unit does the wrapping.
struct TextureReader {
  const cudaTextureObject_t* textures;
  float texel_height;
  float texel_width;

  __device__ float shifted(const Images&, std::int64_t image, int y, int x) const {
    return tex2D<float>(textures[image], (x - 0.5F) * texel_width, (y - 0.5F) * texel_height);
  }
};

template <class Reader>
__global__ void shift_kernel(Reader reader, float* output, Images images, unsigned across, unsigned down) {
  const unsigned image = blockIdx.x / across / down;
  const int x = blockIdx.x % across * block_width + threadIdx.x;
  const int top = (blockIdx.x / across % down * block_height + threadIdx.y) * rows_per_thread;
  if (x >= images.width) return;
  float values[rows_per_thread];
  UNROLL
  for (int i = 0; i < rows_per_thread; ++i)
    values[i] = reader.shifted(images, image, min(top + i, images.height - 1), x);
  UNROLL
  for (int i = 0; i < rows_per_thread; ++i) {
    if (top + i < images.height) output[images.at(image, top + i, x)] = values[i];
  }
}

template <class Reader>
void enqueue_shift(Reader reader, void* output, const Images& images, cudaStream_t stream) {
  const int across = ceil_div(images.width, block_width);
  const int down = ceil_div(images.height, block_height * rows_per_thread);
  shift_kernel<<<images.batch * across * down, dim3(block_width, block_height), 0, stream>>>(
      reader, static_cast<float*>(output), images, across, down);
  CUDA_CHECK(cudaGetLastError());
}

HOST_DEVICE void shift_serially(const float* input, float* output, const Images& images) {
  for (std::int64_t image = 0; image < images.batch; ++image) {
    for (int y = 0; y < images.height; ++y) {
      for (int x = 0; x < images.width; ++x)
        output[images.at(image, y, x)] = MemoryReader{input}.shifted(images, image, y, x);
    }
  }
}

__global__ void serial_kernel(const float* input, float* output, Images images) {
  shift_serially(input, output, images);
}

}  // namespace

void enqueue_shift_from_memory(const void* input, void* output, const Images& images, cudaStream_t stream) {
  enqueue_shift(MemoryReader{static_cast<const float*>(input)}, output, images, stream);
}

void enqueue_shift_from_textures(const void* textures, void* output, const Images& images, cudaStream_t stream) {
  enqueue_shift(
      TextureReader{static_cast<const cudaTextureObject_t*>(textures), 1.0F / images.height, 1.0F / images.width},
      output, images, stream);
}

void enqueue_serial_shift(const void* input, void* output, const Images& images, cudaStream_t stream) {
  serial_kernel<<<1, 1, 0, stream>>>(static_cast<const float*>(input), static_cast<float*>(output), images);
  CUDA_CHECK(cudaGetLastError());
}

void shift_on_host(const void* input, void* output, const Images& images) {
  shift_serially(static_cast<const float*>(input), static_cast<float*>(output), images);
}

}  // namespace cufft_bench
