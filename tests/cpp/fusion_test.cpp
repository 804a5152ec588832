// Fusions, run on the CPU by the kernels' own code, and what the C interface refuses of them.
#include <complex>
#include <map>

#include "library_fixture.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/planner/cards.hpp"
#include "onetrip/planner/stage_work.hpp"
#include "route_emulator.hpp"

namespace onetrip {
namespace {

TEST(Fusions, DrawnRoutesAgreeWithFftw) {
  std::map<std::string, int> seen;
  const char* count = std::getenv("ONETRIP_DRAWN_FUSIONS");
  for (unsigned seed = 0; seed < (count != nullptr ? std::stoul(count) : 700); ++seed) {
    DrawnTransform drawn = DrawnTransform::fusion(seed, 4000);
    const Chain chain = drawn.draw_chain(toy_card(seed));
    ASSERT_LT(emulated_error(drawn, chain), drawn.tolerance())
        << seed << ": " << drawn.name() << " along " << describe(chain);
    const Link& link = chain.shares[0].launches[0];
    seen["a rough length with a way back"] += link.transform.course != drawn.job.transform.course;
    if (link.transform.course == Course::pointwise) continue;
    const Launch& launch = route_in(chain).shares[0].launches[0];
    seen["a real route for complex work"] += link.transform.whole_spectrum;
    seen["rounds"] += launch.sums && launch.blocks < launch.passes[0].tiling.tiles;
    if (!link.transform.convolves() || link.transform.rank() == 1) continue;
    const std::string kind = link.transform.real() ? "real, " : "complex, ";
    seen[kind + "in one pass"] += describe(chain).find(' ') == std::string::npos;
    seen[kind + "in joined passes"] += launch.passes.size() > 1;
    seen[kind + "in a cluster"] += launch.cluster_blocks > 1;
  }
  for (const auto& [feature, times] : seen) EXPECT_GT(times, 0) << feature;
}

using Number = std::complex<double>;

// Rows of 64 points. Array 0 is real, 1 and 2 are complex.
struct Listed {
  std::vector<onetrip_operation> operations;
  std::vector<onetrip_array> arrays{{ONETRIP_FLOAT32, 0, {0, {1}, {64}}, 0, {}},
                                    {ONETRIP_FLOAT32, 1, {0, {1}, {64}}, 0, {}},
                                    {ONETRIP_FLOAT32, 1, {0, {1}, {64}}, 0, {}}};
  onetrip_transform transform{ONETRIP_C2C, ONETRIP_F32, ONETRIP_GENERAL, 1, {{64, 0, 0}}, 1, {{3, 0, 0}}};

