// Point j of a butterfly to or from an operand. On the GPU, the operand and j are constants, so what it does not use
// costs nothing.
#pragma once

#include "onetrip/kernels/evaluate.hpp"

#ifdef __CUDACC_RTC__
#include "onetrip/kernels/mailbox.cuh"
#endif

namespace onetrip {

template <class Integer>
struct Sums {
  Integer of[sum::count];
};

// What a block knows of its tile.
template <class Real>
struct TileFrame {
  const Arguments& arguments;
  const PassArguments& own;
  Scope scope;
  const char* source;
  char* sink;
  char* shared;
  unsigned number;  // in the order of memory
  Sums<Word> origin;
  int room[bounds];  // from the origin to each limit
#if !defined(__CUDACC_RTC__)
  char* const* cluster = nullptr;  // each block's shared memory
  Word* delivered = nullptr;       // the bytes sent to each
  char* in_block(const char* address, unsigned block) const { return cluster[block] + (address - shared); }
  template <class Stored>
  void send(unsigned block, const Stored* slot, int offset, Stored value) const {
    *reinterpret_cast<Stored*>(in_block(reinterpret_cast<const char*>(slot + offset), block)) = value;
    delivered[block] += sizeof value;
  }
#elif __CUDA_ARCH__ >= 900
  Mailbox* mailbox = nullptr;
  HOST_DEVICE char* in_block(char* address, unsigned block) const {
    asm("mapa.u64 %0, %0, %1;" : "+l"(address) : "r"(block));
    return address;
  }
  template <class Stored>
  HOST_DEVICE void send(unsigned block, const Stored* slot, int offset, Stored value) const {
    mailbox->send(block, slot, offset, value);
  }
#else
  // No route for such a card has a cluster.
  HOST_DEVICE char* in_block(char* address, unsigned /*block*/) const { return address; }
  template <class Stored>
  HOST_DEVICE void send(unsigned /*block*/, const Stored* /*slot*/, int /*offset*/, Stored /*value*/) const {}
#endif

  // In bytes.
  [[nodiscard]] HOST_DEVICE Word scatter(const Scattered& scattered, unsigned signal) const {
    Word bytes = 0;
    signal += arguments.first_signal;
    UNROLL
    for (int term = 0; term < scattered.terms; ++term) {
      bytes += signal * arguments.scatter.bytes[scattered.array][term];
      signal = static_cast<unsigned>(multiply_high(signal, arguments.scatter.reciprocals[term]));
    }
    return bytes;
  }

  // Of point j, which folding may move further. `side` is sum::source or sum::sink.
  template <class Integer>
  [[nodiscard]] HOST_DEVICE char* address(const Stage& stage, int side, const Sums<Integer>& at, int j) const {
    const Operand& operand = side == sum::source ? stage.source : stage.sink;
    const Word bytes = element_bytes<Real>(operand);
    const Word step = stage.point.step[side];
    char* first = !operand.global ? shared : side == sum::source ? const_cast<char*>(source) : sink;
    first = first + at.of[side] * bytes + operand.base * bytes + scatter(operand.scattered, at.of[sum::signal]);
    return operand.remote > 0 ? in_block(first, j / operand.remote) + j % operand.remote * step * bytes
                              : first + j * step * bytes;
  }

  [[nodiscard]] HOST_DEVICE Real sign() const { return arguments.sign; }
  [[nodiscard]] HOST_DEVICE Real scale() const {
    return sizeof(Real) == sizeof(float) ? arguments.scale_f32 : static_cast<Real>(arguments.scale);
  }
};

// A bin of the full spectrum in a folded operand. An edge bin and its mirror image are both in the lower half.
template <class Integer>
struct Fold {
  Integer direct = 0;
  Integer mirror = 0;
  bool lower;
  bool edge;

