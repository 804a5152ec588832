#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <array>
#include <complex>
#include <random>

#include "core/errors.hpp"
#include "formats/pgm.hpp"
#include "formats/signal.hpp"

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

TEST(Grid, ReadsTheSameHoweverItWasSaved) {
  for (const char* text :
       {"1.5 -2\n3 4e1\n", "1.5 -2\r\n3 4e1", "1.5 -2\r3 4e1\r", "\n  1.5   -2 \n\n+3 4E+1\n\n", "1.5\t-2\n3\t40\n",
        "1.5,-2\n3, 40\n,\n", "1.5;-2;\n3;40;\n", "1,5;-2\n3;40\n", "1,5\t-2\n3\t40\n", "1.5,\t-2\n3,\t40\n",
        "# made by hand\n1.5 -2 # first\n3 40\n", "re,im\n1.5,-2\n3,40\n", "Results of run 7\n\nre im\n1.5 -2\n3 40\n",
        "\"re\",\"im\"\n\"1.5\",\"-2\"\n\"3\",\"40\"\n"}) {
    const Numbers table = parse_grid(text, "f");
    EXPECT_EQ(table.values, (Values{1.5, -2, 3, 40})) << text;
    EXPECT_EQ(table.columns, 2) << text;
  }
}

TEST(Grid, NamesTheLineAndTheCause) {
  const auto refusal = [](std::string_view text) { return complaint(parse_grid, text); };
  EXPECT_EQ(refusal("1 2\r\n\r\n3\r\n"), "f:3: it has 1 values, and line 1 has 2");
  EXPECT_EQ(refusal("NaN\n1\n"), "f:1: 'NaN' is not a finite number");
  EXPECT_EQ(refusal("1\n1e999\n"), "f:2: '1e999' is not a finite number");
  EXPECT_EQ(refusal("1.O\n2\n"), "f:1: '1.O' is not a number");
  EXPECT_EQ(refusal("l.0 2\n2 3\n"), "f:1: 'l.0' is not a number");
  EXPECT_EQ(refusal("1\ntotal\x1b\n"), "f:2: 'total\\x1b' is not a number");
  EXPECT_EQ(refusal("1\n#DIV/0!\n3\n"), "f:2: '#DIV/0!' is not a number");
  EXPECT_EQ(refusal("1.0,#N/A\n"), "f:1: '#N/A' is not a number");
  EXPECT_EQ(refusal("NA\n2\n"), "f:1: 'NA' is not a number");
  EXPECT_EQ(refusal("\u22121.5\n2\n"),
            "f:1: '\u22121.5' is not a number: it has a Unicode minus or dash; write a plain -");
  EXPECT_EQ(refusal("1.0,,3\n"), "f:1: a cell is empty");
  EXPECT_EQ(refusal("value\n"), "f: it holds no numbers");
  EXPECT_EQ(refusal("1\0\n\0"s), "f: it is binary or UTF-16; save it as UTF-8 text, WAV or .npy");
}

TEST(Grid, RandomTablesSurviveEveryWayOfWritingThem) {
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
    ASSERT_EQ(parse_grid(text, "f").values, values) << text;
  }
}

TEST(Grid, RefusesAnIndexAndWarnsOfWhatMayBeOne) {
  for (const char* text : {",0,1\n0,5,5\n1,5,5\n2,5,5\n", ",a,b\n7,5,5\n8,5,5\n", "row,a,b\n0,5,5\n1,5,5\n2,5,5\n",
                           "\"a\" \"b\"\n\"1\" 5 5\n\"2\" 5 5\n\"3\" 5 5\n"}) {
    EXPECT_NE(complaint(parse_grid, text).find("index=False"), std::string::npos) << text;
  }
  EXPECT_EQ(parse_grid("0,1,2\n5,5,5\n", "f").warnings.size(), 1);
  EXPECT_EQ(parse_grid("0,5,5\n1,5,5\n2,5,5\n", "f").warnings.size(), 1);
  EXPECT_EQ(parse_grid("a,b,c\n0,0,0\n0,1,0\n0,0,0\n", "f").warnings.size(), 0);
  EXPECT_EQ(complaint(parse_grid, "1 2i 3\n"), "f:1: '2i' is not a real number");
}

