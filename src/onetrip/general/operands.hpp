// One value from or to an operand of the general kernel, through its map and its factor.
#pragma once

#include "fftmath/bits.hpp"
#include "fftmath/roots.hpp"
#include "onetrip/general/step.hpp"
#include "onetrip/kernels/memory.hpp"

namespace onetrip::general {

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
  // That of the position 0.
  [[nodiscard]] HOST_DEVICE char* start(const Operand& operand) const {
    return operand.address + line.offset - line.position * operand.stride;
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

// One part of the value at a position, along an axis with walls.
template <class Real>
struct WallPart {
  Word offset;  // of its element, in bytes
  bool exists;
  Real weight;

  HOST_DEVICE WallPart(const Operand& operand, Word position, int part) {
    const WallMap& walls = operand.walls;
    Word element = walls.parts[part].at(position);
    const bool folded = walls.folds & (element >= walls.length);
    if (folded) element = 2 * walls.length - 1 - element;
    offset = element * operand.gap;
    exists = static_cast<std::uint64_t>(element) < static_cast<std::uint64_t>(walls.length);
    const bool ends = (walls.weights_end[0] & (element == 0)) | (walls.weights_end[1] & (element == walls.length - 1));
    weight = ends ? static_cast<Real>(walls.end_weight) : 1;
    if (walls.negates[part] != (folded & walls.negates_folded)) weight = -weight;
  }
};

template <class Real>
HOST_DEVICE Complex<Real> with_wall_turn(const Operand& operand, Word position, Complex<Real> value) {
  const WallMap& walls = operand.walls;
  if (walls.turn_parts == 0) return value;
  // A whole turn more keeps the multiple positive.
  return value * rotation<Real>(walls.turn_parts + walls.turn.at(position), operand.wall_turn);
}

// Loading is two parts, so that a thread's loads are all under way before it waits for one.
template <class Real, int Needs>
class Element {
 public:
  HOST_DEVICE void start(const Operand& operand, const Spot& spot, const char* from, Word position) {
    if ((Needs & need::range) != 0 && position >= operand.last) return;
    if constexpr ((Needs & need::walls) != 0) {
      const WallPart<Real> re(operand, position, 0);
      const WallPart<Real> im(operand, position, 1);
      if (re.exists) value_.re = read_part<Real>(operand, spot.start(operand) + re.offset);
      if (im.exists) value_.im = read_part<Real>(operand, spot.start(operand) + im.offset);
      weights_ = {re.weight, im.weight};
      position_ = position;
    } else if ((Needs & operand.needs & need::parts) == 0) {
      value_ = *reinterpret_cast<const Complex<Real>*>(from);
    } else if (operand.address == nullptr) {
      value_ = {1, 0};
    } else {
      value_ = {read_part<Real>(operand, from),
                position < operand.last_imaginary ? read_part<Real>(operand, from + operand.gap) : 0};
    }
  }

  [[nodiscard]] HOST_DEVICE Complex<Real> finish(const Operand& operand, Real sign) const {
    if ((Needs & need::walls) == 0) return {value_.re, value_.im * sign};
    return with_wall_turn<Real>(operand, position_, {value_.re * weights_.re, value_.im * weights_.im});
  }

 private:
  Complex<Real> value_{};
  Complex<Real> weights_{};
  Word position_ = 0;
};

// The value at a spot, from one element or two.
template <class Real, int Needs>
class Load {
 public:
  HOST_DEVICE void start(const Operand& operand, const Spot& spot) {
    const Word position = spot.position(operand);
    if (!maps(operand)) {
      own_.start(operand, spot, spot.address(operand), position);
    } else if (position < operand.period + (operand.map == Map::untangled ? 1 : 0)) {
      const char* start = spot.start(operand);
      Word own = position;
      Word mirror = operand.period - position;
      if (operand.map == Map::folded && mirror < own) own = mirror;
      if (operand.map == Map::untangled && (own == 0 || mirror == 0)) own = mirror = 0;
      own_.start(operand, spot, start + own * operand.stride, own);
      if (operand.map != Map::folded) mirror_.start(operand, spot, start + mirror * operand.stride, mirror);
    }
  }

  [[nodiscard]] HOST_DEVICE Complex<Real> finish(const Operand& operand, const Spot& spot, Real sign) const {
    Complex<Real> value = own_.finish(operand, sign);
    const Word position = spot.position(operand);
    if (maps(operand) && operand.map == Map::folded) {
      if (2 * position > operand.period) value = conjugate(value);
    } else if (maps(operand)) {
      Complex<Real> mirror = mirror_.finish(operand, sign);
      // Like NumPy, a C2R ignores what the first and the Nyquist bin of a real signal cannot have.
      if (operand.map == Map::tangled && position == 0) value.im = mirror.im = 0;
      value = tangle(operand, position, value, mirror);
    }
    return with_factor<Needs>(operand, spot, value);
  }

 private:
  HOST_DEVICE static bool maps(const Operand& operand) {
    return (Needs & need::map) != 0 && operand.map != Map::direct;
  }

  Element<Real, Needs> own_;
  Element<Real, Needs> mirror_;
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
  if constexpr ((Needs & need::walls) != 0) {
    value = with_wall_turn(operand, position, value);
    UNROLL
    for (int part = 0; part < 2; ++part) {
      if (const WallPart<Real> own(operand, position, part); own.exists)
        write_part(operand, spot.start(operand) + own.offset, own.weight * (part == 0 ? value.re : value.im));
    }
  } else if ((Needs & operand.needs & need::parts) == 0) {
    *reinterpret_cast<Complex<Real>*>(to) = value;
  } else {
    write_part(operand, to, value.re);
    if (position < operand.last_imaginary) write_part(operand, to + operand.gap, value.im);
  }
}

}  // namespace onetrip::general
