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
  if (operand.expressed()) return operand.expression.leading_bytes;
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
__device__ __forceinline__ Type read(const Storage& storage, const Type* from) {
  return !storage.global ? *from : storage.recurs ? __ldca(from) : storage.streams ? __ldcs(from) : __ldcg(from);
}

template <class Type>
__device__ __forceinline__ void write(const Storage& storage, Type* to, Type value) {
  if (storage.global && storage.streams) {
    __stcs(to, value);
  } else if (storage.global) {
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
__device__ __forceinline__ Complex<Real> read(const Storage& storage, const Complex<Real>* from) {
  const auto pair = read(storage, reinterpret_cast<const typename Pair<Real>::Type*>(from));
  return {pair.x, pair.y};
}

template <class Real>
__device__ __forceinline__ void write(const Storage& storage, Complex<Real>* to, Complex<Real> value) {
  write(storage, reinterpret_cast<typename Pair<Real>::Type*>(to), {value.re, value.im});
}

// Every block reads the tables, so they go through L1.
template <class Real>
__device__ __forceinline__ Complex<Real> look_up(const Complex<Real>* entry) {
  const auto pair = __ldg(reinterpret_cast<const typename Pair<Real>::Type*>(entry));
  return {pair.x, pair.y};
}

__device__ __forceinline__ int look_up(const std::uint16_t* entry) { return __ldg(entry); }

__device__ __forceinline__ void add_without_waiting(float* to, float value) {
  asm volatile("red.global.add.f32 [%0], %1;" ::"l"(to), "f"(value) : "memory");
}

__device__ __forceinline__ void add_without_waiting(double* to, double value) {
  asm volatile("red.global.add.f64 [%0], %1;" ::"l"(to), "d"(value) : "memory");
}

#else

HOST_DEVICE float widen(std::uint16_t bits, Word type) {
  return type == element::f16 ? __half2float(__half_raw{bits}) : __bfloat162float(__nv_bfloat16_raw{bits});
}

HOST_DEVICE std::uint16_t narrow(float value, Word type) {
  return type == element::f16 ? __half_raw(__float2half(value)).x : __nv_bfloat16_raw(__float2bfloat16(value)).x;
}

template <class Type>
HOST_DEVICE Type read(const Storage& /*storage*/, const Type* from) {
  return *from;
}

template <class Type>
HOST_DEVICE void write(const Storage& /*storage*/, Type* to, Type value) {
  *to = value;
}

template <class Type>
Type look_up(const Type* entry) {
  return *entry;
}

template <class Real>
HOST_DEVICE void add_without_waiting(Real* to, Real value) {
  *to += value;
}

#endif

template <class To, class From>
HOST_DEVICE To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// A packed point is a word with an f32's exponent, which both parts share, and 12 bits of each. That is nearly as
// exact as f16, which could overflow between passes where the result does not, or underflow if it were scaled down.
inline constexpr unsigned exponent_bits = 0x7f800000;

HOST_DEVICE unsigned pack(float re, float im) {
  // A little more than either part, and NaN if one is.
  const float size = fmaxf(fabsf(re), fabsf(im)) + 0x1p-10F * (fabsf(re) + fabsf(im));
  // Both sums lie between 4 and 8 times the power of two. Half a step more rounds them.
  const auto power = same_bits<float>(same_bits<unsigned>(size) & exponent_bits);
  constexpr float middle = 6 + 0x1p-11F;
  return (same_bits<unsigned>(middle * power + re) << 1 & ~0xfffU) |
         (same_bits<unsigned>(middle * power + im) >> 11 & 0xfffU);
}

template <class Real>
HOST_DEVICE Complex<Real> unpack(unsigned word) {
  const unsigned power = word >> 1 & exponent_bits;
  const float middle = 1.5F * same_bits<float>(power);
  return {same_bits<float>(word >> 1 & ~0x7ffU) - middle, same_bits<float>(power | (word << 11 & 0x7fffff)) - middle};
}

template <class Real>
HOST_DEVICE Complex<Real> load_element(const Storage& storage, const char* from) {
  if (storage.element == element::native) {
    if (storage.real) return {read(storage, reinterpret_cast<const Real*>(from)), 0};
    return read(storage, reinterpret_cast<const Complex<Real>*>(from));
  }
  if (storage.real) return {widen(read(storage, reinterpret_cast<const std::uint16_t*>(from)), storage.element), 0};
  const unsigned both = read(storage, reinterpret_cast<const unsigned*>(from));
  if (storage.element == element::packed) return unpack<Real>(both);
  return {widen(both & 0xffff, storage.element), widen(both >> 16, storage.element)};
}

template <class Real>
HOST_DEVICE void store_element(const Storage& storage, char* to, Complex<Real> value) {
  if (storage.element == element::native) {
    if (storage.real) return write(storage, reinterpret_cast<Real*>(to), value.re);
    return write(storage, reinterpret_cast<Complex<Real>*>(to), value);
  }
  if (storage.element == element::packed)
    return write(storage, reinterpret_cast<unsigned*>(to),
                 pack(static_cast<float>(value.re), static_cast<float>(value.im)));
  const std::uint16_t re = narrow(static_cast<float>(value.re), storage.element);
  if (storage.real) return write(storage, reinterpret_cast<std::uint16_t*>(to), re);
  write(storage, reinterpret_cast<unsigned*>(to),
        re | unsigned{narrow(static_cast<float>(value.im), storage.element)} << 16);
}

}  // namespace onetrip
