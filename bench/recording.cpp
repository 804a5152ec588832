#include "bench/recording.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/case_list.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"

namespace cufft_bench {
namespace {

constexpr int recording_format = 1;

std::vector<Problem> parse_recording(const std::string& text) {
  const auto document = nlohmann::json::parse(text);
  if (const int format = document.value("format", recording_format); format != recording_format) {
    throw UsageError(fmt::format("its format is {}, and this program reads {}", format, recording_format));
  }
  std::vector<Problem> problems;
  for (const auto& recorded : document.at("cases"))
    problems.push_back(parse_problem(recorded.at("name").get_ref<const std::string&>()));
  if (problems.empty()) throw UsageError("the recording has no case");
  return problems;
}

}  // namespace

std::vector<Problem> read_cases_or_recording(const std::filesystem::path& path) {
  const std::string text = read_text(path, max_case_list_bytes);
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string::npos || text[start] != '{') return parse_case_list(text, path.string());
  try {
    return parse_recording(text);
  } catch (const nlohmann::json::exception& error) {
    throw UsageError(fmt::format("{}: truncated, or not a recording: {}", path.string(), error.what()));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace cufft_bench
