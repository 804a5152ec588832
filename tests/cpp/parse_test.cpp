#include "core/parse.hpp"

#include <gtest/gtest.h>

#include <random>

#include "core/errors.hpp"
#include "core/sizes.hpp"
#include "core/sweep.hpp"

namespace cufft_bench {
namespace {

using Counts = std::vector<std::int64_t>;

TEST(Parse, CountsAsPeopleTypeThem) {
  EXPECT_EQ(parse_counts("512,2048,2^20"), (Counts{512, 2048, 1048576}));
  EXPECT_EQ(parse_counts(" 2048, 4096 ,"), (Counts{2048, 4096}));
  EXPECT_EQ(parse_counts("3^4, 10 ^ 3"), (Counts{81, 1000}));
  EXPECT_EQ(parse_counts("8,4,8,2..8"), (Counts{8, 4, 2}));
}

TEST(Parse, ARangeIsItsPowersOfTwoWithBothEnds) {
  EXPECT_EQ(parse_counts("256..1024"), (Counts{256, 512, 1024}));
  EXPECT_EQ(parse_counts("2^8 .. 2^9"), (Counts{256, 512}));
  EXPECT_EQ(parse_counts("100..600"), (Counts{128, 256, 512}));
  EXPECT_EQ(parse_counts("1..9223372036854775807").size(), 63U);
}

TEST(Parse, RefusesWhatIsNoCount) {
  for (const char* text : {"", ",", "0", "-4", "abc", "1.5", "1e3", "2^", "^2", "2^-1", "2^63", "9223372036854775808",
                           "8..4", "5..7", "4..", "..4", "1..2..4", "1,024", "2 4"}) {
    EXPECT_THROW(parse_counts(text), UsageError) << text;
  }
}

TEST(Parse, ShapesAsPeopleTypeThem) {
  using Shapes = std::vector<Shape>;
  EXPECT_EQ(parse_sizes("64x32, 2^6 X 2^5, 64×32, 64*32, 7, 2x3x4"), (Shapes{{64, 32}, 7, {2, 3, 4}}));
  EXPECT_EQ(parse_sizes("3x4..12x16"), (Shapes{{3, 4}, {6, 8}, {12, 16}}));
  for (const char* text : {"64x", "x64", "0x8", "8xx8", "2x2x2x2", "8x-1", "2^40x2^40", "4x4..8x16", "8x8..4x4",
                           "4..8x8", "1x1..2^31x2^31x1"}) {
    EXPECT_THROW(parse_sizes(text), UsageError) << text;
  }
}

TEST(Parse, LayoutsGoBothWays) {
  for (const char* text : {"contiguous", "interleaved", "pitched", "stride4_dist8192"})
    EXPECT_EQ(to_string(parse_layout(text)), text);
  for (const char* text : {"strided", "stride4", "stride_dist", "stride0_dist8", "stride4_dist-1"}) {
    EXPECT_THROW(parse_layout(text), UsageError) << text;
  }
}

TEST(Parse, BytesInAnyLetterCase) {
  EXPECT_EQ(parse_bytes("1GiB"), 1 << 30);
  EXPECT_EQ(parse_bytes("1gib"), 1 << 30);
  EXPECT_EQ(parse_bytes("1G"), 1 << 30);
  EXPECT_EQ(parse_bytes("2^30"), 1 << 30);
  EXPECT_EQ(parse_bytes(" 1.5 MiB "), 3 << 19);
  EXPECT_EQ(parse_bytes("500MB"), 500'000'000);
  EXPECT_EQ(parse_bytes("4096"), 4096);
  for (const char* text : {"", "0", "-1GiB", "GiB", "nan", "inf", "1XB", "1,5GiB", "1e30", "9999999TiB"}) {
    EXPECT_THROW(parse_bytes(text), UsageError) << text;
  }
}

TEST(Parse, WordsInAnyLetterCase) {
  EXPECT_EQ(parse_words<Precision>("F64, f32,f64"), (std::vector{Precision::f64, Precision::f32}));
  EXPECT_THROW(parse_words<Precision>("f8"), UsageError);
}

TEST(Parse, AnyTextGivesPositiveValuesOrAUsageError) {
  std::mt19937 generator(7);
  constexpr std::string_view alphabet = "0112399^^..,, -kGiB";
  int accepted = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string text(generator() % 8, ' ');
    for (char& letter : text) letter = alphabet[generator() % alphabet.size()];
    try {
      for (const auto value : trial % 2 == 0 ? parse_counts(text) : Counts{parse_bytes(text)})
        ASSERT_GT(value, 0) << text;
      ++accepted;
    } catch (const UsageError& error) {
      ASSERT_STRNE(error.what(), "");
    }
  }
  EXPECT_GT(accepted, 1000);
}

}  // namespace
}  // namespace cufft_bench