  HOST_DEVICE Fold(const Folding& folding, const Loop& point, const Sums<Integer>& at, int j) {
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Integer least = j * point.step[sum::frequency + axis];
      const Integer bin = at.of[sum::frequency + axis] + least;
      const Integer length = folding.lengths[axis];
      const Integer stride = folding.strides[axis];
      const bool zero = least == 0 && bin == 0;
      direct += bin * stride;
      mirror += zero ? 0 : (length - bin) * stride;
      if (axis < 2) continue;
      // For most j, the constants alone decide.
      const bool straddles = 2 * Word{least} <= length && 2 * (least + folding.reach) >= length;
      lower = straddles ? bin <= length / 2 : 2 * Word{least} < length;
      edge = zero || (straddles && length % 2 == 0 && bin == length / 2);
    }
    if (folding.whole) lower = edge = true;
  }
};

// The butterfly takes the highest digit of that sum, so for most j the constants alone decide.
template <class Integer>
HOST_DEVICE bool lies_before(Word end, const Stage& stage, const Sums<Integer>& at, int j, int which = sum::place) {
  const Word step = stage.point.step[which];
  return (j + 1) * step <= end || (j * step < end && at.of[which] < static_cast<Integer>(end - j * step));
}

template <class Integer>
HOST_DEVICE bool is_upper_bin(const Operand& tile, const Stage& stage, const Sums<Integer>& at, int j) {
  return tile.lower_bins > 0 && !lies_before(tile.lower_bins, stage, at, j, sum::frequency + 2);
}

// Rader's window has no place for the prime digit's point 0. The butterfly at its start takes that too, as this point.
inline constexpr int point_zero = -1;

// The steps of `stage.point` that lead to point j.
template <class Real, class Integer>
HOST_DEVICE int steps_to(const Operand& operand, const Stage& stage, const TileFrame<Real>& tile,
                         const Sums<Integer>& at, int j) {
  if (operand.looked_up == 0) return j;
  if (j == point_zero) return 0;
  return look_up(tile.own.slots + at.of[sum::place] + (operand.looked_up + j * stage.point.step[sum::place]));
}

// Loading is two steps, so that every load is under way before any value is waited for. This is the first. With
// `mirror`, it fetches the image of an edge bin.
template <auto load, class Real, class Integer>
HOST_DEVICE Complex<Real> fetch(const Stage& stage, const TileFrame<Real>& tile, const Sums<Integer>& at, int j,
                                bool mirror) {
  const Operand& operand = stage.source;
  const Word bytes = element_bytes<Real>(operand);
  const int steps = steps_to(operand, stage, tile, at, j);
  const char* from = tile.address(stage, sum::source, at, steps);
  if (operand.windowed() && !lies_before(operand.places, stage, at, j)) return {0, 0};
  if (!operand.folded()) return mirror ? Complex<Real>{0, 0} : load(operand, from);
  const Fold<Integer> fold(operand.folding, stage.point, at, steps);
  if (mirror && !(operand.folding.pairs_edges && fold.edge)) return {0, 0};
  return load(operand, from + (fold.lower && !mirror ? fold.direct : fold.mirror) * bytes);
}

// Like NumPy, a C2R takes this of the edges.
template <class Real>
HOST_DEVICE Complex<Real> hermitian_part(Complex<Real> bin, Complex<Real> image) {
  return Real{0.5} * (bin + conjugate(image));
}

// Along the last axis, two points of a butterfly at most are on an edge. Along another, all of them are or none, and
// their images would take too many registers.
HOST_DEVICE bool fetches_images_ahead(const Stage& stage) {
  return stage.source.folding.pairs_edges && !stage.source.expressed() && stage.point.step[sum::frequency + 2] > 0;
}

