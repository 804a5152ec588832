// Cosine and sine transforms against their direct sums, on the CPU by the kernels' own code, and on a GPU.
#include <complex>
#include <map>
#include <numbers>
#include <numeric>

#include "library_fixture.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/planner/cards.hpp"
#include "route_emulator.hpp"

namespace onetrip {
namespace {

using Number = std::complex<double>;
// Three transformed axes and a batch axis.
using Four = std::array<Word, 4>;

// What point n adds to mode k.
Number entry_of(int basis, bool orthogonalize, Word length, Word k, Word n, double sign) {
  constexpr double pi = std::numbers::pi;
  if (basis == ONETRIP_FOURIER) return std::polar(1.0, -sign * 2 * pi * (k * n % length) / length);
  const bool sine = basis >= ONETRIP_DST1;
  const int type = (basis - 1) % 4 + 1;
  const Word intervals = length + (type > 1 ? 0 : sine ? 1 : -1);
  const Word point = 2 * n + (type % 2 == 0 ? 1 : sine ? 2 : 0);
  const Word mode = 2 * k + (type > 2 ? 1 : sine ? 2 : 0);
  double weight = 2;
  if (point % (2 * intervals) == 0) weight *= orthogonalize ? std::sqrt(0.5) : 0.5;
  if (mode % (2 * intervals) == 0 && orthogonalize) weight *= std::sqrt(0.5);
  const double angle = pi * (point * mode % (8 * intervals)) / (4 * intervals);
  return weight * (sine ? std::sin(angle) : std::cos(angle));
}

// Any kind, bases, precision and strides. A third are fusions, which shift their input, and may return or sum.
class DrawnWalls {
 public:
  explicit DrawnWalls(unsigned seed, Word most_points) : random_(seed), fuses_(seed % 3 == 0), returns_(seed % 6 == 0) {
    onetrip_transform& transform = description_.transform;
    transform.kind = static_cast<onetrip_kind>(std::min<Word>(draw(0, 5), ONETRIP_R2R));
    if (returns_ && transform.kind == ONETRIP_C2R) transform.kind = ONETRIP_R2C;
    const bool halves = transform.kind == ONETRIP_R2C || transform.kind == ONETRIP_C2R;
    transform.precision = static_cast<onetrip_precision>(draw(0, fuses_ ? 1 : 3));
    transform.flags = !fuses_ && !halves && draw(0, 1) == 1 ? ONETRIP_IN_PLACE : 0;
    transform.rank = static_cast<int>(draw(halves ? 2 : 1, 3));
    description_.orthogonalize = static_cast<int>(draw(0, 1));
    lengths_[3] = draw(1, 3);
    for (int axis = 0; axis < transform.rank; ++axis) {
      const bool periodic = halves && axis + 1 == transform.rank;
      const Word basis = periodic ? 0 : draw(axis == 0 || transform.kind == ONETRIP_R2R ? 1 : 0, 8);
      description_.bases[axis] = static_cast<onetrip_basis>(basis);
      const auto longest = static_cast<Word>(std::pow(most_points, 1.0 / transform.rank));
      lengths_.at(axis) = draw(basis == ONETRIP_DCT1 ? 2 : 1, draw(0, 3) == 0 ? 4 : longest);
    }
    input_ =
        draw_side(transform.kind == ONETRIP_R2C || transform.kind == ONETRIP_R2R, transform.kind == ONETRIP_C2R, 0);
    const bool real_output = transform.kind >= ONETRIP_C2R || (returns_ && halves);
    output_ = transform.flags != 0 ? input_ : draw_side(real_output, halves && !real_output, input_.end);
    transform.batch_rank = 1;
    for (int axis = 0; axis < 4; ++axis) {
      (axis < 3 ? transform.axes[axis] : transform.batch_axes[0]) = {
          lengths_.at(axis), fuses_ ? 0 : input_.strides.at(axis), fuses_ ? 0 : output_.strides.at(axis)};
    }
    if (fuses_) draw_fusion();
    make_data();
  }
  DrawnWalls(const DrawnWalls&) = delete;
  DrawnWalls& operator=(const DrawnWalls&) = delete;

