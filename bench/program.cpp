#include "bench/program.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/prctl.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <set>

#include "bench/backend_list.hpp"
#include "bench/conformance.hpp"
#include "bench/device_list.hpp"
#include "bench/exit_guard.hpp"
#include "bench/flags.hpp"
#include "bench/fresh_process.hpp"
#include "bench/interrupts.hpp"
#include "bench/registry.hpp"
#include "bench/runner.hpp"
#include "build_info.hpp"
#include "conformance/cases.hpp"
#include "core/case_list.hpp"
#include "core/errors.hpp"
#include "timing/ceilings.hpp"
#include "timing/first_use.hpp"

namespace cufft_bench {
namespace {

std::unique_ptr<Device> open_device(const Options& options) {
  return options.device == DeviceKind::cpu ? make_cpu_device() : make_cuda_device(options.ordinal);
}

void check_user_files(const Options& options, std::span<const Case> cases) {
  std::set<std::tuple<std::string, std::string, Precision>> checked;
  for (const auto& [problem, name] : cases) {
    const Backend& backend = options.backend(name);
    if (!backend.check_user_files || is_half(problem.precision)) continue;
    if (std::ranges::count(backend.families, problem.family()) == 0) continue;
    if (checked.emplace(name, problem.family(), problem.precision).second) backend.check_user_files(problem);
  }
}

// Its rows would hold onetrip's times under cuFFT's name.
void refuse_accelerated_cufft(std::span<const Case> cases) {
  if (dlopen("libfftlab_accelerate.so", RTLD_LAZY | RTLD_NOLOAD) == nullptr) return;
  for (const auto& [problem, name] : cases) {
    if (name != "cufft") continue;
    throw UsageError("cufft cannot be timed while libfftlab_accelerate.so is preloaded; run without fftlab accelerate");
  }
}

void prepare_backends(const Options& options, std::span<const Case> cases) {
  for (const Backend& backend : options.backends) {
    if (!backend.prepare) continue;
    std::vector<Problem> problems;
    for (const auto& [problem, name] : cases) {
      if (name == backend.name && is_offered(backend, problem)) problems.push_back(problem);
    }
    try {
      if (!problems.empty()) backend.prepare(problems, options.compile_for);
    } catch (const std::exception& error) {
      if (!options.compile_for.empty()) throw;
      // Planning meets the same fault, and blames only the cases that have it.
      std::cerr << fmt::format("cufft_bench: {} could not prepare its cases: {}\n", backend.name, error.what());
    }
  }
}

void answer_first_use(const Options& options) {
  // Our signals are blocked as the parent's are, so this process ends with that one instead.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const Problem problem = parse_problem(options.first_use);
  const Backend& backend = options.backend(options.first_use.substr(options.first_use.rfind('/') + 1));
  require_offered(backend, problem);
  try {
    answer_parent(first_use_text(time_first_use(*open_device(options), backend, problem)));
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("--whole_cost: {} has no times of first use, which take a second process: {}",
                                         options.first_use, error.what()));
  }
}

int measure(const Options& options, std::span<const Case> cases) {
  refuse_accelerated_cufft(cases);
  const auto report = std::make_shared<Report>(options, cases);
  save_and_exit_on_interrupt([report] { report->finish(); });
  on_early_exit([report] {
    if (report->has_rows()) report->finish();
  });

  const auto device = open_device(options);
  check_user_files(options, cases);
  if (options.method.energy && !device->joules()) {
    std::cerr << "cufft_bench: --energy: NVML or its energy counter is missing for this device; measuring time only\n";
  }
  prepare_backends(options, cases);
  try {
    const Facts ceilings = measure_ceilings(*device, options.method.timing);
    run_cases(options, cases, *device, our_context(options, *device, ceilings), *report);
  } catch (const std::exception& error) {
    std::cerr << "cufft_bench: " << error.what() << '\n';
  }
  return report->finish();
}

int run(std::span<const std::string> command_line, const std::vector<Backend>& backends) {
  const Options options = parse_options(command_line, backends);
  if (options.help) {
    std::cout << help_text();
  } else if (options.version) {
    std::cout << fmt::format("cufft_bench {} ({})\n", build_info::version, build_info::commit);
  } else if (options.list_devices) {
    std::cout << device_list() << '\n';
  } else if (options.list_backends) {
    std::cout << backend_list(options) << '\n';
  } else if (!options.first_use.empty()) {
    answer_first_use(options);
  } else {
    initialise_library(command_line.front(), options);
    std::vector<Case> cases = select_cases(options);
    if (options.conformance) drop_layouts_without_gaps(cases);
    if (options.list) {
      for (const Case& listed : cases) std::cout << run_name(listed) << '\n';
    } else if (options.conformance_from) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      // The parent judges how this process ends, and needs the plug-in's own status for that.
      settle_exit_status(0);
      try_cases(options, cases, *options.conformance_from, *open_device(options));
    } else if (options.conformance) {
      return check_conformance(options, cases);
    } else if (!options.compile_for.empty()) {
      prepare_backends(options, cases);
    } else {
      return measure(options, cases);
    }
  }
  return std::cout.flush() ? 0 : 1;
}

}  // namespace

int run_program(int argc, char** argv, const std::vector<Backend>& backends) {
  try {
    return settle_exit_status(run(std::vector<std::string>(argv, argv + argc), backends));
  } catch (const abi::__forced_unwind&) {
    // A plug-in has called pthread_exit(), and the thread that waits for Ctrl-C would wait forever.
    std::_Exit(1);
  } catch (const std::exception& error) {
    std::cerr << "cufft_bench: " << error.what() << '\n';
    return settle_exit_status(dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1);
  }
}

}  // namespace cufft_bench
