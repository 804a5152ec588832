// A thread block on the CPU: every thread runs up to a barrier before any goes on.
#pragma once

#include <vector>

#include "fftmath/passes.hpp"
#include "fftmath/tile.hpp"

namespace cufft_bench {

template <class Tile>
struct BlockEmulator {
  using Value = typename Tile::Value;
  struct Thread {
    typename Tile::Registers v;
  };
  std::vector<Thread> threads{Tile::threads};

  // The functions take a column of the tile.
  template <class StrandOf>
  void load(const std::vector<Value>& data, const StrandOf& strand_of) {
    for (int thread = 0; thread < Tile::threads; ++thread) {
      for (int i = 0; i < Tile::points; ++i)
        threads[thread].v[i] = data.at(index(strand_of, Tile::load_seat(thread), i));
    }
  }

  template <class StrandOf>
  void store(std::vector<Value>& data, const StrandOf& strand_of) const {
    for (int thread = 0; thread < Tile::threads; ++thread) {
      for (int i = 0; i < Tile::points; ++i)
        data.at(index(strand_of, Tile::store_seat(thread), i)) = threads[thread].v[i];
    }
  }

  template <int Done = 1, class TwistOf>
  void transform(const TwistOf& twist_of) {
    for (int thread = 0; thread < Tile::threads; ++thread) {
      Tile::template round<Done>(threads[thread].v, thread, twist_of(Tile::template seat<Done>(thread).column));
    }
    if constexpr (!Tile::is_last(Done)) {
      std::vector<Value> shared(Tile::shared_points());
      for (int thread = 0; thread < Tile::threads; ++thread) {
        Tile::template write<Done>(threads[thread].v, thread, shared.data());
      }
      for (int thread = 0; thread < Tile::threads; ++thread) {
        Tile::template read<Done>(threads[thread].v, thread, shared.data());
      }
      transform<Done * Tile::radix(Done)>(twist_of);
    }
  }

 private:
  template <class StrandOf>
  static std::int64_t index(const StrandOf& strand_of, Seat seat, int i) {
    const Strand strand = strand_of(seat.column);
    return strand.first + ((seat.rank + i * Tile::ranks) << strand.log2_stride);
  }
};

inline NoTwist no_twist(int /*column*/) { return {}; }

}  // namespace cufft_bench