using Samples = std::vector<std::complex<double>>;

struct Signal : Numbers {
  Samples samples;
};

Signal signal_of(std::string_view text, std::string_view column = "") {
  Signal signal{parse_signal(text, "f", {.value = column}), {}};
  for (std::int64_t row = 0; row < signal.rows; ++row)
    signal.samples.emplace_back(signal.values.at(2 * row), signal.values.at(2 * row + 1));
  return signal;
}

std::string signal_refusal(std::string_view text, std::string_view column = "") {
  return complaint([&](std::string_view all, std::string_view) { signal_of(all, column); }, text);
}

TEST(Signal, ReadsEverySpellingOfComplexNumbers) {
  for (const char* text :
       {"1 2\n3 -4\n", "Test signal\n1,2\n3,-4\n", "# my signal\n1 2\n3 -4\n", "I,Q\n1,2\n3,-4\n",
        "# imag real\n2 1\n-4 3\n", "Re(z);Im(z)\nV;V\n1;2\n3;-4\n", "1+2i\n3-4i\n", " (1e+00+2e+00j)\n (3+-4j)\n",
        "   1.0 + 2.0i\n   3.0 - 4.0i\n", "# name: z\n (1,2)\n (3,-4)\n", "1.00 2.00j\n3.00 -4.00j\n", "1+2i,3-4i\n",
        "1 + 2i   3 - 4i\n", "[(1+2j), (3-4j)]\n"}) {
    EXPECT_EQ(signal_of(text).samples, (Samples{{1, 2}, {3, -4}})) << text;
    EXPECT_TRUE(signal_of(text).is_complex) << text;
  }
  EXPECT_EQ(signal_of("Title\n\"\"\nz\n1\n2j\n").samples, (Samples{1, {0, 2}}));
  EXPECT_EQ(signal_of("t,b,a\n0,2,1\n", "A,b").samples, (Samples{{1, 2}}));
}

TEST(Signal, ReadsOneRowOrOneColumnOfRealSamples) {
  for (const char* text : {"0.25,0.5,0.25\n", "Taps\n0,25;0,5;0,25", "[0.25 0.5 0.25]",
                           "Run 7\n\"0,25\"\n\"0,5\"\n.25\n", "#TODO check\n0.25 #first\n0.5\n#sic\n0.25\n\n"}) {
    const Signal signal = signal_of(text);
    EXPECT_EQ(signal.samples, (Samples{0.25, 0.5, 0.25})) << text;
    EXPECT_FALSE(signal.is_complex || !signal.warnings.empty()) << text;
  }
}