  template <class Use>
  [[nodiscard]] auto described(const Use& use) const {
    const onetrip_fusion fusion{operations.data(), static_cast<int>(operations.size()), arrays.data(),
                                static_cast<int>(arrays.size())};
    onetrip_description description = describing(transform);
    description.fusion = &fusion;
    return use(description);
  }
  [[nodiscard]] Job job() const { return described(validated); }
  [[nodiscard]] onetrip_status status() const {
    return described([](const onetrip_description& own) { return onetrip_precompile_described(&own, 1, "h100"); });
  }
};

constexpr onetrip_operation load(int array) { return {ONETRIP_LOAD, {}, array, 0}; }
constexpr onetrip_operation store(int value, onetrip_opcode code = ONETRIP_STORE) { return {code, {value}, 2, 0}; }
constexpr onetrip_operation of(onetrip_opcode code, int a, int b = 0, int c = 0) { return {code, {a, b, c}, 0, 0}; }

TEST(Fusions, ABadListIsRefusedWithItsCause) {
  const auto refuses = [](std::vector<onetrip_operation> list, const std::string& cause) {
    return is_refused(Listed{std::move(list)}.status(), cause);
  };
  EXPECT_EQ((Listed{{load(0), of(ONETRIP_TRANSFORM, 0), store(1)}}.status()), ONETRIP_SUCCESS);
  EXPECT_TRUE(refuses({load(3), store(0)}, "array 3 of 3"));
  EXPECT_TRUE(refuses({load(0), store(1)}, "not an earlier one"));
  EXPECT_TRUE(refuses({load(0), of(ONETRIP_TRANSFORM, 0), store(0)}, "since the last transform"));
  EXPECT_TRUE(refuses({load(1), of(ONETRIP_TANH, 0), store(1)}, "takes a real operand"));
  EXPECT_TRUE(refuses({load(0), load(1), of(ONETRIP_LESS, 0, 1), store(2)}, "operation 1 is complex"));
  EXPECT_TRUE(refuses({load(1), {ONETRIP_STORE, {0}, 0, 0}}, "complex value in a real array"));
  EXPECT_TRUE(refuses({load(0), store(0), of(ONETRIP_TRANSFORM, 0)}, "before the first transform"));
  EXPECT_TRUE(refuses({load(0), of(ONETRIP_TRANSFORM, 0)}, "stores nothing"));
  EXPECT_TRUE(refuses({load(2), store(0)}, "has another use"));
  EXPECT_TRUE(
      refuses({load(0), of(ONETRIP_TRANSFORM, 0), of(ONETRIP_TRANSFORM, 1), of(ONETRIP_TRANSFORM, 2)}, "at most two"));

  const auto changed = [](const auto& change) {
    Listed listed{{load(1), of(ONETRIP_TRANSFORM, 0), store(1)}};
    change(listed);
    return listed.status();
  };
  EXPECT_TRUE(is_refused(changed([](Listed& own) { own.transform.kind = ONETRIP_R2C; }), "transform of real points"));
  EXPECT_TRUE(
      is_refused(changed([](Listed& own) { own.arrays[2].offset.batch_steps[0] = 0; }), "array 2 overlaps itself"));
  EXPECT_TRUE(is_refused(changed([](Listed& own) { own.arrays[1].offset.steps[0] = INT64_MIN; }), "2^48"));
  EXPECT_TRUE(
      is_refused(changed([](Listed& own) { std::memset(&own.operations[0].code, 7, sizeof(int)); }), "unknown code"));
  EXPECT_TRUE(is_refused(changed([](Listed& own) { own.operations.resize(49, load(0)); }), "49 operations",
                         ONETRIP_UNSUPPORTED));
  EXPECT_TRUE(
      is_refused(changed([](Listed& own) { own.operations.resize(30, load(0)); }), "20 loads", ONETRIP_UNSUPPORTED));
  const auto too_short = [](Listed& own) {
    own.arrays[1] = {ONETRIP_FLOAT32, 1, {}, 1, {{{0, {1}, {}}, ONETRIP_REFLECT, 32, 1, 0}}};
  };
  EXPECT_TRUE(is_refused(changed(too_short), "too far outside its 32"));
}

template <class Real>
void expect_value(onetrip_opcode code, bool real, Number a, Number b, Number expected) {
  constexpr bool doubles = sizeof(Real) == sizeof(double);
  const onetrip_array array{doubles ? ONETRIP_FLOAT64 : ONETRIP_FLOAT32, !real, {}, 0, {}};
  Listed listed{{load(0), load(1), of(code, 0, 1, 0), store(2)},
                {array, array, {array.element, 1, {}, 0, {}}},
                {ONETRIP_C2C, doubles ? ONETRIP_F64 : ONETRIP_F32, 0, 1, {{1, 0, 0}}, 0, {}}};
  alignas(16) std::array memory{std::complex<Real>(a), std::complex<Real>(b), std::complex<Real>()};
  const std::array<void*, 3> arrays{&memory[0], &memory[1], &memory[2]};
  emulate(general_chain(listed.job(), card_named("h100")), {}, {arrays.data()});
  EXPECT_LE(std::abs(Number(memory[2]) - expected), std::abs(expected) * (doubles ? 2e-15 : 1e-6))
      << code << " of " << a << " and " << b << " is " << memory[2];
}

TEST(Fusions, EachOperationHasItsValue) {
  const auto expect = [](onetrip_opcode code, bool real, Number a, Number b, Number expected) {
    expect_value<float>(code, real, a, b, expected);
    expect_value<double>(code, real, a, b, expected);
  };
  for (const Number a : {Number(0.75, -1.5), Number(-2.25, 0.125), Number(-4, 0)}) {
    const Number b(0.5, 1.25);
    const std::map<onetrip_opcode, Number> values{
        {ONETRIP_NEGATE, -a},          {ONETRIP_CONJUGATE, std::conj(a)},  {ONETRIP_SIGN, a / std::abs(a)},
        {ONETRIP_SQRT, std::sqrt(a)},  {ONETRIP_EXP, std::exp(a)},         {ONETRIP_LOG, std::log(a)},
        {ONETRIP_REAL_PART, a.real()}, {ONETRIP_IMAGINARY_PART, a.imag()}, {ONETRIP_MAGNITUDE, std::abs(a)},
        {ONETRIP_ANGLE, std::arg(a)},  {ONETRIP_SUBTRACT, a - b},          {ONETRIP_SQUARED_MAGNITUDE, std::norm(a)},
        {ONETRIP_DIVIDE, a / b},       {ONETRIP_POWER, std::pow(a, b)},    {ONETRIP_EQUAL, 0}};
    for (const auto& [code, value] : values) expect(code, false, a, b, value);
  }
  for (const double a : {0.75, -0.375, 3.0}) {
    const std::map<onetrip_opcode, Number> values{{ONETRIP_SIGN, a > 0 ? 1 : -1},
                                                  {ONETRIP_EXP, std::exp(a)},
                                                  {ONETRIP_LOG1P, std::log1p(a)},
                                                  {ONETRIP_TANH, std::tanh(a)},
                                                  {ONETRIP_SIGMOID, 1 / (1 + std::exp(-a))},
                                                  {ONETRIP_ERF, std::erf(a)},
                                                  {ONETRIP_FLOOR, std::floor(a)},
                                                  {ONETRIP_ROTATION, std::polar(1.0, a)},
                                                  {ONETRIP_DIVIDE, a / 3},
                                                  {ONETRIP_POWER, a * a * a},
                                                  {ONETRIP_EQUAL, a == 3},
                                                  {ONETRIP_LESS, a < 3},
                                                  {ONETRIP_LESS_OR_EQUAL, 1},
                                                  {ONETRIP_MINIMUM, a},
                                                  {ONETRIP_MAXIMUM, 3},
                                                  {ONETRIP_COMPLEX, {a, 3}},
                                                  {ONETRIP_SELECT, 3}};
    for (const auto& [code, value] : values) expect(code, true, a, 3, value);
  }
  expect(ONETRIP_ROUND_TO_BF16, true, 257.5, 0, 258);
  expect(ONETRIP_ROUND_TO_F16, true, 2049.5, 0, 2050);
  expect(ONETRIP_ROTATION, true, 0x1p24, 0, std::polar(1.0, 0x1p24));
  expect(ONETRIP_SIGN, false, 0, 0, 0);
  // Their squares would overflow, or vanish.
  for (const double size : {0x1p100, 0x1p-100}) {
    expect(ONETRIP_MAGNITUDE, false, Number(3, 4) * size, 0, 5 * size);
    expect(ONETRIP_DIVIDE, false, Number(0, 25) * size, Number(3, 4) * size, {4, 3});
  }
}

TEST(Fusions, ASumOfManyTermsHasEnoughThreadsAndBoundedWorkspace) {
  Listed listed{{load(1), of(ONETRIP_TRANSFORM, 0), store(1, ONETRIP_STORE_SUM)}};
  listed.arrays[2].offset.batch_steps[0] = 0;
  listed.transform.batch_axes[0].length = 10'000'000;
  const Chain chain = planned_chain(listed.job(), card_named("h100"));
  EXPECT_LT(chain.workspace_bytes, 300 << 20) << "the terms take 5 GB";
  const auto& last = std::get<Pointwise>(chain.shares[0].launches.back().kernels);
  EXPECT_LE(last.signals / last.results, 16);
}

TEST(Fusions, AVolumesWayThereAndBackMovesWholeBursts) {
  for (const Word side : {360, 384, 400}) {
    const onetrip_array volume{ONETRIP_FLOAT32, 0, {0, {side * side, side, 1}, {}}, 0, {}};
    const Listed listed{
        {load(0), of(ONETRIP_TRANSFORM, 0), load(1), of(ONETRIP_DIVIDE, 1, 2), of(ONETRIP_TRANSFORM, 3), store(4)},
        {volume, {ONETRIP_FLOAT32, 0, {0, {1, 0, 0}, {}}, 0, {}}, volume},
        {ONETRIP_R2C, ONETRIP_F32, 0, 3, {{side, 0, 0}, {side, 0, 0}, {side, 0, 0}}, 0, {}}};
    const Route route = planned_route(first_transform(listed.job()), card_named("h100"));
    for (const Launch* launch : route.all_launches()) {
      const LaunchPass& pass = launch->passes.front();
      EXPECT_GE(traffic_of(pass, sum::source, launch->point_bytes).tile_run, 64) << describe(route);
    }
  }
}

TEST(Fusions, TheGeneralKernelDoesALargeOneInShares) {
  Listed listed{{load(0), of(ONETRIP_TRANSFORM, 0), of(ONETRIP_SIGN, 1), of(ONETRIP_TRANSFORM, 2), store(3)}};
  listed.transform.batch_axes[0].length = 10'000'000;
  EXPECT_LE(general_chain(listed.job(), card_named("h100")).workspace_bytes, 512 << 20);
}

}  // namespace
}  // namespace onetrip
