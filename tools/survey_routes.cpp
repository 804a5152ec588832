// Times the planner's likeliest routes for each case, and some of their neighbours, for tools/fit_costs.py.
//
//   survey_routes choose CARD CASES ROUTES >LIST   picks that many routes a case and compiles them. It needs no GPU
//   survey_routes compile CARD LIST                compiles a list again, after an edit of it or of the kernel
//   survey_routes time CARD LIST >TIMED            adds their times, and exits 1 if two routes of a case disagree
//   survey_routes loads CARD TIMED >CSV            prints what the model knows of each launch, beside the time
#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <iostream>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <utility>

#include "backends/described_fusion.hpp"
#include "core/case_list.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/jit/threads.hpp"
#include "onetrip/planner/cards.hpp"
#include "onetrip/planner/search.hpp"
#include "onetrip/run/trial.hpp"
#include "workloads/workload.hpp"

namespace onetrip {
namespace {

struct Timed {
  std::string name;
  Recipe recipe;
  double microseconds = 0;
};

template <class Visit>
void for_each_choice(Recipe& recipe, const Visit& visit) {
  visit(recipe.pass_count, recipe.real_axis, recipe.real_radix, recipe.folding_pass, recipe.rests_in_output,
        recipe.lag_percent);
  for (PassRecipe& pass : std::span(recipe.passes).first(std::min(recipe.pass_count, max_recipe_passes))) {
    visit(pass.role, pass.lengths[0], pass.lengths[1], pass.lengths[2], pass.signal, pass.largest_radix,
          pass.tile_points, pass.run_bytes, pass.stages_source, pass.stages_sink, pass.joins_next,
          pass.points_per_thread, pass.cluster, pass.spares_l1, pass.sends_late);
  }
}

void print(Timed entry, const Route& route) {
  std::string line = fmt::format("{} {:.2f}", entry.name, entry.microseconds);
  for_each_choice(entry.recipe,
                  [&](auto... choices) { ((line += fmt::format(" {}", static_cast<Word>(choices))), ...); });
  std::cout << fmt::format("{} | {:.2f} | {}\n", line, route.microseconds, describe(route)) << std::flush;
}

std::vector<Timed> read_entries(const std::string& path) {
  std::ifstream file(path);
  require(file.good(), "cannot read ", path);
  std::vector<Timed> entries;
  for (Timed entry; file >> entry.name >> entry.microseconds; file.ignore(1 << 20, '\n')) {
    const auto read = [&]<class Choice>(Choice& choice) {
      Word number = 0;
      require(static_cast<bool>(file >> number), "line ", entries.size() + 1, " of ", path, " is not a whole recipe");
      choice = static_cast<Choice>(number);
    };
    for_each_choice(entry.recipe, [&](auto&... choices) { (read(choices), ...); });
    entries.push_back(entry);
  }
  return entries;
}

Job job_named(const std::string& name) {
  const cufft_bench::Problem problem = cufft_bench::parse_problem(name);
  const std::vector<cufft_bench::Fusion> fusions = cufft_bench::workload_of(problem.kind).fusions(problem);
  if (fusions.empty()) return validated(whole_description_of(problem, 0));
  return validated(cufft_bench::DescribedFusion(fusions.front()).description(0));
}

Transform transform_named(const std::string& name) { return first_transform(job_named(name)); }

CompiledChain compiled_along(const std::string& name, const Route& route, const Card& card) {
  return compiled(engine_chain(job_named(name), [&](const Transform&) { return route; }).value_or(Chain{}), card);
}

// Half are the best of their outlines, and half differ from the very best in a choice or two.
void choose(const std::string& name, std::size_t count, const Card& card) {
  const Transform transform = transform_named(name);
  const std::vector<Recipe> best = best_for_bucket(transform, card, 2 * count);
  std::mt19937 random(std::hash<std::string>{}(name) + count);
  std::set<std::string> seen;
  double least = 0;
  for (std::size_t attempt = 0; attempt < 100 * count && seen.size() < count; ++attempt) {
    Recipe recipe = best.at(attempt < best.size() && 2 * seen.size() < count ? attempt : 0);
    for (int changes = 2 * seen.size() < count && attempt < best.size() ? 0 : 2; changes > 0; --changes) {
      const std::vector<Recipe> neighbours = neighbours_of(transform, recipe);
      recipe = neighbours[random() % neighbours.size()];
    }
    const auto route = route_of(transform, recipe, card, Finish::padded);
    if (!route || (least > 0 && route->microseconds > 1.4 * least) || !seen.insert(describe(*route)).second) continue;
    if (least == 0) least = route->microseconds;
    compiled_along(name, *route, card);
    static std::mutex output;
    const std::scoped_lock lock(output);
    print({name, recipe}, *route);
  }
}

// Whether the routes of the case agree.
bool time_case(std::vector<Timed> entries, const Card& card) {
  const Transform transform = transform_named(entries.front().name);
  std::erase_if(entries, [&](const Timed& entry) { return !route_of(transform, entry.recipe, card, Finish::draft); });
  const Job job = job_named(entries.front().name);
  std::vector<Route> routes;
  std::vector<std::unique_ptr<Runner>> runners;
  for (const Timed& entry : entries) {
    routes.push_back(route_of(transform, entry.recipe, card, Finish::padded).value_or(Route{}));
    runners.push_back(std::make_unique<Runner>(compiled_along(entry.name, routes.back(), card), card, job.taps));
  }
  const Trial trial(job);
  std::pair<double, double> expected;
  bool agree = true;
  // In place, a C2R leaves anything in the padding.
  for (std::size_t i = 0; i < runners.size() && !(transform.in_place && transform.course == Course::backward); ++i) {
    const auto fingerprint = trial.fingerprint(*runners[i]);
    if (i == 0) expected = fingerprint;
    if (std::abs(fingerprint.first - expected.first) <= expected.second * (transform.half_storage() ? 1e-2 : 1e-5))
      continue;
    std::cerr << entries[i].name << ": " << describe(routes[i]) << " disagrees with the first route\n";
    agree = false;
  }
  const std::vector<double> times = trial.microseconds(runners);
  for (std::size_t i = 0; i < entries.size(); ++i) print({entries[i].name, entries[i].recipe, times[i]}, routes[i]);
  return agree;
}

int time(const std::vector<Timed>& entries, const Card& card) {
  std::map<std::string, std::vector<Timed>> cases;
  for (const Timed& entry : entries) cases[entry.name].push_back(entry);
  Home::current();
  int status = 0;
  for (const auto& [name, routes] : cases) status |= time_case(routes, card) ? 0 : 1;
  return status;
}

void print_loads(const std::vector<Timed>& entries, const Card& card) {
  std::cout << "entry,case,route,microseconds,repeats,exposed";
  for (const Weight& weight : weights) std::cout << ',' << weight.name;
  for (const Timed& entry : entries) {
    const auto route = route_of(transform_named(entry.name), entry.recipe, card, Finish::padded);
    if (!route) continue;
    for (const Share<Launch>& share : route->shares) {
      for (const Launch& launch : share.launches) {
        std::cout << fmt::format("\n{},{},{},{},{},{}", &entry - entries.data(), entry.name, describe(*route),
                                 entry.microseconds, share.repeats, launch.load.exposed);
        for (const double amount : launch.load.amounts) std::cout << ',' << amount;
      }
    }
  }
  std::cout << '\n';
}

int survey(const std::vector<std::string>& words) {
  require(words.size() >= 4,
          "usage: survey_routes choose CARD CASES ROUTES, compile CARD LIST, time CARD LIST, or loads CARD TIMED");
  const Card card = words[2] == "current" ? current_card() : card_named(words[2]);
  if (words[1] == "time") return time(read_entries(words[3]), card);
  if (words[1] == "compile") {
    const std::vector<Timed> entries = read_entries(words[3]);
    on_all_cores(entries.size(), [&](std::size_t i) {
      const Transform transform = transform_named(entries[i].name);
      if (const auto route = route_of(transform, entries[i].recipe, card, Finish::padded))
        compiled_along(entries[i].name, *route, card);
    });
  } else if (words[1] == "loads") {
    print_loads(read_entries(words[3]), card);
  } else {
    require(words[1] == "choose" && words.size() == 5, "'", words[1], "' is unknown, or lacks the number of routes");
    const auto problems = cufft_bench::read_case_list(words[3]);
    on_all_cores(problems.size(),
                 [&](std::size_t i) { choose(problem_name(problems[i]), std::stoul(words[4]), card); });
  }
  return 0;
}

}  // namespace
}  // namespace onetrip

int main(int argc, char** argv) {
  try {
    return onetrip::survey({argv, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "survey_routes: " << error.what() << '\n';
    return 2;
  }
}
