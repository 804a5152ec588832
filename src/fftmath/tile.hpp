// How one thread block transforms a tile of `Columns` signals of `Length` points each.
//
// A thread holds `Points` points of one column: rank + i * ranks for each i, before and after. It alternates
// rounds of register butterflies with exchanges through shared memory, in Stockham's self-sorting order.
// `Done` is the length of the spectra that earlier rounds have built.
#pragma once

#include <cstdint>
#include <type_traits>

#include "fftmath/register_fft.hpp"

namespace fftmath {

// What neighbouring threads hold. It must be what is neighbouring in memory, for accesses to coalesce.
enum class Lanes : std::uint8_t { along_column, across_columns };

struct Seat {
  int column;
  int rank;
};

template <class RealType, int Length, int Columns, int Points, Lanes LoadLanes, Lanes StoreLanes>
struct Tile {
  using Real = RealType;
  using Value = Complex<Real>;
  using Registers = Value[Points];
  static constexpr int length = Length;
  static constexpr int columns = Columns;
  static constexpr int points = Points;
  static constexpr int ranks = Length / Points;
  static constexpr int threads = ranks * Columns;
  static_assert(ranks > 1 || LoadLanes == StoreLanes, "lanes change only in an exchange");

  HOST_DEVICE static constexpr bool is_last(int done) { return done == ranks; }

  // The last round takes all of a thread's points. Earlier ones then share one twist among its transforms.
  HOST_DEVICE static constexpr int radix(int done) {
    return is_last(done) || ranks / done > Points ? Points : ranks / done;
  }

  HOST_DEVICE static constexpr Lanes lanes(int done) { return is_last(done) ? StoreLanes : LoadLanes; }

  template <int Done>
  HOST_DEVICE static constexpr Seat seat(unsigned thread) {
    if constexpr (lanes(Done) == Lanes::along_column) {
      return {static_cast<int>(thread / ranks), static_cast<int>(thread % ranks)};
    } else {
      return {static_cast<int>(thread % Columns), static_cast<int>(thread / Columns)};
    }
  }
  HOST_DEVICE static constexpr Seat load_seat(unsigned thread) { return seat<1>(thread); }
  HOST_DEVICE static constexpr Seat store_seat(unsigned thread) { return seat<ranks>(thread); }

  // `twist` is that of the thread's whole column, as in register_fft.
  template <int Done, class Twist>
  HOST_DEVICE static void round(Registers& v, unsigned thread, Twist twist) {
    if constexpr (Done == 1) {
      register_fft<radix(Done)>(v, twist);
    } else {
      auto bin = static_cast<Real>(seat<Done>(thread).rank & (Done - 1));
      if constexpr (!std::is_same_v<Twist, NoTwist>) bin += twist;
      register_fft<radix(Done)>(v, bin * (Real{1} / Done));
    }
  }

  // Where a point lies in the exchange after the round at `Done`. Padding spreads both the writers and the readers
  // over all banks. It is additive over disjoint bits, so a thread needs one address and constant offsets.
  template <int Done>
  HOST_DEVICE static constexpr int slot(int column, int point) {
    if constexpr (lanes(Done * radix(Done)) == Lanes::across_columns) {
      return padded<Done * Columns, radix(Done)>(point * Columns + column);
    } else {
      constexpr int neighbours = lanes(Done) == Lanes::across_columns ? ceil_div(banks, Columns) : ranks;
      constexpr int pitch = ceil_div(padded<Done, radix(Done)>(Length), banks) * banks + neighbours % banks;
      return column * pitch + padded<Done, radix(Done)>(point);
    }
  }

  template <int Done>
  HOST_DEVICE static void write(const Registers& v, unsigned thread, Value* shared) {
    constexpr int transforms = Points / radix(Done);
    const Seat own = seat<Done>(thread);
    const int bin = own.rank & (Done - 1);
    shared += slot<Done>(own.column, (own.rank - bin) * radix(Done) + bin);
    UNROLL
    for (int i = 0; i < Points; ++i) {
      shared[slot<Done>(0, i % transforms * ranks * radix(Done) + i / transforms * Done)] = v[i];
    }
  }

  template <int Done>
  HOST_DEVICE static void read(Registers& v, unsigned thread, const Value* shared) {
    const Seat own = seat<Done * radix(Done)>(thread);
    shared += slot<Done>(own.column, own.rank);
    UNROLL
    for (int i = 0; i < Points; ++i) v[i] = shared[slot<Done>(0, i * ranks)];
  }

  // The shared memory that the exchanges from `Done` on need, in points.
  template <int Done = 1>
  HOST_DEVICE static constexpr int shared_points() {
    if constexpr (is_last(Done)) {
      return 0;
    } else {
      constexpr int own = slot<Done>(Columns - 1, Length - 1) + 1;
      constexpr int later = shared_points<Done * radix(Done)>();
      return own > later ? own : later;
    }
  }

  // Points that shared memory serves at once.
  static constexpr int banks = 128 / sizeof(Value);

 private:
  // Writers store runs of `Run` points, `Run * Radix` apart.
  template <int Run, int Radix>
  HOST_DEVICE static constexpr int padded(int index) {
    constexpr unsigned period = Run * Radix > banks ? Run * Radix : banks;
    return Run >= banks ? index : index + static_cast<int>(static_cast<unsigned>(index) / period) * Run;
  }
};

// Contiguous signals.
template <class Real, int Length, int Rows, int Points>
using RowTile = Tile<Real, Length, Rows, Points, Lanes::along_column, Lanes::along_column>;

// Neighbouring columns of a matrix.
template <class Real, int Length, int Columns, int Points>
using ColumnTile = Tile<Real, Length, Columns, Points, Lanes::across_columns, Lanes::across_columns>;

// Columns in, contiguous rows out.
template <class Real, int Length, int Columns, int Points>
using TurningTile = Tile<Real, Length, Columns, Points, Lanes::across_columns, Lanes::along_column>;

}  // namespace fftmath