TEST(Signal, SeveralColumnsTakeAChoiceWhateverStandsAroundThem) {
  const std::string rows = "0.0,1\n0.1,2\n0.2,3\n";
  const std::vector<std::pair<std::string, const char*>> files{
      {"time,voltage\n" + rows, "Voltage"},
      {"# time,voltage\n" + rows, "voltage"},
      {"# time voltage\n0 1\n1 2\n2 3\n", "voltage"},
      {"Time (s) Level (V)\n0 1\n1 2\n2 3\n", "2"},
      {"# Zeit Spannung\n0 1\n1 2\n2 3\n", "spannung"},
      {"Zeit (s) Spannung (V)\n0.00000 1\n0.00002 2\n0.00005 3\n", "2"},
      {"#Some scope\n#Rate: 10Hz\n\n" + rows, "2"},
      {"take.wav 2 channels\nRate: 8000 Hz\n\n0.5,1\n0.1,2\n0.9,3\n", "2"},
      {"Sample #,Level #1\n" + rows, "level #1"},
      {"2024-01-05,10:11:12\nTime,CH1\n" + rows, "CH1"},
      {"100 MHz probe\nTime,CH1\n" + rows, "2"},
      {"t\tV(a,b)\n0\t1\n1\t2\n2\t3\n", "V(a,b)"},
      {"t\tv\tComment\n0\t1\n1\t2\tgain up\n2\t3\n", "v"},
      {"Freq,S11\nBEGIN\n" + rows + "END\n", "2"},
      {"magnitude,phase\n" + rows, "2"},
      {",value\n0,1\n1,2\n2,3\n", "value"},
      {",0\n0,1\n1,2\n2,3\n", "2"},
      {"x-axis,1\nsecond,Volt\n" + rows, "2"},
      {"Model,A\nLength,3\nScale,1,2\n#1,1 May,0\n\nTIME,CH1\n(s),(V)\n\n" + rows, "ch1"},
      {"2025-01-01\n10x probe,on\nt,v\n" + rows, "2"},
      {"X,CH1,Start,Increment,\nSequence,Volt,-1e-3,1e-6\n0,1,\n1,2,\n2,3,\n", "CH1"},
      {"Length,3,Points,0.0,1,\nSource,CH1,,0.1,2,\n,,,0.2,3,\n", "5"},
      {"Length,3,,Second,Volt\nUnit,V,,0.0,1\n,,,0.1,2\nProbe,10,,0.2,3\n", "volt"},
      {"\"Size\",15\n\"Unit\",\"V\"\n,1\n,2\n,3\n", "2"},
      {"t;a;b\n0,0;1,0;#N/A\n0,1;2,0;\n0,2;3,0;9\n", "a"},
      {"day,level\nMon,1\nTue,2\nWed,3\n", "level"},
      {"when\tlevel\n2025-01-01 10:00\t1\n2025-01-01 11:00\t2\n2025-01-01 12:00\t3\n", "2"}};
  for (const auto& [text, column] : files) {
    if (!text.starts_with("2025")) {
      EXPECT_NE(signal_refusal(text).find("--column=NAME"), std::string::npos) << text;
    }
    EXPECT_EQ(signal_of(text, column).samples, (Samples{1, 2, 3})) << text;
  }
}

TEST(Signal, ALostSampleIsRefusedWhereverItStands) {
  for (const char* lost : {"\"\"", "#NV", "#WERT!", "#n/a", "#\u0417\u041d\u0410\u0427!", "Err:502", "Fehler:511",
                           "NaN", "<NA>", "-", "1.#INF", "-\u221e"}) {
    for (int place = 0; place < 3; ++place) {
      std::string one_column = "v\n";
      std::string two_columns = "t,v\n";
      for (int row = 0; row < 3; ++row) {
        one_column += fmt::format("{}\n", row == place ? lost : "1");
        two_columns += fmt::format("{},{}\n", row, row == place ? lost : "1");
      }
      const std::string line = fmt::format("f:{}: ", place + 2);
      EXPECT_TRUE(signal_refusal(one_column).starts_with(line)) << one_column;
      EXPECT_TRUE(signal_refusal(two_columns, "v").starts_with(line)) << two_columns;
    }
  }
}

TEST(Signal, WhatMayBeALostSampleIsWarnedOf) {
  for (const auto& [text, column] : std::vector<std::pair<const char*, const char*>>{
           {"1\n\n2\n", ""}, {"1\n####\n2\n", ""}, {"v\noops\n1\n2\n", ""}, {"O.0,7\n0.1,1\n0.2,2\n", "2"}}) {
    const Signal signal = signal_of(text, column);
    EXPECT_EQ(signal.samples, (Samples{1, 2})) << text;
    EXPECT_EQ(signal.warnings.size(), 1) << text;
  }
}

TEST(Signal, SaysWhatItAssumedAndNothingOfAnIntactExport) {
  const auto warnings = [](std::string_view text, std::string_view column = "") {
    return fmt::format("{}", fmt::join(signal_of(text, column).warnings, "\n"));
  };
  EXPECT_TRUE(warnings("# ch1 ch2\n5 1\n2 2\n4 3\n").starts_with("f:2: took the columns for real and imaginary"));
  EXPECT_TRUE(warnings("0,1\n0.5,2.0\n", "2").starts_with("f:1: took the row for data"));
  EXPECT_EQ(warnings("t,v\n0,1.5\nEND\n", "v"), "f:3: took 'END' for a footer, not a sample");
  EXPECT_EQ(warnings("x-axis,1,2\ns,V,V\n0.5,7,8\n", "2"),
            "f:1: --column=2 counts from the left; for the heading '2', give --column=3");
  EXPECT_EQ(warnings("Label,,\nWaveform Data,\n0.5,7,\n", "2"), "");
  EXPECT_EQ(warnings("Label,,\nWaveform Data,\n7,\n8,\n"), "");
  EXPECT_EQ(warnings("0 1\n1 2\n2 3\n"), "");
}

