#include "bench/conformance.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <iostream>
#include <nlohmann/json.hpp>
#include <set>

#include "bench/fresh_process.hpp"
#include "conformance/tally.hpp"
#include "core/errors.hpp"
#include "core/parse.hpp"

namespace cufft_bench {
namespace {

// Each crash costs a new process, and a hang its whole time-out.
constexpr int max_lost_workers = 5;

struct WorkerEnd {
  std::size_t next;  // the case after the last that it reached
  bool hung = false;
};

std::string cause_of_death(int status, int timeout_seconds) {
  if (!WIFSIGNALED(status)) return fmt::format("it ended the process, with status {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGALRM) return fmt::format("it hung for {} s", timeout_seconds);
  return fmt::format("it crashed: {}", strsignal(WTERMSIG(status)));
}

WorkerEnd run_worker(const Options& options, std::span<const Case> cases, std::size_t first, Tally& tally) {
  const auto [status, answer] = run_again(options.command_line, fmt::format("--conformance_from={}", first));
  std::size_t index = first;
  std::optional<Finding> running;
  for (const std::string_view line : split(answer, '\n')) {
    const auto event = nlohmann::json::parse(line, nullptr, false);
    if (!event.is_object()) continue;
    index = event.at("case");
    running = {Finding::Verdict::broken, event.at("check")};
    if (!event.contains("verdict")) continue;
    tally.add(cases[index++].problem, {event.at("verdict"), running->check, event.at("reason")}, options.device);
    running.reset();
  }
  if (running) {
    running->reason = cause_of_death(status, options.conformance_timeout);
    tally.add(cases[index++].problem, *running, options.device);
  } else if (index == first) {
    throw UsageError("--conformance: no case could be started");
  } else if (status != 0) {
    const Finding at_exit{Finding::Verdict::broken, Check::destruction,
                          "after this case, " + cause_of_death(status, options.conformance_timeout)};
    tally.add(cases[index - 1].problem, at_exit, options.device);
  }
  return {index, WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM};
}

bool check_backend(const Options& options, std::span<const Case> cases, const std::string& backend) {
  const auto next_own = [&](std::size_t from) -> std::size_t {
    return std::ranges::find(cases.subspan(from), backend, &Case::backend) - cases.begin();
  };
  Tally tally;
  std::size_t next = next_own(0);
  bool hung = false;
  for (int workers = 0; next < cases.size() && workers < max_lost_workers && !hung; ++workers) {
    const WorkerEnd end = run_worker(options, cases, next, tally);
    next = next_own(end.next);
    hung = end.hung;
  }
  std::cout << tally.text(backend);
  if (const auto left = std::ranges::count(cases.subspan(next), backend, &Case::backend); left > 0) {
    std::cout << fmt::format("  stopped there, with {} cases not tried\n", left);
  } else if (tally.tried() == 0) {
    std::cout << "  it declined every case; name some that it supports, with --sizes or --cases\n";
  }
  std::cout.flush();
  return tally.tried() > 0 && tally.broken() == 0;
}

}  // namespace

int check_conformance(const Options& options, std::span<const Case> cases) {
  bool all_conform = true;
  for (const BackendChoice& chosen : options.sweep.backends) {
    if (std::ranges::count(cases, chosen.name, &Case::backend) == 0) continue;
    all_conform = check_backend(options, cases, chosen.name) && all_conform;
  }
  return all_conform && std::cout ? 0 : 1;
}

void try_cases(const Options& options, std::span<const Case> cases, std::size_t first, Device& device) {
  if (first >= cases.size()) throw UsageError("--conformance_from is past the last case");
  const Backend& backend = options.backend(cases[first].backend);
  for (std::size_t index = first; index < cases.size(); ++index) {
    if (cases[index].backend != backend.name) continue;
    const auto tell = [index](nlohmann::json event) {
      event["case"] = index;
      answer_parent(event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
    };
    alarm(options.conformance_timeout);
    const Finding finding =
        try_case(device, backend, cases[index].problem, [&](Check check) { tell({{"check", check}}); });
    tell({{"check", finding.check}, {"verdict", finding.verdict}, {"reason", finding.reason}});
    if (finding.verdict == Finding::Verdict::broken && !device.usable()) return;
  }
}

}  // namespace cufft_bench
