// Drawn transforms along drawn routes, run on the CPU by the kernel's own code.
#include <gtest/gtest.h>

#include <numeric>
#include <set>

#include "drawn_transform.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/kernels/stage.hpp"
#include "onetrip/kernels/tickets.hpp"
#include "onetrip/planner/arguments.hpp"
#include "onetrip/planner/cards.hpp"
#include "onetrip/planner/family.hpp"
#include "onetrip/planner/launches.hpp"
#include "onetrip/planner/search.hpp"
#include "route_emulator.hpp"

namespace onetrip {
namespace {

std::vector<Stage> stages_in(const Launch& launch) {
  std::vector<Stage> stages;
  for (const LaunchPass& pass : launch.passes) std::ranges::copy(pass.tile.stages, std::back_inserter(stages));
  return stages;
}

std::vector<Stage> stages_in(const Route& route) {
  std::vector<Stage> stages;
  for (const Launch* launch : route.all_launches()) std::ranges::copy(stages_in(*launch), std::back_inserter(stages));
  return stages;
}

TEST(Programs, DrawnRoutesAgreeWithFftw) {
  std::map<std::string, int> seen;
  for (unsigned seed = 0; seed < 900; ++seed) {
    DrawnTransform drawn(seed, 6000);
    const Chain chain = drawn.draw_chain(toy_card(seed));
    const Route& route = route_in(chain);
    const std::string text = describe(route);
    ASSERT_LT(emulated_error(drawn, chain), drawn.tolerance()) << seed << ": " << drawn.name() << " along " << text;
    for (const char* part : {" > ", " + ", "*", "~", "r", "c"}) seen[part] += text.find(part) != std::string::npos;
    seen["shares"] += route.shares.size() > 1 || route.shares.front().repeats > 1;
    seen["scattered signals"] += std::ranges::max(numbered(first_transform(drawn.job)).transform.scatter_terms) > 1;
    for (const Launch& launch : route.shares.front().launches) {
      seen["three joined passes"] += launch.passes.size() == 3;
      seen["a prefetched stretch"] += launch.prefetch_bytes > 0;
      seen["prefetched elements"] += launch.prefetch_lead > 0 && launch.prefetch_bytes == 0;
      seen["discards"] += launch.discards > 0;
      seen["a ring that wraps"] += launch.slots > 0 && launch.slots < launch.groups;
    }
  }
  for (const auto& [feature, count] : seen) EXPECT_GT(count, 0) << feature;
}

TEST(Programs, DrawnPaddingAndFilteringAgreeWithFftw) {
  std::set<std::pair<bool, int>> passes_of_filterings;
  for (unsigned seed = 0; seed < 600; ++seed) {
    DrawnTransform drawn = DrawnTransform::padded_or_filtering(seed, 6000);
    const Chain chain = drawn.draw_chain(toy_card(seed / 2));
    const Route& route = route_in(chain);
    ASSERT_LT(emulated_error(drawn, chain), drawn.tolerance())
        << seed << ": " << drawn.name() << " along " << describe(route);
    if (first_transform(drawn.job).convolves())
      passes_of_filterings.emplace(drawn.job.transform.real(),
                                   route.shares[0].launches.back().passes.back().number + 1);
  }
  for (const bool real : {false, true}) {
    for (const int passes : {1, 3, 5}) EXPECT_TRUE(passes_of_filterings.contains({real, passes})) << real << passes;
  }
}

TEST(Programs, RowsThatAClusterSharesAgreeWithFftw) {
  std::set<std::tuple<Course, bool, bool>> kinds;
  int uneven = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const auto [drawn, chain] = DrawnTransform::row_in_cluster(seed);
    const Route& route = route_in(chain);
    ASSERT_LT(emulated_error(drawn, chain), drawn.tolerance())
        << seed << ": " << drawn.name() << " along " << describe(route);
    const Sharing& sharing = route.shares[0].launches[0].passes[0].tiling.sharing;
    kinds.emplace(drawn.job.transform.course, drawn.job.transform.halves(), sharing.late());
    uneven += sharing.bins.bound > 0 && sharing.points.bound > 0;
  }
  EXPECT_EQ(kinds.size(), 7U) << "each kind in a window, and all but a convolution with a late exchange";
  EXPECT_GT(uneven, 0);
}

TEST(Programs, RoutesThatTakeRowsFirstAgreeWithFftw) {
  std::map<std::string, int> seen;
  for (unsigned seed = 0; seed < 200; ++seed) {
    DrawnTransform drawn = DrawnTransform::of_several_axes(seed);
    const Chain chain = drawn.draw_chain(toy_card(seed), &Recipe::takes_rows_first);
    ASSERT_LT(emulated_error(drawn, chain), drawn.tolerance())
        << seed << ": " << drawn.name() << " along " << describe(chain);
    for (const Launch* launch : route_in(chain).all_launches()) {
      for (const Stage& stage : stages_in(*launch)) {
        const bool stores = stage.sink.folding.rows_only > 0;
        if (!stores && stage.source.folding.rows_only == 0) continue;
        const std::string course = stores ? "R2C" : "C2R";
        const Operand& folded = stores ? stage.sink : stage.source;
        seen[course + " of odd rows"] += folded.folding.lengths[2] % 2 == 1;
        seen[course + " in place"] += drawn.job.transform.in_place;
        seen[course + " that is staged"] += folded.global == 0;
        seen[course + " that is joined"] += launch->passes.size() > 1;
        seen[course + " in a cluster"] += launch->cluster_blocks > 1;
      }
    }
  }
  EXPECT_EQ(seen.size(), 10U);
  for (const auto& [feature, count] : seen) EXPECT_GT(count, 0) << feature;
}

TEST(Programs, TheColumnsOfALargeRealVolumeAreAligned) {
  for (const onetrip_kind kind : {ONETRIP_R2C, ONETRIP_C2R}) {
    const Job job = validated(describing(dense(kind, {512, 512, 512}, 1, ONETRIP_F64)));
    const Chain chain = planned_chain(job, card_named("h100"));
    const std::vector<Launch>& launches = route_in(chain).shares.at(0).launches;
    ASSERT_EQ(launches.size(), 2U) << describe(chain);
    for (const Loop& tiles : launches[kind == ONETRIP_R2C ? 1 : 0].passes.at(0).tiling.grid)
      EXPECT_EQ(std::gcd(tiles.step[sum::source], tiles.step[sum::sink]) % 2, 0) << describe(chain);
  }
}

TEST(Programs, StretchesThatTheCopyEngineMovesAgreeWithFftw) {
  std::set<std::tuple<Course, bool, bool>> kinds;
  std::set<Word> in_rings;
  for (unsigned seed = 0; seed < 120; ++seed) {
    const auto [drawn, chain] = DrawnTransform::staged_in_bulk(seed);
    const Route& route = route_in(chain);
    ASSERT_LT(emulated_error(drawn, chain), drawn.tolerance())
        << seed << ": " << drawn.name() << " along " << describe(route);
    const Launch& launch = route.shares[0].launches[0];
    for (const Stage& stage : stages_in(launch)) {
      if (stage.stretch == 0) continue;
      kinds.emplace(drawn.job.transform.course, drawn.job.transform.halves(), stage.source.global);
      if (launch.slots > 0 && launch.slots < launch.groups) in_rings.insert(stage.source.global);
    }
  }
  EXPECT_EQ(kinds.size(), 6U) << "both ends of C2C, R2C and C2R";
  EXPECT_EQ(in_rings.size(), 2U) << "loads and stores";
}

TEST(Programs, AWindowWritesItsBinsOverItsPoints) {
  const Job job = validated(describing(dense(ONETRIP_R2C, {Word{22} * 619'397}, 1)));
  const Chain chain = planned_chain(job, card_named("h100"));
  const Route& route = route_in(chain);
  const Launch& window = route.shares[0].launches.at(1);
  EXPECT_EQ(window.passes.front().source.offset, window.passes.back().sink.offset) << describe(route);
  EXPECT_EQ(window.passes.back().sink.buffer, Buffer::workspace) << describe(route);
}

TEST(Programs, RadersAlgorithmAgreesWithFftw) {
  std::map<std::string, int> seen;
  for (unsigned seed = 0; seed < 120; ++seed) {
    DrawnTransform drawn = DrawnTransform::with_large_prime(seed);
    const Chain chain = drawn.draw_chain(toy_card(3 * seed + 2), with_pass(&PassRecipe::takes_raders));
    const Route& route = route_in(chain);
    if (std::ranges::none_of(route.windows, &Window::is_raders)) continue;
    const std::string text = describe(route);
    ASSERT_LT(emulated_error(drawn, chain), drawn.tolerance()) << seed << ": " << drawn.name() << " along " << text;
    for (const char* part : {" > ", " + ", "r", "c"}) seen[part] += text.find(part) != std::string::npos;
    const Window& window = *std::ranges::find_if(route.windows, &Window::is_raders);
    seen["a padded window"] += window.length > window.signal;
    seen["a window of p - 1"] += window.length < window.signal;
    seen["three digits"] += window.table_digits.size() == 3;
    seen["two primes"] += route.windows.size() > 1;
    seen["coprime digits"] += window.slot_digits.size() > 1 && window.slot_digits.front().divisor == 1;
    for (const Stage& stage : stages_in(route)) {
      for (const auto& [side, operand] : {std::pair("source", stage.source), {"sink", stage.sink}}) {
        const std::string name = text_of("a looked-up ", side);
        seen[name + " in global memory"] += operand.looked_up > 0 && operand.global;
        seen[name + " that is staged"] += operand.looked_up > 0 && !operand.global;
        seen[name + " that is padded"] += operand.looked_up > 0 && operand.windowed();
        seen[name + " that is folded"] += operand.looked_up > 0 && operand.folded();
      }
    }
  }
  for (const auto& [feature, count] : seen) EXPECT_GT(count, 0) << feature;
}

TEST(Programs, TwoLargePrimesInOneAxisAgreeWithFftw) {
  std::set<std::pair<Course, Precision>> kinds;
  for (unsigned seed = 0; seed < 60; ++seed) {
    DrawnTransform drawn = DrawnTransform::with_two_large_primes(seed);
    const Chain chain = drawn.draw_chain(toy_card(3 * seed + 2), with_pass(&PassRecipe::takes_raders));
    if (std::ranges::none_of(stages_in(route_in(chain)), twiddles_alone)) continue;
    ASSERT_LT(emulated_error(drawn, chain), drawn.tolerance())
        << seed << ": " << drawn.name() << " along " << describe(chain);
    kinds.emplace(drawn.job.transform.course, drawn.job.transform.precision);
  }
  EXPECT_GE(kinds.size(), 4);
}

TEST(Programs, TwoPrimesThatEachFitATileNeedNoLongWindow) {
  for (const onetrip_kind kind : {ONETRIP_C2C, ONETRIP_R2C, ONETRIP_C2R}) {
    const Chain chain = planned_chain(validated(describing(dense(kind, {Word{4} * 503 * 691}, 8))), card_named("h100"));
    EXPECT_TRUE(std::ranges::all_of(route_in(chain).windows, &Window::is_raders)) << describe(chain);
  }
}

TEST(Programs, APassThatOnlyInterleavesAgreesWithFftw) {
  std::set<std::pair<Course, bool>> kinds;
  for (unsigned seed = 0; seed < 120; ++seed) {
    DrawnTransform drawn = DrawnTransform::with_large_prime(seed);
    const Chain chain = drawn.draw_chain(toy_card(seed), with_pass(&PassRecipe::interleaves));
    const Route& route = route_in(chain);
    const std::string text = describe(route);
    if (text.find(" 1.1x") == std::string::npos && !text.starts_with("1.1x")) continue;
    ASSERT_LT(emulated_error(drawn, chain), drawn.tolerance()) << seed << ": " << drawn.name() << " along " << text;
    kinds.emplace(drawn.job.transform.course, drawn.job.transform.halves());
  }
  EXPECT_EQ(kinds.size(), 3U) << "C2C, R2C and C2R";
}

TEST(Programs, ThePlannersOwnChoiceIsRightAtEveryShortLength) {
  for (Word length = 1; length <= 70; ++length) {
    for (const onetrip_kind kind : {ONETRIP_C2C, ONETRIP_R2C, ONETRIP_C2R}) {
      const DrawnTransform drawn(dense(kind, {length}, 5, length % 3 == 0 ? ONETRIP_F64 : ONETRIP_F32));
      const Chain chain = planned_chain(drawn.job, card_named("h100"));
      ASSERT_LT(emulated_error(drawn, chain), drawn.tolerance()) << drawn.name() << " along " << describe(chain);
    }
  }
}

TEST(Programs, EachLaunchStartsWhereTheLastKernelEnded) {
  const Transform transform = first_transform(validated(describing(dense(ONETRIP_C2C, {1000}, 100000))));
  const Route route = planned_route(transform, card_named("h100"));
  const Launch& launch = route.shares.at(0).launches.at(0);
  const auto program = program_of(launch);
  bool ascended = true;
  for (const Word first_tile : {launch.blocks - 1, Word{0}, launch.blocks - 1}) {
    FusedArguments arguments;
    set_arguments(arguments, route, launch, {}, {}, ascended);
    EXPECT_EQ(number_in_memory(program->passes[0], arguments.passes[0], 0), first_tile);
  }
}

TEST(Programs, OnlyABatchThatL2CannotHoldPrefetches) {
  const Card card = card_named("h200");
  for (const auto& [batch, prefetches] : {std::pair{350000, false}, {700000, true}}) {
    const Route route = planned_route(first_transform(validated(describing(dense(ONETRIP_C2C, {10}, batch)))), card);
    const Launch& launch = route.shares.at(0).launches.at(0);
    ASSERT_TRUE(program_of(launch)->passes[0].prefetches);
    FusedArguments arguments;
    bool ascended = true;
    set_arguments(arguments, route, launch, {}, {}, ascended);
    EXPECT_EQ(arguments.prefetch_lead < arguments.tiles, prefetches) << batch;
  }
}

TEST(Programs, AClusterIsPackedOnlyIfItSendsAndWouldLeaveSmsIdle) {
  const auto packs = [](Word blocks, Operand Stage::* remote) {
    Launch launch;
    launch.cluster_blocks = static_cast<int>(blocks);
    (launch.passes.emplace_back().tile.stages.emplace_back().*remote).remote = 1;
    return launch.packs_clusters();
  };
  EXPECT_TRUE(packs(9, &Stage::sink));
  EXPECT_FALSE(packs(8, &Stage::sink));
  EXPECT_FALSE(packs(9, &Stage::source));
}

TEST(Tickets, ATaskIsAmongTheLikelyOnesOfABlockWithItsNumber) {
  const Transform transform = first_transform(validated(describing(dense(ONETRIP_C2C, {512, 600}, 300))));
  const Route route = planned_route(transform, card_named("h100"));
  const Launch& launch = route.shares.at(0).launches.at(0);
  ASSERT_GT(launch.passes.size(), 1U) << describe(route);
  const auto program = program_of(launch);
  FusedArguments arguments;
  bool ascended = true;
  set_arguments(arguments, route, launch, {}, {}, ascended);
  for (unsigned ticket = 0; ticket < launch.blocks; ++ticket) {
    const Task task = task_of(*program, arguments, ticket);
    if (task.tile < 0) continue;
    const auto group = static_cast<unsigned>(task.tile / program->passes[task.pass].tiles);
    ASSERT_NEAR(group - first_likely_group(*program, arguments, task.pass, ticket), likely_groups / 2.0 - 0.5, 0.5);
  }
}

TEST(Programs, LargeTransformsHaveRoutesWithinEachCardsLimits) {
  const Card turing{75, 40, 4 << 20, 64 << 10, 64 << 10, 1024, 0, 1600, 300, 32};
  const std::vector<std::vector<Word>> shapes{{Word{3} << 30}, {16777213},         {65536, 49152},
                                              {1080, 1920},    {1536, 1536, 1536}, {383, 379, 373}};
  for (const Card& card : {turing, card_named("h200")}) {
    for (const auto& shape : shapes) {
      const auto kind = static_cast<onetrip_kind>((&shape - shapes.data() + card.architecture / 5) % 3);
      const onetrip_transform description = dense(kind, shape, 3, shape.size() == 2 ? ONETRIP_F64 : ONETRIP_F32);
      const Transform transform = first_transform(validated(describing(description)));
      const Route route = planned_route(transform, card);
      SCOPED_TRACE(describe(route));
      if (route.windows.empty()) {
        EXPECT_LE(route.workspace_bytes, transform.workspace_allowance());
      }
      for (const Launch& launch : route.shares.at(0).launches) {
        EXPECT_LE(launch.shared_bytes, card.shared_bytes_per_block);
        EXPECT_LE(launch.threads * launch.resident_blocks, card.threads_per_sm);
        EXPECT_LT(launch.blocks, Word{1} << 31);
      }
    }
  }
}

TEST(Programs, NoNeighbourOfTheChosenRecipeIsEstimatedMuchFaster) {
  const Card card = card_named("h200");
  const Transform transform = first_transform(validated(describing(dense(ONETRIP_C2C, {32}, 1 << 22))));
  const Recipe chosen = best_recipes(transform, card, 1).at(0);
  const double estimate = planned_route(transform, card).microseconds;
  for (const Recipe& neighbour : neighbours_of(transform, chosen)) {
    const auto route = route_of(transform, neighbour, card, Finish::padded);
    EXPECT_GT(route ? route->microseconds : estimate, 0.98 * estimate);
  }
}

TEST(Programs, ThePassesOfOneVolumeAreNotAllJoined) {
  for (const Word length : {100, 112, 120}) {
    onetrip_transform volume = dense(ONETRIP_C2C, {length, length, length}, 1, ONETRIP_F64);
    volume.flags = ONETRIP_IN_PLACE;
    const Chain chain = planned_chain(validated(describing(volume)), card_named("h200"));
    for (const Launch* launch : route_in(chain).all_launches())
      EXPECT_TRUE(launch->passes.size() == 1 || launch->groups > 1) << describe(chain);
  }
}

TEST(Programs, NoClusterSharesShortRows) {
  const Card card = card_named("h200");
  for (Word length = 8; length <= 128; length += 4) {
    const Transform transform = first_transform(validated(describing(dense(ONETRIP_C2C, {length}, 1 << 20))));
    for (const Recipe& recipe : best_for_bucket(transform, card, 4)) EXPECT_EQ(recipe.passes[0].cluster, 1) << length;
  }
}

TEST(Programs, ALargeBatchCrossesDramOnceWhileASignalFitsL2) {
  for (const std::vector<Word>& shape : {std::vector<Word>{1000}, {100000}, {300, 500}, {48, 60, 72}}) {
    for (const onetrip_kind kind : {ONETRIP_C2C, ONETRIP_R2C, ONETRIP_C2R}) {
      const onetrip_transform description = dense(kind, shape, shape.size() == 1 && shape[0] == 1000 ? 100000 : 1000);
      const Route route = planned_route(first_transform(validated(describing(description))), card_named("h100"));
      EXPECT_EQ(route.shares.at(0).launches.size(), 1U) << describe(route);
    }
  }
}

}  // namespace
}  // namespace onetrip
