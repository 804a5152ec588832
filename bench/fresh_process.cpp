#include "bench/fresh_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <sstream>

namespace cufft_bench {

std::optional<FirstUse> first_use_in_fresh_process(std::span<const std::string> command_line, const Case& measured) {
  std::vector<std::string> words(command_line.begin(), command_line.end());
  words.push_back("--first_use=" + measured.name());
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t word = 0; word < words.size(); ++word) arguments[word] = words[word].data();

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  posix_spawn_file_actions_t redirect;
  posix_spawn_file_actions_init(&redirect);
  posix_spawn_file_actions_adddup2(&redirect, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const bool started = posix_spawn(&child, "/proc/self/exe", &redirect, nullptr, arguments.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&redirect);
  close(ends[1]);
  // Its one short line fits the pipe, so it can end before anything is read.
  if (started) waitpid(child, nullptr, 0);
  std::array<char, 256> line{};
  const bool answered = read(ends[0], line.data(), line.size() - 1) > 0;
  close(ends[0]);

  FirstUse times;
  std::istringstream text(line.data());
  if (answered && text >> times.first_plan_seconds >> times.first_execution_seconds >> times.later_plan_seconds)
    return times;
  return std::nullopt;
}

std::string first_use_text(const FirstUse& times) {
  return fmt::format("{} {} {}\n", times.first_plan_seconds, times.first_execution_seconds, times.later_plan_seconds);
}

}  // namespace cufft_bench
