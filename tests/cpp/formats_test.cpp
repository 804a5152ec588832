#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "core/errors.hpp"
#include "formats/pgm.hpp"
#include "formats/text_table.hpp"

namespace cufft_bench {
namespace {

using namespace std::string_literals;
using Values = std::vector<double>;

template <class Parse>
std::string complaint(const Parse& parse, std::string_view text) {
  try {
    parse(text, "f");
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(TextTable, ReadsTheSameHoweverItWasSaved) {
  for (const char* text :
       {"1.5 -2\n3 4e1\n", "1.5 -2\r\n3 4e1", "1.5 -2\r3 4e1\r", "\n  1.5   -2 \n\n+3 4E+1\n\n", "1.5\t-2\n3\t40\n",
        "1.5,-2\n3, 40\n,\n", "1.5;-2;\n3;40;\n", "1,5;-2\n3;40\n", "1,5\t-2\n3\t40\n", "1.5,\t-2\n3,\t40\n",
        "# made by hand\n1.5 -2 # first\n3 40\n", "re,im\n1.5,-2\n3,40\n", "Results of run 7\n\nre im\n1.5 -2\n3 40\n",
        "\"re\",\"im\"\n\"1.5\",\"-2\"\n\"3\",\"40\"\n"}) {
    const TextTable table = parse_text_table(text, "f");
    EXPECT_EQ(table.values, (Values{1.5, -2, 3, 40})) << text;
    EXPECT_EQ(table.columns, 2) << text;
  }
}

TEST(TextTable, NamesTheLineAndTheCause) {
  const auto refusal = [](std::string_view text) { return complaint(parse_text_table, text); };
  EXPECT_EQ(refusal("1 2\r\n\r\n3\r\n"), "f:3: it has 1 values, and line 1 has 2");
  EXPECT_EQ(refusal("NaN\n1\n"), "f:1: 'NaN' is not a finite number");
  EXPECT_EQ(refusal("1\n1e999\n"), "f:2: '1e999' is not a finite number");
  EXPECT_EQ(refusal("1.O\n2\n"), "f:1: '1.O' is not a number");
  EXPECT_EQ(refusal("l.0 2\n2 3\n"), "f:1: 'l.0' is not a number");
  EXPECT_EQ(refusal("1\ntotal\x1b\n"), "f:2: 'total?' is not a number");
  EXPECT_EQ(refusal("1\n#DIV/0!\n3\n"), "f:2: '#DIV/0!' is not a number");
  EXPECT_EQ(refusal("1.0,#N/A\n"), "f:1: '#N/A' is not a number");
  EXPECT_EQ(refusal("NA\n2\n"), "f:1: 'NA' is not a number");
  EXPECT_EQ(refusal("\u22121.5\n2\n"), "f:1: '???1.5' is not a number");
  EXPECT_EQ(refusal("1.0,,3\n"), "f:1: a cell is empty");
  EXPECT_EQ(refusal("value\n"), "f: it holds no numbers");
  EXPECT_EQ(refusal("1\0\n\0"s), "f: it is binary or UTF-16; save it as UTF-8 text");
}

TEST(TextTable, ALoneCommaBetweenDigitsIsAmbiguousUnlessSomethingTells) {
  EXPECT_TRUE(complaint(parse_text_table, "1,5\n-2,25\n").starts_with("f:1: the comma may be a decimal mark"));
  EXPECT_EQ(parse_text_table("re,im\n1,5\n", "f").values, (Values{1, 5}));
  EXPECT_EQ(parse_text_table("1,5\n2,-5\n", "f").values, (Values{1, 5, 2, -5}));
}

TEST(TextTable, RandomTablesSurviveEveryWayOfWritingThem) {
  std::mt19937 generator(5);
  const auto pick = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[generator() % choices.size()];
  };
  for (int trial = 0; trial < 500; ++trial) {
    const char* separator = pick({" ", "  ", "\t", ",", ", ", ";"});
    const char* ending = pick({"\n", "\r\n", "\n\n", " # note\n"});
    const std::size_t columns = 1 + generator() % 5;
    Values values(columns * (1 + generator() % 5));
    std::string text = pick({"", "signal\n", "# title\n"});
    for (std::size_t cell = 0; cell < values.size(); ++cell) {
      values[cell] = std::ldexp(std::normal_distribution<>()(generator), static_cast<int>(generator() % 80) - 40);
      text += fmt::format("{}{}", values[cell], (cell + 1) % columns == 0 ? ending : separator);
    }
    ASSERT_EQ(parse_text_table(text, "f").values, values) << text;
  }
}

TEST(Pgm, ReadsPlainAndRawWithComments) {
  const GreyImage expected{2, 3, 300, {0, 10, 32, 256, 299, 300}};
  const std::string raster = "\0\0\0\n\0 \1\0\1\x2b\1\x2c"s;
  for (const std::string& bytes :
       {"P2 3 2 300 0 10 32 256 299 300"s, "P2\r\n# c\r\n3 2\r\n300\r\n0 10 32\r\n256 299 300\r\n"s,
        "P5\n3#c\n 2\n300\n" + raster, "P5 3 2 300#c\n" + raster + "\n", "P5\r\n3 2\r\n300\r\n" + raster}) {
    EXPECT_EQ(parse_pgm(bytes, "f"), expected) << bytes;
  }
  EXPECT_EQ(parse_pgm("P5 2 1 255\r\n#", "f").pixels, (std::vector<std::uint16_t>{'\n', '#'}));
}

TEST(Pgm, NamesTheCause) {
  const auto refusal = [](std::string_view text) { return complaint(parse_pgm, text); };
  EXPECT_EQ(refusal("P6 1 1 255 rgb"), "f:1: it is a colour image (PPM); ppmtopgm makes a grey one");
  EXPECT_EQ(refusal(""), "f:1: it is not a PGM image, which starts with P2 or P5");
  EXPECT_EQ(refusal("P5 10000 10000 255 abc"),
            "f: it is truncated: the header claims 100000000 pixels, and it holds 3");
  EXPECT_EQ(refusal("P2\n2 2\n9\n1 2\n3"), "f:5: it is truncated: a pixel is missing");
  EXPECT_EQ(refusal("P5\n100000 100000\n255\n"), "f:2: 100000x100000 is past the limit of 268435456 pixels");
  EXPECT_EQ(refusal("P5 1 1 65536 ab"), "f:1: the maxval must be a whole number from 1 to 65535");
  EXPECT_EQ(refusal("P2 1 1 9\n10"), "f:2: a pixel must be a whole number from 0 to 9");
  EXPECT_EQ(refusal("P5 1 1 9 a"), "f: a pixel of row 1 is 97, above the maxval of 9");
  EXPECT_EQ(refusal("P2 1 1 9 1 2"), "f: more follows the pixels that its header counts; give one image to a file");
}

TEST(Pgm, RandomImagesSurviveWritingAndNoShorterFileIsTakenForOne) {
  std::mt19937 generator(6);
  for (int trial = 0; trial < 300; ++trial) {
    GreyImage image{static_cast<int>(1 + generator() % 5),
                    static_cast<int>(1 + generator() % 5),
                    static_cast<int>(1 + generator() % (trial % 2 == 0 ? 257 : 65535)),
                    {}};
    while (std::ssize(image.pixels) < image.height * image.width)
      image.pixels.push_back(generator() % (image.maxval + 1));
    const std::string bytes = format_pgm(image);
    ASSERT_EQ(parse_pgm(bytes, "f"), image);
    ASSERT_THROW(parse_pgm(bytes.substr(0, generator() % bytes.size()), "f"), UsageError);
  }
}

}  // namespace
}  // namespace cufft_bench