TEST(Signal, NamesWhatIsAmbiguous) {
  const auto expect_refusal = [](std::string_view text, std::string_view column, std::string_view start) {
    EXPECT_EQ(signal_refusal(text, column).substr(0, start.size()), start) << text;
  };
  expect_refusal("Spannung (V)\n1,5\n2,5\n", "", "f:2: '1,5' may be one number or two");
  expect_refusal("re,im\nabout 1,2.5\n3,4\n", "", "f:2: 'about 1' is not a number");
  expect_refusal("t,v\n0.0,\n0.1,\n", "", "f:2: the columns are 1 't', 2 'v'; choose");
  expect_refusal("1,5\n2\n", "1", "f:2: it has 1 values");
  expect_refusal("0 1,5\n1 2,5\n", "2", "f:1: both commas and blanks");
  expect_refusal("999\n\"1,234\"\n", "", "f:2: '1,234' may be a fraction or a count of thousands");
  expect_refusal("2,5;1.234\n", "", "f:1: '1.234' may be a fraction");
  expect_refusal("t,v\n0,1.5\nTotal,1.5\n", "v", "f:3: it starts with 'Total'");
  expect_refusal("t,v\n0,1.5\n1,1,234.5\n", "v", "f:3: it has 3 values");
  expect_refusal("s,V,V\n0,1,2\n", "v", "f:2: 'v' heads several");
  expect_refusal("a b\n1 5 6\n", "b", "f:2: 'b' is in a line that does not match");
  expect_refusal("t,v\n0,1\n", "3", "f:2: '3' is not a column; the columns are 1 't', 2 'v'");
  expect_refusal("X,CH1,Start\nSequence,Volt,-1e-3\n0,1,\n", "", "f:3: the columns are 1 'Sequence', 2 'Volt'");
  expect_refusal("# base, limit, increment\n1 10 1\n", "", "f:2: the columns are 1 '1'");
  expect_refusal("t,v\n0,1.5\noops\n2,3.5\n", "v", "f:3: ");
  expect_refusal("t,v\nca. 0.0,1.5\n0.1,2.5\n", "v", "f:2: it starts with a word, and later rows with a number");
  expect_refusal("1\n", "0", "--column: '0' is not a heading or a number from 1");
}

using Files = std::vector<std::pair<const char*, const char*>>;

TEST(Signal, EveryRowGivesItsSampleWhateverItsLabelOrRemark) {
  for (const auto& [text, column] :
       Files{{"state,v\nwarmup,1\nwarmup,2\nNone,3\n", "v"},
             {"state,v\nwarmup,1\nwarmup,2\n7,3\n", "2"},
             {"idle,1\nidle,2\n2025-01-01,3\n", "2"},
             {"id,v\na,1\nb,2\n3,3\n", "v"},
             {"Rate,9\nid,v\n(name),(V)\na,1\nNaN,2\n,3\n", "v"},
             {"label,v\nv,1\nlabel,2\nc,3\n", "v"},
             {"id,v\n1,1\n#2,2\n3,3\n", "v"},
             {"#1;1\n#2;2\n3;3\n", "2"},
             {"colour,v\n#ff0000,1\n#00FF00,2\n#blue,3\n", "v"},
             {"t,id,v\n0,#1,1\n1,\"part # 2\",2\n2,#3,3\n", "v"},
             {"t,v\n0,1\n# 1,9\n#1.5,9\n2,2\n3,3\n", "v"},
             {"t,v,note\n0,1,\"two\nlines\"\n1,2,x\n2,3,y\n", "v"},
             {"note;\"v\";t\r\n\"a\r\n\r\n\"\"b\"\";7\";1;0\r\nx;2;1\r\n\"8;9\n\";3;2\r\n", "v"},
             {"\"time\n(s)\",v\n0,1\n1,2\n2,3\n", "v"},
             {"t,v,note\n0,1,5\" pipe\n1,2,6\" pipe :(\n2,3,a;b\n", "v"},
             {"t,note,v\n0,\"a (b, c\",1\n1,(d,2\n2,e),3\n", "v"},
             {"Type;FSV;\nSpan;9;\nUnit;dBm;\nValues;3;\n0;1;\n1;2;\n2;3;\n", "2"},
             {"l,v\na;b,1\nc\td,2\n1 Jan 2025 x,3\n", "v"},
             {"day,v\n1 Jan 2025,1\n2 Jan 2025,2\n3 Jan 2025,3\n", "2"},
             {"Report, final\nday,v\nunit,V\nMon,1\nTue,2\nWed,3\n", "2"},
             {"v,t\n,s\n1,0\n2,1\n3,2\n", "v"},
             {"t,v\n,1\n0.1,2\n0.2,3\n", "v"},
             {"Run 7\nMon,1\nTue,2\nWed,3\n", "2"},
             {"Model,A\nLength,3\n\n0,1\n1,2\n2,3\n", "2"},
             {"time,400,500\n0,1,9\n1,2,9\n2,3,9\n", "2"},
             {"0.001;1.000\n0.002;2.000\n0.003;3.000\n", "2"},
             {"radix = 10;\ncoefdata =\n1,\n2,\n3;\n", ""}}) {
    ASSERT_EQ(signal_refusal(text, column), "accepted") << text;
    EXPECT_EQ(signal_of(text, column).samples, (Samples{1, 2, 3})) << text;
  }
}

