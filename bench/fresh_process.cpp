#include "bench/fresh_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <sstream>

#include "core/errors.hpp"

namespace cufft_bench {
namespace {

// Far above those that a shell hands down, as for --cases=/dev/fd/63.
constexpr int answer_descriptor = 200;

}  // namespace

ChildEnd run_again(std::span<const std::string> command_line, const std::string& flag) {
  std::vector<std::string> words(command_line.begin(), command_line.end());
  words.push_back(flag);
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t word = 0; word < words.size(); ++word) arguments[word] = words[word].data();

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {W_EXITCODE(1, 0), ""};
  posix_spawn_file_actions_t redirect;
  posix_spawn_file_actions_init(&redirect);
  posix_spawn_file_actions_adddup2(&redirect, ends[1], answer_descriptor);
  posix_spawn_file_actions_adddup2(&redirect, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const bool started = posix_spawn(&child, "/proc/self/exe", &redirect, nullptr, arguments.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&redirect);
  close(ends[1]);

  ChildEnd end{W_EXITCODE(1, 0), ""};
  std::array<char, 4096> part{};
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(ends[0], part.data(), part.size()))) > 0;) {
    end.answer.append(part.data(), count);
  }
  close(ends[0]);
  if (started) waitpid(child, &end.wait_status, 0);
  return end;
}

void answer_parent(std::string_view text) {
  if (dprintf(answer_descriptor, "%.*s", static_cast<int>(text.size()), text.data()) < 0) {
    throw UsageError("this flag is for the processes that cufft_bench itself starts");
  }
}

std::optional<FirstUse> first_use_in_fresh_process(std::span<const std::string> command_line, const Case& measured) {
  FirstUse times;
  std::istringstream text(run_again(command_line, "--first_use=" + measured.name()).answer);
  if (text >> times.first_plan_seconds >> times.first_execution_seconds >> times.later_plan_seconds) return times;
  return std::nullopt;
}

std::string first_use_text(const FirstUse& times) {
  return fmt::format("{} {} {}\n", times.first_plan_seconds, times.first_execution_seconds, times.later_plan_seconds);
}

}  // namespace cufft_bench
