// One element to or from memory, in any storage type.
#pragma once

#include "fftmath/complex.hpp"
#include "onetrip/kernels/program.hpp"

#ifndef __CUDACC_RTC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace onetrip {

template <class Real>
HOST_DEVICE constexpr int element_bytes(const Operand& operand) {
  return (operand.element == element::native ? sizeof(Real) : 2) * (operand.real ? 1 : 2);
}

#ifdef __CUDACC_RTC__

__device__ __forceinline__ float widen(std::uint16_t bits, Word type) {
  if (type == element::bf16) return __uint_as_float(unsigned{bits} << 16);
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

__device__ __forceinline__ std::uint16_t narrow(float value, Word type) {
  std::uint16_t bits;
  if (type == element::f16) {
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  } else {
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    const unsigned all = __float_as_uint(value);
    bits = value != value ? 0x7fff : (all + 0x7fff + (all >> 16 & 1)) >> 16;
#endif
  }
  return bits;
}

// Data that other blocks of the launch wrote must come from L2, since their stores do not reach this SM's L1.
template <class Type>
__device__ __forceinline__ Type read(const Operand& operand, const Type* from) {
  return !operand.global ? *from : operand.streams ? __ldcs(from) : __ldcg(from);
}

template <class Type>
__device__ __forceinline__ void write(const Operand& operand, Type* to, Type value) {
  if (operand.global && operand.streams) {
    __stcs(to, value);
  } else if (operand.global) {
    __stwb(to, value);
  } else {
    *to = value;
  }
}

template <class Real>
struct Pair {
  using Type = float2;
};
template <>
struct Pair<double> {
  using Type = double2;
};

template <class Real>
__device__ __forceinline__ Complex<Real> read(const Operand& operand, const Complex<Real>* from) {
  const auto pair = read(operand, reinterpret_cast<const typename Pair<Real>::Type*>(from));
  return {pair.x, pair.y};
}

template <class Real>
__device__ __forceinline__ void write(const Operand& operand, Complex<Real>* to, Complex<Real> value) {
  write(operand, reinterpret_cast<typename Pair<Real>::Type*>(to), {value.re, value.im});
}

// Every block reads the tables, so they go through L1. One that the launch before may have written is not constant.
template <class Real>
__device__ __forceinline__ Complex<Real> look_up(const Complex<Real>* entry, bool constant = true) {
  const auto* from = reinterpret_cast<const typename Pair<Real>::Type*>(entry);
  const auto pair = constant ? __ldg(from) : __ldca(from);
  return {pair.x, pair.y};
}

#else

HOST_DEVICE float widen(std::uint16_t bits, Word type) {
  return type == element::f16 ? __half2float(__half_raw{bits}) : __bfloat162float(__nv_bfloat16_raw{bits});
}

HOST_DEVICE std::uint16_t narrow(float value, Word type) {
  return type == element::f16 ? __half_raw(__float2half(value)).x : __nv_bfloat16_raw(__float2bfloat16(value)).x;
}

template <class Type>
Type read(const Operand& /*operand*/, const Type* from) {
  return *from;
}

template <class Type>
void write(const Operand& /*operand*/, Type* to, Type value) {
  *to = value;
}

template <class Real>
Complex<Real> look_up(const Complex<Real>* entry, bool /*constant*/ = true) {
  return *entry;
}

#endif

template <class Real>
HOST_DEVICE Complex<Real> load_element(const Operand& operand, const char* from) {
  if (operand.element == element::native) {
    if (operand.real) return {read(operand, reinterpret_cast<const Real*>(from)), 0};
    return read(operand, reinterpret_cast<const Complex<Real>*>(from));
  }
  if (operand.real) return {widen(read(operand, reinterpret_cast<const std::uint16_t*>(from)), operand.element), 0};
  const unsigned both = read(operand, reinterpret_cast<const unsigned*>(from));
  return {widen(both & 0xffff, operand.element), widen(both >> 16, operand.element)};
}

template <class Real>
HOST_DEVICE void store_element(const Operand& operand, char* to, Complex<Real> value) {
  if (operand.element == element::native) {
    if (operand.real) return write(operand, reinterpret_cast<Real*>(to), value.re);
    return write(operand, reinterpret_cast<Complex<Real>*>(to), value);
  }
  const std::uint16_t re = narrow(static_cast<float>(value.re), operand.element);
  if (operand.real) return write(operand, reinterpret_cast<std::uint16_t*>(to), re);
  write(operand, reinterpret_cast<unsigned*>(to),
        re | unsigned{narrow(static_cast<float>(value.im), operand.element)} << 16);
}

}  // namespace onetrip
