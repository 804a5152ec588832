// One kernel serves many shapes.
#include "onetrip/planner/family.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "drawn_transform.hpp"
#include "onetrip/api/choose.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/planner/cards.hpp"
#include "onetrip/planner/launches.hpp"
#include "onetrip/planner/search.hpp"

namespace onetrip {
namespace {

// The distinct Programs of `member(count)`, for counts up to 1000.
template <class Member>
std::size_t kernels_of(const Member& member) {
  const Card card = card_named("h100");
  std::map<std::string, Recipe> recipes;
  std::set<std::string> programs;
  for (Word count = 1; count <= 1000; count += 1 + count / 16) {
    const Job job = member(count);
    const Transform transform = first_transform(job);
    const auto [known, is_new] = recipes.try_emplace(family_key(transform, card));
    if (is_new) known->second = best_for_bucket(transform, card, 1).at(0);
    const auto chain = engine_chain(
        job, [&, recipe = known->second](const Transform& own) { return route_of(own, recipe, card, Finish::padded); });
    const Link link = chain.value_or(Chain{}).shares.at(0).launches.at(0);
    const ExpressionTable table = link.expressions ? link.expressions->table : ExpressionTable{};
    for (const Launch* launch : std::get<Route>(link.kernels).all_launches()) {
      programs.insert(std::string(reinterpret_cast<const char*>(program_of(*launch).get()), sizeof(Program))
                          .append(reinterpret_cast<const char*>(&table), sizeof table));
    }
  }
  return programs.size();
}

TEST(SharedKernels, AThousandBatchesTakeFewKernels) {
  for (const std::vector<Word>& shape : {std::vector<Word>{400}, {1009}, {48000}, {9, 35}, {480, 640}, {48, 60, 72}}) {
    for (const onetrip_kind kind : {ONETRIP_C2C, ONETRIP_R2C}) {
      EXPECT_LE(kernels_of([&](Word batch) { return validated(describing(dense(kind, shape, batch))); }), 8U)
          << shape.back() << " of kind " << kind;
    }
  }
}

TEST(SharedKernels, FramesOfClipsOfAnyLengthShareAKernel) {
  const auto frames_of = [](Word count) {
    const Word frames = 1000 + count;
    const Word clip = 160 * frames + 240 + count % 7;
    return validated(describing(
        {ONETRIP_R2C, ONETRIP_F32, 0, 1, {{400, 1, 1}}, 2, {{128, clip, 201 * frames}, {frames, 160, 201}}}));
  };
  EXPECT_EQ(kernels_of(frames_of), 1U);
}

TEST(SharedKernels, SignalsOfAnyLengthShareTheirWindowsKernel) {
  for (const Word window : {2048, 1 << 17}) {
    const auto convolution_of = [&](Word count) {
      const Word points = window - 1010 + count;
      const Word signals = (Word{1} << 26) / window;
      const onetrip_filtering same{points, count % 9, points, {}};
      onetrip_description description =
          describing({ONETRIP_R2C, ONETRIP_F32, 0, 1, {{window, 1, 1}}, 1, {{signals, points, points}}});
      description.filtering = &same;
      return validated(description);
    };
    // A result that skips no points has a kernel of its own, which compares less.
    EXPECT_EQ(kernels_of(convolution_of), 2U) << window;
  }
}

TEST(SharedKernels, ALongFilterOfEachSignalStaysOffClusters) {
  const Card card = card_named("h100");
  constexpr Word points = 65536;
  const onetrip_filtering circular{points, 0, points, {0, points / 2 + 1}};
  onetrip_description description = describing(
      {ONETRIP_R2C, ONETRIP_F32, 0, 1, {{points, 1, 1}}, 2, {{4, 256 * points, 256 * points}, {256, points, points}}});
  description.filtering = &circular;
  const Transform transform = first_transform(validated(description));
  const Recipe recipe = best_for_bucket(transform, card, 1).at(0);
  const Route route = route_of(transform, recipe, card, Finish::padded).value_or(Route{});
  EXPECT_EQ(route.shares.at(0).launches.at(0).cluster_blocks, 1) << describe(route);
}

}  // namespace
}  // namespace onetrip