  [[nodiscard]] const onetrip_description& description() const { return description_; }

  [[nodiscard]] Operands operands(char* start, void* workspace) const {
    if (!fuses_) return {{start, start + output_.start}, {}, workspace, sign_, scale};
    return {{start, start + output_.start, nullptr}, {0}, workspace, sign_, scale};
  }

  // Over the tolerance.
  [[nodiscard]] double error(std::vector<char> after) const {
    double error = 0;
    double energy = 0;
    for_each(output_.counts, [&](const Four& at) {
      const Complex<double> found = element_at(output_.access, after.data() + output_.byte(at));
      error += std::norm(Number(found.re, found.im) - expected_[index(at)]);
      energy += std::norm(expected_[index(at)]) + 1e-3;
      std::copy_n(memory.begin() + output_.byte(at), output_.access.bytes(), after.begin() + output_.byte(at));
    });
    EXPECT_TRUE(after == memory) << "a byte outside the output changed";
    return std::sqrt(error / energy) / std::array{2e-6, 1e-14, 1e-3, 8e-3}.at(description_.transform.precision);
  }

  std::vector<char> memory;

 private:
  static constexpr double scale = 0.125;

  struct Side {
    Access access;
    Four counts;
    Four strides;
    Word start;  // in bytes
    Word end;

    [[nodiscard]] Word byte(const Four& at) const {
      return start + std::inner_product(at.begin(), at.end(), strides.begin(), Word{0}) * access.bytes();
    }
  };

  Word draw(Word least, Word most) { return std::uniform_int_distribution<Word>(least, most)(random_); }

  static void for_each(const Four& counts, const std::function<void(const Four&)>& visit) {
    for (Word i = 0; i < counts[0] * counts[1] * counts[2] * counts[3]; ++i)
      visit({i % counts[0], i / counts[0] % counts[1], i / counts[0] / counts[1] % counts[2],
             i / counts[0] / counts[1] / counts[2]});
  }

  [[nodiscard]] Word index(const Four& at) const {
    return at[0] + lengths_[0] * (at[1] + lengths_[1] * (at[2] + lengths_[2] * at[3]));
  }

  Side draw_side(bool real, bool halved, Word start) {
    Side side{{0, static_cast<onetrip_element>(description_.transform.precision), real}, lengths_, {}, start, start};
    if (Word& last = side.counts.at(description_.transform.rank - 1); halved) last = last / 2 + 1;
    std::array order{0, 1, 2, 3};
    std::ranges::shuffle(order, random_);
    Word span = draw(1, 2);
    for (const int axis : order) side.strides.at(axis) = std::exchange(span, span * side.counts.at(axis) + draw(0, 1));
    side.end += round_up(span * side.access.bytes(), Word{16});
    return side;
  }

  // The input moves along the first axis, and is negated. Each mode is multiplied by 1 plus its place along that axis.
  void draw_fusion() {
    const auto array_of = [](const Side& side) {
      const Four& steps = side.strides;
      return onetrip_array{
          side.access.element, !side.access.real, {0, {steps[0], steps[1], steps[2]}, {steps[3]}}, 0, {}};
    };
    arrays_ = {array_of(input_), array_of(output_), {ONETRIP_OFFSET, 0, {1, {1}, {}}, 0, {}}};
    shift_ = draw(0, 1);
    present_ = draw((lengths_[0] + 1) / 2, lengths_[0]);
    arrays_[0].index_count = 1;
    arrays_[0].indices[0] = {
        {-shift_, {1}, {}}, ONETRIP_ZERO, present_, std::exchange(arrays_[0].offset.steps[0], 0), 0};
    const auto add = [&](onetrip_opcode code, int back = 1, int number = 0) {
      const int last = static_cast<int>(operations_.size()) - 1;
      operations_.push_back({code, {last, last + 1 - back}, number, 0});
    };
    add(ONETRIP_LOAD);
    // With so many, the expression does not fit into the transform's kernel.
    for (Word negations = draw(0, 3) == 0 ? 39 : 1; negations > 0; --negations) add(ONETRIP_NEGATE);
    add(ONETRIP_TRANSFORM);
    add(ONETRIP_LOAD, 1, 2);
    add(ONETRIP_MULTIPLY, 2);
    if (returns_) add(ONETRIP_TRANSFORM);
    const bool sums = draw(0, 3) == 0;
    if (sums) output_.counts[3] = 1, arrays_[1].offset.batch_steps[0] = 0;
    add(sums ? ONETRIP_STORE_SUM : ONETRIP_STORE, 1, 1);
    fusion_ = {operations_.data(), static_cast<int>(operations_.size()), arrays_.data(), 3};
    description_.fusion = &fusion_;
  }

