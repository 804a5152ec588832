// The forms of 16-bit data: a complex point is one word, in the caller's arrays and where it rests between stages.
#pragma once

#include "fftmath/complex.hpp"
#include "onetrip/kernels/program.hpp"

#ifndef __CUDACC_RTC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace onetrip {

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

#else

HOST_DEVICE float widen(std::uint16_t bits, Word type) {
  return type == element::f16 ? __half2float(__half_raw{bits}) : __bfloat162float(__nv_bfloat16_raw{bits});
}

HOST_DEVICE std::uint16_t narrow(float value, Word type) {
  return type == element::f16 ? __half_raw(__float2half(value)).x : __nv_bfloat16_raw(__float2bfloat16(value)).x;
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

HOST_DEVICE unsigned word_of(Word type, float re, float im) {
  if (type == element::packed) return pack(re, im);
#if defined(__CUDACC_RTC__) && __CUDA_ARCH__ >= 800
  unsigned word;
  if (type == element::f16) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(im), "f"(re));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(im), "f"(re));
  }
  return word;
#else
  return narrow(re, type) | unsigned{narrow(im, type)} << 16;
#endif
}

// What points that rest in f16 have been divided by, after stages whose radices have that product, or 0 before their
// first rest. planner/rests.hpp says why. They are at least halved, since a twiddle may turn both parts into one. Some
// of the growth that noise has is taken off too, which leaves room for a mean of about 100 at any length.
HOST_DEVICE float divisor_in_f16(Word radices, bool divides) {
  const auto growth = static_cast<float>(radices);
  return radices == 0 ? 1 : 2 * (divides ? growth : fmaxf(1, sqrtf(growth) / 4));
}

}  // namespace onetrip
