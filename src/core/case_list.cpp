#include "core/case_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/canonical.hpp"
#include "core/files.hpp"
#include "core/parse.hpp"
#include "core/sizes.hpp"
#include "core/sweep.hpp"

namespace cufft_bench {
namespace {

constexpr std::size_t max_name_length = 1000;
constexpr std::string_view example = "C2C/2048/batch:64/f32/fwd/out";

// Reads a name's first part, such as "r2c_2d_axes0_1_pitched", into a problem that has its shape.
void parse_variant(std::string_view text, Problem& problem) {
  const auto take_while = [&](const auto& belongs) {
    std::size_t end = std::min(text.find('_'), text.size());
    while (end + 1 < text.size() && belongs(text[end + 1])) end = std::min(text.find('_', end + 1), text.size());
    std::string taken(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    return taken;
  };
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const FamilyChoice family = only(parse_families(take_while(is_digit)));
  problem.kind = family.kind;
  if (constexpr std::string_view label = "axes"; text.starts_with(label)) {
    std::string axes = take_while(is_digit).substr(label.size());
    std::ranges::replace(axes, '_', ',');
    problem.transform_only(parse_axes(axes));
  }
  if (!text.empty()) problem.layout = parse_layout(std::string(text));
  if (family.rank != 0 && family.rank != problem.signal_shape().rank) {
    throw UsageError(fmt::format("{} transforms {} {}, not {}", family_name(family.kind, family.rank), family.rank,
                                 family.rank == 1 ? "axis" : "axes", problem.signal_shape().rank));
  }
}

void require_own_variant(const Problem& problem) {
  if (problem.kind != Kind::c2c && problem.direction != own_direction(problem.kind)) {
    throw UsageError(fmt::format("{} is always {}", problem.family(), word(own_direction(problem.kind))));
  }
  if (!is_transform(problem.kind) &&
      (problem.in_place() || problem.layout != Layout{} || !problem.transforms_every_axis())) {
    throw UsageError(fmt::format("{} is always contiguous, over every axis, and out of place", problem.family()));
  }
}

}  // namespace

Problem parse_problem(std::string_view name) {
  if (name.size() > max_name_length) throw UsageError(fmt::format("a name has at most {} characters", max_name_length));
  const std::string lower = lower_case(name);
  std::vector<std::string_view> parts = split(lower, '/');
  if (parts.back().starts_with("manual_time")) parts.pop_back();
  constexpr std::string_view batch_label = "batch:";
  const bool is_list = lower.find(',') != std::string::npos || lower.find("..") != std::string::npos;
  if (parts.size() < 6 || parts.size() > 7 || !parts[2].starts_with(batch_label) || is_list) {
    throw UsageError(fmt::format("'{}' is not the name of one case; write it like {}", name, example));
  }
  Problem problem{.shape = only(parse_sizes(parts[1])),
                  .batch = parse_count(parts[2].substr(batch_label.size())),
                  .precision = only(parse_words<Precision>(parts[3])),
                  .direction = only(parse_words<Direction>(parts[4])),
                  .placement = only(parse_words<Placement>(parts[5]))};
  parse_variant(parts[0], problem);
  require_own_variant(problem);
  return as_named(problem);
}

std::vector<Problem> parse_case_list(std::string_view text, std::string_view source) {
  if (text.find('\0') != std::string_view::npos) {
    throw UsageError(fmt::format("{}: it is not UTF-8 text; save it as that", source));
  }
  std::vector<Problem> problems;
  std::size_t number = 0;
  for (const std::string_view line : split(text, text.find('\n') == std::string_view::npos ? '\r' : '\n')) {
    ++number;
    const std::string_view name = trim(line.substr(0, line.find('#')));
    if (name.empty()) continue;
    try {
      if (problems.size() == max_cases) throw UsageError(fmt::format("a list has at most {} cases", max_cases));
      problems.push_back(parse_problem(name));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: line {}: {}", source, number, error.what()));
    }
  }
  if (problems.empty()) {
    throw UsageError(fmt::format("{}: it names no case; write one a line, like {}", source, example));
  }
  return problems;
}

std::vector<Problem> read_case_list(const std::filesystem::path& path) {
  return parse_case_list(read_text(path, max_case_list_bytes), path.string());
}

}  // namespace cufft_bench
