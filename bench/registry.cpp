#include "bench/registry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <regex>

#include "core/errors.hpp"
#include "core/parse.hpp"
#include "core/sizes.hpp"

namespace cufft_bench {
namespace {

// std::regex recurses over its pattern.
constexpr std::size_t max_filter_length = 10'000;

// Google Benchmark's own rule: an unanchored POSIX extended regex, negated by a leading minus.
class Filter {
 public:
  explicit Filter(const std::string& text) : negated_(text.starts_with('-')) {
    if (text.size() > max_filter_length) {
      throw UsageError(fmt::format("--benchmark_filter is longer than {} characters; select with --sizes instead",
                                   max_filter_length));
    }
    try {
      regex_.assign(text.empty() || text == "all" ? "." : text.substr(negated_ ? 1 : 0), std::regex::extended);
    } catch (const std::regex_error& error) {
      throw UsageError(fmt::format("--benchmark_filter: '{}' is not a POSIX extended regex: {}", text, error.what()));
    }
  }

  [[nodiscard]] std::vector<Case> select(const Sweep& sweep) const {
    std::vector<Case> cases = expand(sweep);
    std::erase_if(cases, [this](const Case& one) { return std::regex_search(run_name(one), regex_) == negated_; });
    return cases;
  }

 private:
  bool negated_;
  std::regex regex_;
};

// A flag that the filter's text suggests, and its effect.
struct Remedy {
  std::string flag;
  std::function<void(Sweep&)> apply;
};

std::vector<Remedy> remedies_for(const Options& options) {
  const std::string& filter = options.filter;
  std::vector<Remedy> remedies;
  std::smatch found;
  // A longer name comes after the one that it starts with.
  std::optional<FamilyChoice> named;
  for (const FamilyChoice& family : all_families()) {
    if (filter.find(family_name(family.kind, family.rank)) != std::string::npos) named = family;
  }
  if (named) {
    remedies.push_back({"--families=" + family_name(named->kind, named->rank),
                        [family = *named](Sweep& sweep) { sweep.families = {family}; }});
  }
  if (std::regex_search(filter, found,
                        std::regex("(?:^|/)[(]?([1-9][0-9]{0,11}(?![0-9x])|[1-9][0-9]{0,5}(x[1-9][0-9]{0,5}){1,2})"))) {
    remedies.push_back(
        {"--sizes=" + found.str(1), [sizes = parse_sizes(found.str(1))](Sweep& sweep) { sweep.sizes = sizes; }});
  }
  if (std::regex_search(filter, found, std::regex("interleaved|pitched|stride[1-9][0-9]{0,11}_dist[1-9][0-9]{0,11}"))) {
    remedies.push_back(
        {"--layouts=" + found.str(), [layout = parse_layout(found.str())](Sweep& sweep) { sweep.layouts = {layout}; }});
  }
  if (std::regex_search(filter, found, std::regex("batch:[(]?([1-9][0-9]{0,11})"))) {
    remedies.push_back({"--batches=" + found.str(1),
                        [batches = parse_counts(found.str(1))](Sweep& sweep) { sweep.batches = batches; }});
  }
  const auto suggest_words = [&]<class Enum>(std::string_view flag, std::vector<Enum> Sweep::* axis) {
    for (const std::string_view choice : words_for(Enum{})) {
      if (filter.find(choice) == std::string::npos) continue;
      remedies.push_back({fmt::format("--{}={}", flag, choice),
                          [axis, choice](Sweep& sweep) { sweep.*axis = parse_words<Enum>(choice); }});
    }
  };
  suggest_words("precisions", &Sweep::precisions);
  suggest_words("directions", &Sweep::directions);
  suggest_words("placements", &Sweep::placements);
  for (const Backend& backend : options.backends) {
    if (filter.find(backend.name) == std::string::npos) continue;
    remedies.push_back({fmt::format("--backends={}", backend.name),
                        [name = std::string(backend.name)](Sweep& sweep) { sweep.backends = {{name}}; }});
  }
  return remedies;
}

// Tries the fewest flags first, and suggests only what it has seen to match.
std::string advice(const Options& options, const Filter& filter) {
  constexpr std::size_t max_remedies = 8;
  constexpr std::size_t max_values_searched = 64;
  Sweep base = options.sweep;
  base.sizes.resize(std::min(base.sizes.size(), max_values_searched));
  base.listed.resize(std::min(base.listed.size(), max_values_searched));
  base.batches.resize(std::min(base.batches.size(), max_values_searched / 8));
  auto remedies = remedies_for(options);
  remedies.resize(std::min(remedies.size(), max_remedies));

  std::vector<unsigned> subsets;
  for (unsigned subset = 1; subset < 1U << remedies.size(); ++subset) subsets.push_back(subset);
  std::ranges::stable_sort(subsets, {}, [](unsigned subset) { return std::popcount(subset); });
  for (const unsigned subset : subsets) {
    Sweep sweep = base;
    std::vector<std::string> flags;
    for (std::size_t index = 0; index < remedies.size(); ++index) {
      if ((subset >> index & 1) == 0) continue;
      remedies[index].apply(sweep);
      flags.push_back(remedies[index].flag);
    }
    try {
      if (!filter.select(sweep).empty()) return fmt::format("it would with {}", fmt::join(flags, " "));
    } catch (const UsageError&) {
      continue;  // those flags do not go together
    }
  }
  return fmt::format("names look like {}; --benchmark_list_tests prints them, and --sizes or --families choose others",
                     expand(options.sweep).front().name());
}

}  // namespace

std::string run_name(const Case& selected) { return selected.name() + "/manual_time"; }

std::vector<Case> select_cases(const Options& options) {
  const Filter filter(options.filter);
  std::vector<Case> cases = filter.select(options.sweep);
  if (cases.empty()) {
    throw UsageError(fmt::format("--benchmark_filter={} matches no case: {}", options.filter, advice(options, filter)));
  }
  return cases;
}

}  // namespace cufft_bench
