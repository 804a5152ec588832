#include "bench/program.hpp"

#include <fmt/format.h>

#include <iostream>

#include "bench/driver.hpp"
#include "bench/help.hpp"
#include "bench/interrupts.hpp"
#include "bench/registry.hpp"
#include "build_info.hpp"
#include "core/errors.hpp"
#include "measure/ceilings.hpp"

namespace cufft_bench {
namespace {

int measure(const Options& options, std::span<const Case> cases, std::span<const std::string> command_line) {
  const auto report = std::make_shared<Report>(options, cases);
  save_and_exit_on_interrupt([report] { report->finish(); });

  const auto device = options.device == DeviceKind::cpu ? make_cpu_device() : make_cuda_device(options.ordinal);
  if (options.method.energy && !device->joules()) {
    std::cerr << "cufft_bench: --energy: NVML or its energy counter is missing for this device; measuring time only\n";
  }
  try {
    const Facts ceilings = measure_ceilings(*device, options.device, options.method.timing);
    run_cases(options, cases, *device, our_context(options, *device, ceilings, command_line), *report);
  } catch (const std::exception& error) {
    std::cerr << "cufft_bench: " << error.what() << '\n';
  }
  return report->finish();
}

int run(std::span<const std::string> command_line, const std::vector<Backend>& backends) {
  const Options options = parse_options(command_line.subspan(1), backends);
  if (options.help) {
    std::cout << help_text;
  } else if (options.version) {
    std::cout << fmt::format("cufft_bench {} ({})\n", build_info::version, build_info::commit);
  } else {
    initialise_library(command_line.front(), options);
    const std::vector<Case> cases = select_cases(options);
    if (!options.list) return measure(options, cases, command_line);
    for (const Case& listed : cases) std::cout << run_name(listed) << '\n';
  }
  return std::cout.flush() ? 0 : 1;
}

}  // namespace

int run_program(int argc, char** argv, const std::vector<Backend>& backends) {
  try {
    return run(std::vector<std::string>(argv, argv + argc), backends);
  } catch (const std::exception& error) {
    std::cerr << "cufft_bench: " << error.what() << '\n';
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace cufft_bench
