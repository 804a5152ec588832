// The kernels of the back end cufftdx. NVRTC compiles them for one problem, with SPECTROGRAM as 0 or 1, and CARD as 900
// for sm_90. Each holds a signal in registers from its load to its store.
#include <cufftdx.hpp>

namespace dx = cufftdx;

template <bool Folded, dx::fft_direction Direction = dx::fft_direction::forward>
__device__ auto described() {
  const auto common = dx::Size<LENGTH>() + dx::Precision<REAL>();
  if constexpr (SPECTROGRAM) {
    constexpr auto mode = Folded ? dx::real_mode::folded : dx::real_mode::normal;
    return common + dx::Type<dx::fft_type::r2c>() + dx::RealFFTOptions<dx::complex_layout::natural, mode>();
  } else {
    return common + dx::Type<dx::fft_type::c2c>() + dx::Direction<Direction>();
  }
}

// Each thread has `Points` of a signal, and each block `Signals`. A folded R2C is a C2C of half the length.
template <unsigned Points, unsigned Signals, bool Folded>
struct Variant {
  template <dx::fft_direction Direction>
  using Fft = decltype(described<Folded, Direction>() + dx::ElementsPerThread<Points>() + dx::FFTsPerBlock<Signals>() +
                       dx::SM<CARD>() + dx::Block());
  using Forward = Fft<dx::fft_direction::forward>;

  static constexpr bool exists = true;
  static constexpr bool folded = Folded;
  static constexpr unsigned threads = Forward::max_threads_per_block;
};

struct Absent {
  static constexpr bool exists = false;
  static constexpr unsigned threads = 1;
};

// With no `Points` or no `Threads` for a block, cuFFTDx's own suggestion.
template <unsigned Points, unsigned Threads, bool Folded>
__device__ auto chosen() {
  using Open = decltype(described<Folded>());
  if constexpr (!dx::is_supported_v<decltype(Open() + dx::Block()), CARD> || (Folded && Points >= LENGTH)) {
    return Absent{};
  } else if constexpr (Points == 0) {
    return chosen<decltype(Open() + dx::SM<CARD>() + dx::Block())::elements_per_thread, Threads, Folded>();
  } else if constexpr (!dx::is_supported_v<decltype(Open() + dx::ElementsPerThread<Points>() + dx::Block()), CARD>) {
    return Absent{};
  } else {
    using Fft = decltype(Open() + dx::ElementsPerThread<Points>() + dx::SM<CARD>() + dx::Block());
    constexpr unsigned signals = Threads == 0 ? Fft::suggested_ffts_per_block : Threads / Fft::stride;
    // Only a program that nvcc compiles can make the workspace of Bluestein's algorithm.
    if constexpr (Fft::requires_workspace || signals == 0) {
      return Absent{};
    } else {
      return Variant<Points, signals, Folded>{};
    }
  }
}

template <unsigned Points, unsigned Threads, bool Folded>
using Chosen = decltype(chosen<Points, Threads, Folded>());

// The host's Launch.
struct Launch {
  unsigned threads_of_signal, signals, shared_bytes, points;
};

template <class Own>
__device__ constexpr Launch launch_for() {
  if constexpr (Own::exists) {
    using Fft = typename Own::Forward;
    return {Fft::stride, Fft::ffts_per_block, Fft::shared_memory_size, Fft::elements_per_thread};
  } else {
    return {};
  }
}

template <class Own>
__device__ Launch launch = launch_for<Own>();

// Calls `step` with each of the thread's registers, and the element that it holds.
template <class Fft, unsigned Registers, unsigned Elements, class Step>
__device__ __forceinline__ void for_each_own(const Step& step) {
#pragma unroll
  for (unsigned i = 0; i < Registers; ++i) {
    const unsigned element = i * Fft::stride + threadIdx.x;
    if ((i + 1) * Fft::stride <= Elements || element < Elements) step(i, element);
  }
}

template <class Own>
__device__ __forceinline__ void convolve(const POINT* __restrict__ input, const POINT* __restrict__ spectrum,
                                         POINT* __restrict__ output, bool stores, void* shared) {
  using Fft = typename Own::Forward;
  const auto each = [](const auto& step) { for_each_own<Fft, Fft::elements_per_thread, LENGTH>(step); };
  typename Fft::value_type values[Fft::storage_size];
  POINT* const points = reinterpret_cast<POINT*>(values);
  each([&](unsigned i, unsigned at) { points[i] = input[at]; });
  Fft().execute(values, shared);
  each([&](unsigned i, unsigned at) {
    const POINT bin = points[i], weight = spectrum[at];
    points[i] = {bin.x * weight.x - bin.y * weight.y, bin.x * weight.y + bin.y * weight.x};
  });
  typename Own::template Fft<dx::fft_direction::inverse>().execute(values, shared);
  if (stores) each([&](unsigned i, unsigned at) { output[at] = points[i]; });
}

template <class Own>
__device__ __forceinline__ void spectrogram(const REAL* __restrict__ frame, const REAL* __restrict__ window,
                                            REAL* __restrict__ powers, bool stores, void* shared) {
  using Fft = typename Own::Forward;
  typename Fft::value_type values[Fft::storage_size];
  for_each_own<Fft, Fft::input_ept, Fft::input_length>([&](unsigned i, unsigned at) {
    if constexpr (Own::folded) {
      const POINT weights = reinterpret_cast<const POINT*>(window)[at];
      const POINT pair =
          HOP % 2 == 0 ? reinterpret_cast<const POINT*>(frame)[at] : POINT{frame[2 * at], frame[2 * at + 1]};
      reinterpret_cast<POINT*>(values)[i] = {pair.x * weights.x, pair.y * weights.y};
    } else {
      reinterpret_cast<REAL*>(values)[i] = frame[at] * window[at];
    }
  });
  Fft().execute(values, shared);
  if (!stores) return;
  for_each_own<Fft, Fft::output_ept, Fft::output_length>(
      [&](unsigned i, unsigned at) { powers[at] = values[i].x * values[i].x + values[i].y * values[i].y; });
}

// `table` is the window, or the filter's spectrum.
template <class Own>
__global__ __launch_bounds__(Own::threads) void run(const void* input, const void* table, void* output,
                                                    unsigned long long batch) {
  if constexpr (Own::exists) {
    extern __shared__ __align__(16) unsigned char shared[];
    // Threads past the batch's end repeat its last signal, since the others wait for them at barriers.
    const unsigned long long own =
        static_cast<unsigned long long>(blockIdx.x) * Own::Forward::ffts_per_block + threadIdx.y;
    const unsigned long long signal = min(own, batch - 1);
    if constexpr (SPECTROGRAM) {
      spectrogram<Own>(static_cast<const REAL*>(input) + signal * HOP, static_cast<const REAL*>(table),
                       static_cast<REAL*>(output) + signal * (LENGTH / 2 + 1), own < batch, shared);
    } else {
      convolve<Own>(static_cast<const POINT*>(input) + signal * LENGTH, static_cast<const POINT*>(table),
                    static_cast<POINT*>(output) + signal * LENGTH, own < batch, shared);
    }
  }
}