  void store(char* to, double value) const {
    const auto copy = [&](auto own) { std::memcpy(to, &own, sizeof own); };
    const onetrip_precision precision = description_.transform.precision;
    if (precision == ONETRIP_F64) return copy(value);
    if (precision == ONETRIP_F32) return copy(static_cast<float>(value));
    copy(narrow(static_cast<float>(value), precision == ONETRIP_F16 ? element::f16 : element::bf16));
  }

  void transform(bool back) {
    for (int axis = 0; axis < description_.transform.rank; ++axis) {
      int basis = description_.bases[axis];
      if (back) basis += basis % 4 == 2 ? 1 : basis % 4 == 3 ? -1 : 0;
      const Word length = lengths_.at(axis);
      std::vector<Number> matrix(length * length);
      for (Word i = 0; i < length * length; ++i)
        matrix[i] =
            entry_of(basis, description_.orthogonalize != 0, length, i / length, i % length, back ? -sign_ : sign_);
      const std::vector<Number> points = expected_;
      for_each(lengths_, [&](Four at) {
        Number& sum = expected_[index(at)] = 0;
        const Word k = std::exchange(at.at(axis), 0);
        for (; at.at(axis) < length; ++at.at(axis)) sum += matrix[k * length + at.at(axis)] * points[index(at)];
      });
    }
  }

  void make_data() {
    memory.assign(output_.end, -1);
    expected_.resize(index({0, 0, 0, lengths_[3]}));
    sign_ = draw(0, 1) == 0 ? 1 : -1;
    const int last = description_.transform.rank - 1;
    const bool from_bins = description_.transform.kind == ONETRIP_C2R;
    for_each(input_.counts, [&](Four at) {
      Number value(draw(-64, 64) / 64.0, input_.access.real ? 0 : draw(-64, 64) / 64.0);
      store(memory.data() + input_.byte(at), value.real());
      if (!input_.access.real) store(memory.data() + input_.byte(at) + input_.access.bytes() / 2, value.imag());
      // The real part of the result then counts the mirror image too.
      if (from_bins && 2 * at.at(last) % lengths_.at(last) != 0) value *= 2;
      if (fuses_ && (at[0] >= present_ || at[0] + shift_ >= lengths_[0])) return;
      at[0] += shift_;
      expected_[index(at)] = fuses_ ? -value : value;
    });
    transform(false);
    for_each(lengths_, [&](const Four& at) { expected_[index(at)] *= scale * (fuses_ ? 1.0 + at[0] : 1); });
    if (returns_) transform(true);
    for (Number& value : expected_) value = from_bins ? value.real() : value;
    for_each(lengths_, [&](const Four& at) {
      if (at[3] >= output_.counts[3]) expected_[index({at[0], at[1], at[2], 0})] += expected_[index(at)];
    });
  }

