// One element to or from memory, in any storage type.
#pragma once

#include "onetrip/kernels/narrow.hpp"

namespace onetrip {

template <class Real>
HOST_DEVICE constexpr int element_bytes(const Operand& operand) {
  if (operand.expressed()) return operand.expression.leading_bytes;
  return (operand.element == element::native ? sizeof(Real) : 2) * (operand.real ? 1 : 2);
}

#ifdef __CUDACC_RTC__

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
  const auto re = static_cast<float>(value.re);
  if (storage.real) return write(storage, reinterpret_cast<std::uint16_t*>(to), narrow(re, storage.element));
  write(storage, reinterpret_cast<unsigned*>(to), word_of(storage.element, re, static_cast<float>(value.im)));
}

}  // namespace onetrip
