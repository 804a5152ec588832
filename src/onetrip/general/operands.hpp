// One value from or to an operand of the general kernel, through its map and its factor.
#pragma once

#include "fftmath/bits.hpp"
#include "fftmath/roots.hpp"
#include "onetrip/general/step.hpp"
#include "onetrip/kernels/memory.hpp"

namespace onetrip::general {

// exp(-2 pi i multiple angle). In f32, only a chirp's squares are large enough to need the angle's lower half.
template <class Real>
HOST_DEVICE Complex<Real> rotation(std::uint64_t multiple, const Angle& angle, bool large = false) {
  constexpr bool single = sizeof(Real) == sizeof(float);
  std::uint64_t units = multiple * angle.high;
  if (large || !single) units += multiply_high(multiple, angle.low);
  // The nearest quarter of a turn, and the rest, which is at most an eighth either way.
  const unsigned quarters = (static_cast<unsigned>(units >> 32) + (1U << 29)) >> 30;
  const auto rest = static_cast<std::int64_t>(units << 2);
  Complex<Real> w =
      root<8>(single ? static_cast<Real>(static_cast<int>(rest >> 32)) * 0x1p-34F : static_cast<Real>(rest) * 0x1p-66F);
  if (quarters % 2 == 1) w = times_minus_i(w);
  return quarters >= 2 ? Real{-1} * w : w;
}

// A point of a line.
struct Spot {
  Line line;
  unsigned point;

  [[nodiscard]] HOST_DEVICE Word position(const Operand& operand) const {
    return line.position + point * operand.weight;
  }
  [[nodiscard]] HOST_DEVICE char* address(const Operand& operand) const {
    return operand.address + line.offset + point * operand.point_stride;
  }
};

template <int Needs, class Real>
HOST_DEVICE Complex<Real> with_factor(const Operand& operand, const Spot& spot, Complex<Real> value) {
  if ((Needs & need::factor) == 0 || operand.factor == Factor::none) return value;
  if (operand.factor == Factor::twiddle) return value * rotation<Real>(spot.line.position * spot.point, operand.turn);
  const Word position = spot.position(operand);
  const auto distance = static_cast<unsigned>(2 * position < operand.window ? position : operand.window - position);
  return value * rotation<Real>(std::uint64_t{distance} * distance, operand.turn, true);
}

// Bin k of one kind of spectrum, from the bins k and period - k of the other. See Map.
template <class Real>
HOST_DEVICE Complex<Real> tangle(const Operand& operand, Word k, Complex<Real> bin, Complex<Real> mirror) {
  const Complex<Real> even = bin + conjugate(mirror);
  const Complex<Real> odd = times_minus_i((bin - conjugate(mirror)) * rotation<Real>(k, operand.tangle));
  return operand.map == Map::tangled ? even - odd : Real{0.5} * (even + odd);
}

template <class Real>
HOST_DEVICE Real read_part(const Operand& operand, const char* from) {
  if (operand.element == element::native) return *reinterpret_cast<const Real*>(from);
  return widen(*reinterpret_cast<const std::uint16_t*>(from), operand.element);
}

template <class Real>
HOST_DEVICE void write_part(const Operand& operand, char* to, Real value) {
  if (operand.element == element::native) {
    *reinterpret_cast<Real*>(to) = value;
  } else {
    *reinterpret_cast<std::uint16_t*>(to) = narrow(static_cast<float>(value), operand.element);
  }
}

// Loading is two parts, so that a thread's loads are all under way before it waits for one.
template <class Real, int Needs>
class Load {
 public:
  HOST_DEVICE void start(const Operand& operand, const Spot& spot) {
    const Word position = spot.position(operand);
    if (!maps(operand)) {
      value_ = read(operand, spot.address(operand), position);
    } else if (position < operand.period + (operand.map == Map::untangled ? 1 : 0)) {
      const char* start = operand.address + spot.line.offset - spot.line.position * operand.stride;
      Word own = position;
      Word mirror = operand.period - position;
      if (operand.map == Map::folded && mirror < own) own = mirror;
      if (operand.map == Map::untangled && (own == 0 || mirror == 0)) own = mirror = 0;
      value_ = read(operand, start + own * operand.stride, own);
      if (operand.map != Map::folded) mirror_ = read(operand, start + mirror * operand.stride, mirror);
    }
  }

  HOST_DEVICE Complex<Real> finish(const Operand& operand, const Spot& spot, Real sign) {
    value_.im *= sign;
    const Word position = spot.position(operand);
    if (maps(operand) && operand.map == Map::folded) {
      if (2 * position > operand.period) value_ = conjugate(value_);
    } else if (maps(operand)) {
      mirror_.im *= sign;
      // Like NumPy, a C2R ignores what the first and the Nyquist bin of a real signal cannot have.
      if (operand.map == Map::tangled && position == 0) value_.im = mirror_.im = 0;
      value_ = tangle(operand, position, value_, mirror_);
    }
    return with_factor<Needs>(operand, spot, value_);
  }

 private:
  HOST_DEVICE static bool maps(const Operand& operand) {
    return (Needs & need::map) != 0 && operand.map != Map::direct;
  }

  HOST_DEVICE static Complex<Real> read(const Operand& operand, const char* from, Word position) {
    if ((Needs & need::range) != 0 && position >= operand.last) return {0, 0};
    if ((Needs & operand.needs & need::parts) == 0) return *reinterpret_cast<const Complex<Real>*>(from);
    if (operand.address == nullptr) return {1, 0};
    return {read_part<Real>(operand, from),
            position < operand.last_imaginary ? read_part<Real>(operand, from + operand.gap) : 0};
  }

  Complex<Real> value_{};
  Complex<Real> mirror_{};
};

// `result(point)` is that point of the line in the tile. `scales` has one for each part of a value.
template <int Needs, class Real, class Result>
HOST_DEVICE void store(const Operand& operand, const Spot& spot, Complex<Real> scales, const Result& result) {
  const Word position = spot.position(operand);
  if ((Needs & need::range) != 0 && position >= operand.last) return;
  const auto finished = [&](unsigned point) { return with_factor<Needs>(operand, {spot.line, point}, result(point)); };
  const auto period = static_cast<unsigned>(operand.period);
  const bool untangles = (Needs & need::map) != 0 && operand.map == Map::untangled;
  Complex<Real> value = finished(untangles && spot.point == period ? 0 : spot.point);
  if (untangles) value = tangle(operand, spot.point, value, finished(spot.point == 0 ? 0 : period - spot.point));
  value = {value.re * scales.re, value.im * scales.im};
  char* to = spot.address(operand);
  if ((Needs & operand.needs & need::parts) == 0) {
    *reinterpret_cast<Complex<Real>*>(to) = value;
  } else {
    write_part(operand, to, value.re);
    if (position < operand.last_imaginary) write_part(operand, to + operand.gap, value.im);
  }
}

}  // namespace onetrip::general