TEST(Signal, ARowWithoutASureSampleIsRefusedAtItsLine) {
  for (const auto& [text, column, start] : std::vector<std::array<const char*, 3>>{
           {"time,ch1,ch2\n0.0,1,10\n0.1,20\n0.2,3,30\n", "ch1", "f:3: it has 2 values"},
           {"t,a,b\n0,10\n1,2,20\n", "2", "f:3: it has 3 values"},
           {"t,a,b,note\n0,1,10,x\n1,20,y\n", "a", "f:3: it has 3 values"},
           {"label,v\nstart,\nrun,2\nend,3\n", "v", "f:2: a cell is empty"},
           {"v,label\n,start\n2,run\n", "v", "f:2: a cell is empty"},
           {"v,label\n,start\n2,run\n", "1", "f:2: a cell is empty"},
           {"a,b\nOVER,1\n2,3\n", "a", "f:2: 'OVER' is not"},
           {"run,\nrun,1\nrun,2\n3,3\n", "2", "f:1: a cell is empty"},
           {"state, v\nidle, OVER\nidle, 1\n", "2", "f:2: 'OVER' is not"},
           {"t,v\n0,OVER\nend,1\nend,2\n", "v", "f:2: 'OVER' is not"},
           {"\"t\",\"v\"\n\"0\"\n\"1\",\"2\"\n", "v", "f:2: a cell is empty"},
           {"id,v\n1,2\n#2,\n", "v", "f:3: a cell is empty"},
           {"l,v\na,about 1\nb,2\n", "2", "f:2: 'about 1' is not"},
           {"l,v\na,1\nTotal,1\n", "2", "f:3: it starts with 'Total'"},
           {"label,v\nstart,NA\nrun,2\n", "2", "f:2: 'NA' is not"},
           {"label,v\nstart\nrun,2\n", "v", "f:2: a cell is empty"},
           {"label,v\nstart,OVER\nrun,2\n", "v", "f:2: 'OVER' is not"},
           {"label,v\nstart,1\nend\n", "v", "f:3: a cell is empty"},
           {"t,v\n0,oops\n1,2\n", "2", "f:2: 'oops' is not"},
           {"t,v,note\n0,1,\"a\nb\"\n1,,c\n", "v", "f:4: a cell is empty"},
           {"id,v\na,1\n2,2\n3,3\n", "2", "f:2: it starts with a word"},
           {"a,1\nb,2\n3,3\n", "2", "f:2: it starts with a word"},
           {"Radix = 10;\nCoefData = 1,\n2,\n3;\n", "", "f:2: the heading ends in a sample"},
           {"0,1.5\n1,2.5\n2,3.5\n3,4.5\n", "", "f:1: the first column rises evenly"},
           {"0.00000 5\n0.00002 6\n0.00005 7\n0.00007 8\n", "", "f:1: the first column rises evenly"},
           {"1,5\n-2,25\n", "", "f:1: '1,5' may be one number or two"},
           {"1,234.50\n2,034.25\n", "", "f:1: '1,234.50' may be one number or two"},
           {"999,50\n-2.034,25\n", "", "f:1: '999,50' may be one number or two"},
           {"1 234.50\n2 034.25\n", "", "f:1: '1 234.50' may be one number or two"},
           {"Zeit;Wert\n1;950\n2;1.234\n", "wert", "f:3: '1.234' may be a fraction"},
           {"t;v\n1;950\n2;1,234\n", "v", "f:3: '1,234' may be a fraction"},
           {"0,5\t1.234\n", "2", "f:1: '1.234' may be a fraction"},
           {"950\n1.234\n", "", "f:2: '1.234' may be a fraction"},
           {"v\ti\nStep Information: R=1\n0\t0\nStep Information: R=2\n0\t1\n", "2", "f:4: a heading comes again"},
           {"l,v\na,1\nl,v\nb,2\n", "v", "f:3: a heading comes again"}}) {
    EXPECT_EQ(signal_refusal(text, column).substr(0, std::string_view(start).size()), start) << text;
  }
}

