// The one function that the library exports. A name may be used once on each device.
#include <iterator>

#include "my_fft.hpp"

const cufft_bench_plugin* cufft_bench_get_plugin() {
  static const cufft_bench_backend backends[] = {
      cpu_backend(),
#ifdef MY_FFT_GPU
      gpu_backend(),
#endif
  };
  static const cufft_bench_plugin plugin{CUFFT_BENCH_PLUGIN_VERSION, static_cast<int>(std::size(backends)), backends};
  return &plugin;
}
