// The index maps of long transforms, run on the CPU as the kernels run them.
#include <gtest/gtest.h>

#include "block_emulator.hpp"
#include "direct_dft.hpp"
#include "fftmath/handover.hpp"

namespace cufft_bench {
namespace {

using Data = std::vector<Complex<double>>;
constexpr std::int64_t batch = 3;

template <class Tile>
Data first_pass(const Data& input, int log2_length, int log2_middle) {
  constexpr int log2_height = log2_of(Tile::length);
  Data output(input.size());
  for (std::int64_t first = 0; first < std::ssize(input) / Tile::length; first += Tile::columns) {
    BlockEmulator<Tile> block;
    block.load(input, [&](int own) { return matrix_column(first + own, log2_length - log2_height, log2_height); });
    block.transform(no_twist);
    block.store(output, [&](int own) {
      return first_pass_row(first + own, log2_length - log2_height, log2_height, log2_middle);
    });
  }
  return output;
}

// `count` columns from `start` on, in the order that `column_at` gives.
template <class Tile, class ColumnAt>
void later_pass(Data& data, int log2_done, std::int64_t start, std::int64_t count, const ColumnAt& column_at,
                int twist_mask = -1) {
  for (std::int64_t first = start; first < start + count; first += Tile::columns) {
    const auto strand = [&](int own) {
      return matrix_column(column_at(first + own), log2_done, log2_of(Tile::length));
    };
    BlockEmulator<Tile> block;
    block.load(data, strand);
    block.transform([&](int own) { return column_twist<double>(column_at(first + own) & twist_mask, log2_done); });
    block.store(data, strand);
  }
}

template <class Tile>
void later_pass(Data& data, int log2_done) {
  later_pass<Tile>(data, log2_done, 0, std::ssize(data) / Tile::length, std::identity{});
}

template <class First, class Second, int Bins>
void cluster_pass(Data& data, int log2_done) {
  using Route = Handover<First, Second, Bins>;
  constexpr int log2_first = log2_of(First::length);
  constexpr int log2_second = log2_of(Second::length);
  const Groups groups{log2_done, log2_of(Bins)};
  for (std::int64_t base = 0; base < std::ssize(data) / (First::length * First::columns); base += Route::blocks) {
    std::vector<Data> shared(Route::blocks, Data(Route::shared_points));
    for (int rank = 0; rank < Route::blocks; ++rank) {
      const auto column = [&](int own) { return groups.column((base + rank) * First::columns + own, log2_second); };
      BlockEmulator<First> block;
      block.load(data, [&](int own) { return matrix_column(column(own), log2_done + log2_second, log2_first); });
      block.transform([&](int own) { return column_twist<double>(column(own), log2_done); });
      for (int point = 0; point < First::threads * First::points; ++point) {
        const Destination own = Route::sent(rank, point / First::points);
        const Destination step = Route::sent_step(point % First::points);
        shared.at(own.block + step.block).at(own.slot + step.slot) =
            block.threads[point / First::points].v[point % First::points];
      }
    }
    for (int rank = 0; rank < Route::blocks; ++rank) {
      const auto column = [&](int own) { return groups.column((base + rank) * Second::columns + own, log2_first); };
      BlockEmulator<Second> block;
      for (int thread = 0; thread < Second::threads; ++thread) {
        for (int i = 0; i < Second::points; ++i)
          block.threads[thread].v[i] = shared[rank].at(Route::received(thread, i));
      }
      block.transform([&](int own) { return column_twist<double>(column(own), log2_done + log2_first); });
      block.store(data, [&](int own) { return matrix_column(column(own), log2_done + log2_first, log2_second); });
    }
  }
}

long double error(const Data& input, const Data& output) {
  const std::int64_t length = std::ssize(input) / batch;
  ErrorInEpsilons<double> error;
  for (std::int64_t index = 0; index < std::ssize(input); index += 29) {
    error.add(output[index], direct_bin(&input[index - index % length], length, index % length));
  }
  return error.value();
}

using First16 = TurningTile<double, 16, 4, 4>;
using Later8 = ColumnTile<double, 8, 8, 4>;
using Later32 = ColumnTile<double, 32, 2, 4>;

TEST(Passes, TwoMakeTheDft) {
  const Data input = random_points<double>(batch << 9);
  Data data = first_pass<First16>(input, 9, 0);
  later_pass<Later32>(data, 4);
  EXPECT_LT(error(input, data), 2.5);
}

TEST(Passes, ThreeMakeTheDftWithTheLastTwoInPlace) {
  const Data input = random_points<double>(batch << 12);
  Data data = first_pass<First16>(input, 12, 3);
  later_pass<Later8>(data, 4);
  later_pass<Later32>(data, 7);
  EXPECT_LT(error(input, data), 2.5);
}

TEST(Passes, AGroupCanFinishBeforeTheNextStarts) {
  const Data input = random_points<double>(batch << 12);
  Data data = first_pass<First16>(input, 12, 3);
  const Groups groups{.log2_done = 4, .log2_bins = 2};
  for (std::int64_t group = 0; group < batch * 4; ++group) {
    later_pass<Later8>(data, 4, group * 128, 128, [&](std::int64_t column) { return groups.column(column, 5); });
    later_pass<Later32>(data, 7, group * 32, 32, [&](std::int64_t column) { return groups.column(column, 3); });
  }
  EXPECT_LT(error(input, data), 2.5);
}

TEST(Passes, AClusterDoesAWholeTransformInPlace) {
  const Data input = random_points<double>(batch << 11);
  Data data = input;
  cluster_pass<ColumnTile<double, 32, 8, 4>, ColumnTile<double, 64, 4, 4>, 1>(data, 0);
  EXPECT_LT(error(input, data), 2.5);
}

TEST(Passes, AClusterDoesALastPass) {
  const Data input = random_points<double>(batch << 12);
  Data data = first_pass<First16>(input, 12, 0);
  cluster_pass<ColumnTile<double, 8, 32, 8>, ColumnTile<double, 32, 8, 8>, 4>(data, 4);
  EXPECT_LT(error(input, data), 2.5);
}

TEST(Passes, WithoutTheTwistOfARowTheyMakeTheDftOfAnImage) {
  const Shape image(256, 16);
  const Data input = random_points<double>(image.points());
  Data data(input.size());
  for (std::int64_t first = 0; first < image.height(); first += 4) {
    BlockEmulator<RowTile<double, 16, 4, 4>> block;
    block.load(input, [&](int own) { return Strand{(first + own) * 16, 0}; });
    block.transform(no_twist);
    block.store(data, [&](int own) { return first_pass_row(first + own, 8, 4, 3); });
  }
  later_pass<Later8>(data, 4, 0, image.points() / 8, std::identity{}, -16);
  later_pass<Later32>(data, 7, 0, image.points() / 32, std::identity{}, -16);

  ErrorInEpsilons<double> error;
  for (std::int64_t bin = 0; bin < image.points(); bin += 97) {
    error.add(data[bin], direct_dft_at(image, image.position(bin), false, [&](const Position& at) {
                return Exact(input[image.index(at)].re, input[image.index(at)].im);
              }));
  }
  EXPECT_LT(error.value(), 2.5);
}

TEST(Passes, IndicesReachPastTwoToThe31) {
  const std::int64_t column = (std::int64_t{1000} << 17) + 5;
  EXPECT_EQ(matrix_column(column, 17, 10).first, (std::int64_t{1000} << 27) + 5);
  EXPECT_EQ(first_pass_row(column, 17, 10, 8).first, (std::int64_t{1000} << 27) + (5 << 18));
  EXPECT_EQ((Groups{0, 0}.column(std::int64_t{1} << 40, 8)), std::int64_t{1} << 40);
}

}  // namespace
}  // namespace cufft_bench