  std::mt19937 random_;
  bool fuses_;
  bool returns_;
  onetrip_description description_ = describing({});
  Four lengths_{1, 1, 1, 1};
  Side input_{};
  Side output_{};
  std::vector<onetrip_operation> operations_;
  std::vector<onetrip_array> arrays_;
  onetrip_fusion fusion_{};
  Word shift_ = 0;
  Word present_ = 0;
  double sign_ = 1;
  std::vector<Number> expected_;
};

double error_along(const DrawnWalls& drawn, const Chain& chain) {
  std::vector<char> memory = drawn.memory;
  std::vector<char> workspace(chain.workspace_bytes, -1);
  emulate(chain, {}, drawn.operands(memory.data(), workspace.data()).call());
  return drawn.error(memory);
}

bool stores_a_copy(const Chain& chain) {
  return std::ranges::any_of(chain.all_launches(),
                             [](const Link* link) { return std::holds_alternative<Pointwise>(link->kernels); });
}

unsigned drawn_count(unsigned usual) {
  const char* count = std::getenv("ONETRIP_DRAWN_COSINES");
  return count != nullptr ? std::stoul(count) : usual;
}

TEST(Cosines, DrawnRoutesAgreeWithDirectSums) {
  DrawnTransform router(0, 1);
  int over_intervals = 0;
  for (unsigned seed = 0; seed < drawn_count(300); ++seed) {
    const DrawnWalls drawn(seed, 300);
    router.job = validated(drawn.description());
    for (const Chain& chain : {general_chain(router.job, card_named("h100")), router.draw_chain(toy_card(seed))}) {
      ASSERT_LT(error_along(drawn, chain), 1) << seed << " along " << describe(chain);
      EXPECT_TRUE(router.job.entry == Entry::fusion || !stores_a_copy(chain)) << seed << " along " << describe(chain);
    }
    const Transform& transform = router.job.transform;
    over_intervals += transform.rank() == 1 &&
                      (transform.axes[0].kind == Kind::dct1 || transform.axes[0].kind == Kind::dst1) &&
                      first_transform(router.job).axes[0].kind == Kind::complex;
  }
  EXPECT_GT(over_intervals, 0);
}

TEST(Cosines, TheGeneralKernelMapsLinesThatTakeSeveralSteps) {
  Card card = card_named("h100");
  card.shared_bytes_per_block = 7 << 10;
  std::map<std::string, int> seen;
  for (unsigned seed = 0; seed < drawn_count(200); ++seed) {
    const DrawnWalls drawn(3 * seed + 1, 700);
    const Chain chain = general_chain(validated(drawn.description()), card);
    ASSERT_LT(error_along(drawn, chain), 1) << seed << " along " << describe(chain);
    for (const general::StepLaunch* launch :
         std::get<general::Steps>(chain.all_launches().at(0)->kernels).all_launches()) {
      const general::Operand& source = launch->step.source;
      const general::Operand& sink = launch->step.sink;
      const bool opens = source.walls.length > 0 && sink.walls.length == 0;
      const bool closes = source.walls.length == 0 && sink.walls.length > 0;
      seen["a tangled source"] += opens && source.map == general::Map::tangled;
      seen["a folded source"] += opens && source.map == general::Map::folded;
      seen["a chirp on the way in"] += opens && source.factor == general::Factor::chirp;
      seen["a chirp on the way out"] += closes && sink.factor == general::Factor::chirp;
      seen["a step that only untangles"] += closes && source.map == general::Map::untangled;
    }
  }
  for (const auto& [feature, count] : seen) EXPECT_GT(count, 0) << feature;
}

onetrip_description walled(const onetrip_transform& transform, const std::vector<onetrip_basis>& bases) {
  onetrip_description description = describing(transform);
  std::ranges::copy(bases, description.bases);
  return description;
}

TEST(Cosines, EachAxisIsOneLaunchWithNoWorkspace) {
  const onetrip_transform images{ONETRIP_R2R, ONETRIP_F32,          0, 2, {{256, 256, 256}, {256, 1, 1}},
                                 1,           {{512, 65536, 65536}}};
  const Job job = validated(walled(images, {ONETRIP_DCT2, ONETRIP_DST3}));
  for (const Chain& chain : {planned_chain(job, card_named("h100")), general_chain(job, card_named("h100"))}) {
    EXPECT_EQ(std::ranges::count(describe(chain), '/'), 2) << describe(chain);
    EXPECT_EQ(chain.workspace_bytes, 0);
  }
}

Chain chain_of_rows(onetrip_basis basis, Word length, Word batch) {
  onetrip_transform lines = rows(length, batch);
  lines.kind = ONETRIP_R2R;
  return planned_chain(validated(walled(lines, {basis})), card_named("h100"));
}

TEST(Cosines, TypeOneWithALargePrimeTransformsOnlyItsIntervals) {
  EXPECT_EQ(chain_of_rows(ONETRIP_DST1, 256, 8).all_launches().at(0)->transform.length(), 257);
  EXPECT_EQ(chain_of_rows(ONETRIP_DCT1, 512, 8).all_launches().at(0)->transform.length(), 511);
}

TEST(Cosines, MoreLinesThanAKernelCanNumberStoreNoCopy) {
  const Chain chain = chain_of_rows(ONETRIP_DCT2, 4, Word{3} << 30);
  EXPECT_FALSE(stores_a_copy(chain)) << describe(chain);
}

TEST(Cosines, BadDescriptionsAreRefusedByName) {
  const auto status = [](onetrip_kind kind, Word length, int basis) {
    onetrip_description description = describing(rows(length, 3));
    description.transform.kind = kind;
    std::memcpy(description.bases, &basis, sizeof basis);
    onetrip_plan* plan = nullptr;
    return onetrip_plan_described(&description, &plan);
  };
  EXPECT_TRUE(is_refused(status(ONETRIP_R2R, 8, 9), "unknown basis 9"));
  EXPECT_TRUE(is_refused(status(ONETRIP_R2R, 8, ONETRIP_FOURIER), "needs a cosine or sine basis"));
  EXPECT_TRUE(is_refused(status(ONETRIP_R2R, 1, ONETRIP_DCT1), "a DCT-I needs at least 2"));
  EXPECT_TRUE(is_refused(status(ONETRIP_R2C, 8, ONETRIP_DCT2), "the last axis of an R2C"));

  const onetrip_transform many{
      ONETRIP_R2R, ONETRIP_F32, 0, 2, {{2, 1, 1}, {2, 3, 3}}, 4, {{2, 9, 9}, {2, 27, 27}, {2, 81, 81}, {2, 243, 243}}};
  const onetrip_description description = walled(many, {ONETRIP_DCT2, ONETRIP_DCT2});
  EXPECT_TRUE(is_refused(onetrip_precompile_described(&description, 1, "h100"), "6 axes", ONETRIP_UNSUPPORTED));
}

class CosinesOnGpu : public Library, public testing::WithParamInterface<unsigned> {};
INSTANTIATE_TEST_SUITE_P(, CosinesOnGpu, testing::Range(0U, 8U));

TEST_P(CosinesOnGpu, AgreeWithDirectSums) {
  for (unsigned seed = 100 * GetParam(); seed < 100 * GetParam() + 30; ++seed) {
    const DrawnWalls drawn(seed, 1500);
    onetrip_description description = drawn.description();
    // Each of the others compiles a kernel for every axis.
    if (seed % 100 >= 3) description.transform.flags |= ONETRIP_GENERAL;
    const Plan plan(description);
    const auto memory = cuda::allocate(drawn.memory.size());
    const auto workspace = cuda::allocate(plan.workspace_bytes());
    CUDA_CHECK(cudaMemcpyAsync(memory.get(), drawn.memory.data(), drawn.memory.size(), cudaMemcpyDefault, stream()));
    execute(plan, drawn.operands(static_cast<char*>(memory.get()), workspace.get()), stream());
    CUDA_CHECK(cudaStreamSynchronize(stream()));
    EXPECT_LT(drawn.error(download<char>(memory.get(), drawn.memory.size())), 1) << seed << " along " << plan.route();
  }
}

}  // namespace
}  // namespace onetrip
