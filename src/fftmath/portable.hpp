// What lets one header serve the host's compiler, nvcc and NVRTC, which has no standard library.
#pragma once

#ifdef __CUDACC_RTC__
namespace std {
using int64_t = long;
using uint64_t = unsigned long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
template <class, class>
inline constexpr bool is_same_v = false;
template <class Type>
inline constexpr bool is_same_v<Type, Type> = true;
}  // namespace std
#else
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#endif

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HOST_DEVICE inline
#endif

#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#else
#define UNROLL
#define NO_UNROLL
#endif

namespace fftmath {
template <bool Second, class First, class Other>
struct Either {
  using Type = First;
};
template <class First, class Other>
struct Either<true, First, Other> {
  using Type = Other;
};
}  // namespace fftmath

// The benchmark and the library share the maths, and nothing else.
namespace cufft_bench {
using namespace fftmath;
}
namespace onetrip {
using namespace fftmath;
}
