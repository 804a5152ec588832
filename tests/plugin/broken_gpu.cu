// The example's back end for the GPU, broken in the ways that only a GPU allows.
#include <cuda_runtime.h>

#include <iterator>

#include "my_fft.hpp"

namespace {

using Execute = decltype(cufft_bench_backend::execute);

cufft_bench_status waits(void* state, const void* input, void* output, cudaStream_t stream, const char** reason) {
  const cufft_bench_status status = gpu_backend().execute(state, input, output, stream, reason);
  cudaStreamSynchronize(stream);
  cudaGetLastError();
  return status;
}

cufft_bench_status underruns(void* state, const void* input, void* output, cudaStream_t stream, const char** reason) {
  cudaMemsetAsync(static_cast<float2*>(output) - 1, 0, sizeof(float2), stream);
  return gpu_backend().execute(state, input, output, stream, reason);
}

cufft_bench_backend with(const char* name, Execute execute) {
  cufft_bench_backend backend = gpu_backend();
  backend.name = name;
  backend.execute = execute;
  return backend;
}

}  // namespace

const cufft_bench_plugin* cufft_bench_get_plugin() {
  static const cufft_bench_backend backends[] = {with("waits", waits), with("underruns", underruns)};
  static const cufft_bench_plugin plugin{CUFFT_BENCH_PLUGIN_VERSION, static_cast<int>(std::size(backends)), backends};
  return &plugin;
}
