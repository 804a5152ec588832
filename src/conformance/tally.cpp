#include "conformance/tally.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cufft_bench {
namespace {

constexpr std::size_t max_reasons_shown = 5;

constexpr std::string_view one_signal = "one signal";
constexpr std::string_view batches = "odd batches";
constexpr std::string_view in_place = "in place";
constexpr std::string_view layouts = "layouts";

struct Title {
  Check check;
  std::string_view text;
};

// The report's lines. A result is counted under what sets its problem apart.
constexpr std::array titles{Title{Check::planning, "planning"},     Title{Check::result, one_signal},
                            Title{Check::result, batches},          Title{Check::result, in_place},
                            Title{Check::result, layouts},          Title{Check::guards, "guard bytes"},
                            Title{Check::input_kept, "input kept"}, Title{Check::repetition, "repeated execution"},
                            Title{Check::graph, "graph capture"},   Title{Check::destruction, "destruction"}};

std::string_view trait_of(const Problem& problem) {
  if (problem.layout != Layout{} || !problem.transforms_every_axis()) return layouts;
  if (problem.in_place()) return in_place;
  return problem.batch > 1 ? batches : one_signal;
}

}  // namespace

// A transform that is wrong out of place too says nothing against its work in place.
std::string_view Tally::cause_of_wrong_result(const Problem& problem) const {
  std::array simpler{problem, problem, problem};
  simpler[0].batch = 1;
  simpler[1].placement = Placement::out_of_place;
  simpler[2].layout = {};
  for (const Problem& variant : simpler) {
    const auto known = cause_by_problem_.find(problem_name(variant));
    if (known != cause_by_problem_.end()) return known->second;
  }
  return trait_of(problem);
}

void Tally::add(const Problem& problem, const Finding& finding, DeviceKind device) {
  if (finding.verdict == Finding::Verdict::declined) {
    ++declined_by_reason_[finding.reason];
    return;
  }
  const bool broke = finding.verdict == Finding::Verdict::broken;
  ++(broke ? broken_ : passed_);
  for (const auto& [check, title] : titles) {
    const bool applies = (check != Check::result || title == trait_of(problem)) &&
                         (check != Check::input_kept || !problem.may_overwrite_input()) &&
                         (check != Check::graph || device == DeviceKind::cuda);
    // An execution that crashed leaves its guards unread.
    const bool reached = !broke || (check < finding.check && (check != Check::guards || finding.check > Check::result));
    if (applies && reached) ++lines_[title].passed;
  }
  if (!broke) return;

  std::string_view cause = std::ranges::find(titles, finding.check, &Title::check)->text;
  if (finding.check == Check::result) cause = cause_by_problem_[problem_name(problem)] = cause_of_wrong_result(problem);
  if (Line& line = lines_[cause]; line.broken++ == 0) {
    line.first_fault = fmt::format("{}: {}", problem_name(problem), finding.reason);
  }
}

std::string Tally::text(std::string_view backend) const {
  const std::string_view verdict = broken_ > 0 ? "BROKEN" : passed_ > 0 ? "conforms" : "NOT CHECKED";
  std::string text = fmt::format("{}: {} ({} passed, {} broke)\n", backend, verdict, passed_, broken_);
  for (const auto& [check, title] : titles) {
    const auto found = lines_.find(title);
    const Line line = found == lines_.end() ? Line{} : found->second;
    const std::string outcome = line.broken > 0   ? fmt::format("BROKE in {}, first {}", line.broken, line.first_fault)
                                : line.passed > 0 ? fmt::format("ok in {}", line.passed)
                                                  : "not run";
    text += fmt::format("  {:<19} {}\n", title, outcome);
  }
  std::vector<std::pair<std::string, std::size_t>> reasons(declined_by_reason_.begin(), declined_by_reason_.end());
  std::ranges::stable_sort(reasons, std::greater{}, [](const auto& reason) { return reason.second; });
  for (std::size_t shown = 0; shown < std::min(reasons.size(), max_reasons_shown); ++shown) {
    text += fmt::format("  declined {}: {}\n", reasons[shown].second, reasons[shown].first);
  }
  if (reasons.size() > max_reasons_shown) {
    text += fmt::format("  and more, for {} other reasons\n", reasons.size() - max_reasons_shown);
  }
  return text;
}

}  // namespace cufft_bench