template <class Real, class Integer>
HOST_DEVICE Complex<Real> finish_load(const Stage& stage, const TileFrame<Real>& tile, const Sums<Integer>& at, int j,
                                      Complex<Real> value, Complex<Real> image) {
  const Operand& operand = stage.source;
  if (is_upper_bin(operand, stage, at, j)) return conjugate(value);
  if (operand.folded() && !operand.folding.rows_only) {
    const Fold<Integer> fold(operand.folding, stage.point, at, steps_to(operand, stage, tile, at, j));
    if (!fold.lower && !operand.expressed()) value = conjugate(value);
    if (fold.edge && operand.folding.lengths[0] * operand.folding.lengths[1] == 1) value.im = 0;
    if (fetches_images_ahead(stage) && fold.edge) value = hermitian_part(value, image);
  }
  if (operand.outermost && !operand.real) value.im *= tile.sign();
  if (!operand.chirped || !lies_before(operand.places, stage, at, j)) return value;
  const Word least_place = j * stage.point.step[sum::place];
  const auto chirp = look_up(static_cast<const Complex<Real>*>(tile.own.chirp_in) + at.of[sum::place] + least_place);
  // A half spectrum's first and Nyquist bins are real.
  const Integer bin = at.of[sum::place] + static_cast<Integer>(least_place);
  if (operand.real_length > 0 && (bin == 0 || (operand.real_length % 2 == 0 && bin == operand.real_length / 2)))
    value.im = 0;
  return operand.real ? value.re * chirp : value * chirp;
}

// What a result is, before it is stored or given to an expression. It has a place in the window, if there is one.
template <class Real, class Integer>
HOST_DEVICE Complex<Real> finish_result(const Stage& stage, const TileFrame<Real>& tile, const Sums<Integer>& at, int j,
                                        Complex<Real> value) {
  const Operand& operand = stage.sink;
  if (operand.conjugates || is_upper_bin(operand, stage, at, j)) value = conjugate(value);
  if (operand.chirped) {
    value = value * look_up(static_cast<const Complex<Real>*>(tile.own.chirp_out) + at.of[sum::place] +
                            j * stage.point.step[sum::place]);
  }
  if (operand.outermost) value = {value.re * tile.scale(), value.im * (tile.scale() * tile.sign())};
  if (operand.real) value.im = 0;
  return value;
}

// Where the real digit is its own mirror image, the other half is computed too, and stores itself.
template <class Integer>
HOST_DEVICE bool stands_for_mirror(const Folding& folding, const Loop& point, const Sums<Integer>& at, int j) {
  const Integer digit = at.of[sum::real_digit] + j * static_cast<Integer>(point.step[sum::real_digit]);
  return digit != 0 && 2 * digit != static_cast<Integer>(folding.real_radix);
}

// To the block of the cluster that takes bin j. The point is a Complex, or a narrow one's word.
template <class Real, class Integer, class Stored>
HOST_DEVICE void send(const Stage& stage, const TileFrame<Real>& tile, const Sums<Integer>& at, int j, Stored point) {
  tile.send(j / stage.sink.remote, reinterpret_cast<Stored*>(tile.shared) + at.of[sum::sink],
            stage.sink.base + j % stage.sink.remote * stage.point.step[sum::sink], point);
}

template <class Real, class Integer>
HOST_DEVICE void store(const Stage& stage, const TileFrame<Real>& tile, const Sums<Integer>& at, int j,
                       Complex<Real> value) {
  const Operand& operand = stage.sink;
  const Word bytes = element_bytes<Real>(operand);
  const int steps = steps_to(operand, stage, tile, at, j);
  char* to = tile.address(stage, sum::sink, at, steps);
  if (operand.windowed() && !lies_before(operand.places, stage, at, j)) return;
  value = finish_result(stage, tile, at, j, value);
  if (!operand.folded()) return store_element(operand, to, value);

  const bool stands_for_two = stands_for_mirror(operand.folding, stage.point, at, steps);
  const Fold<Integer> fold(operand.folding, stage.point, at, steps);
  if (fold.lower || stands_for_two)
    store_element(operand, to + (fold.lower ? fold.direct : fold.mirror) * bytes,
                  fold.lower || operand.folding.rows_only ? value : conjugate(value));
  if (operand.folding.pairs_edges && fold.edge && stands_for_two)
    store_element(operand, to + fold.mirror * bytes, conjugate(value));
}

}  // namespace onetrip