TEST(Signal, TwoBareColumnsAreComplexUnlessTheFirstIsAnAxis) {
  for (const char* text : {"1 5\n2 6\n3 7\n", "1 5\n2 6\n4 7\n8 8\n", "1 5\n1 6\n1 7\n1 8\n", "1,5\n2,-5\n",
                           "100 200\n300 400\n", "re,im\n0,1\n1,2\n2,3\n3,4\n"})
    EXPECT_TRUE(signal_of(text).is_complex) << text;
}

TEST(Signal, ARandomTableGivesEveryRowAndNoneOfThemMayBeEmptiedOrCutShort) {
  std::mt19937 generator(7);
  const auto pick = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[generator() % choices.size()];
  };
  for (int trial = 0; trial < 500; ++trial) {
    const char* separator = pick({",", ";", "\t", "|"});
    const char* ending = pick({"\n", "\r\n", "\r\r\n"});
    const bool is_labelled = generator() % 2 == 0;
    const auto line = [&](std::initializer_list<std::string_view> cells) {
      return fmt::format("{}{}", fmt::join(cells, separator), ending);
    };
    std::vector<std::string> lines{pick({"", "Run 7\n", "# made by hand\n\n"}) + line({"id", "v", "w", "note"})};
    Samples samples;
    for (std::size_t row = 0, rows = 2 + generator() % 5; row < rows; ++row) {
      samples.emplace_back(static_cast<int>(generator() % 99) - 49.5);
      lines.push_back(line(
          {is_labelled ? pick({"idle", "None", "\"a, b\"", "", "-"}) : pick({"7", "#2", "0.5", "2025-01-01 10:00"}),
           fmt::format("{}", samples.back().real()), "8", pick({"x", "", "\"two\nlines\"", "\"a;b|c\""})}));
    }
    const char* column = pick({"V", "2"});
    const auto text = [&] { return fmt::format("{}", fmt::join(lines, "")); };
    ASSERT_EQ(signal_refusal(text(), column), "accepted") << text();
    ASSERT_EQ(signal_of(text(), column).samples, samples) << text();
    const char* label = is_labelled ? "idle" : "7";
    lines[1 + generator() % samples.size()] =
        generator() % 2 == 0 ? line({label, "", "8", "x"}) : line({label, "8", "x"});
    ASSERT_NE(signal_refusal(text(), column), "accepted") << text();
  }
}

TEST(Signal, APreambleMayHaveAThousandLines) {
  std::string preamble;
  for (int line = 0; line < 1000; ++line) preamble += "Setting,on\n";
  EXPECT_EQ(signal_of(preamble + "0.5,7\n", "2").samples, Samples{7});
  EXPECT_EQ(signal_refusal(preamble + "More,on\n0.5,7\n", "2"),
            "f:1001: no data within the limit of 1000 lines above it");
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
