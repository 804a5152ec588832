// Times and verifies the planner's best few routes for each case, beside its estimates, as CSV.
// It takes cufft_bench's flags. The kernels' costs and the planner's model are set from its output.
#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "backends/backends.hpp"
#include "bench/options.hpp"
#include "planner/route_plan.hpp"
#include "timing/measurer.hpp"

namespace cufft_bench {
namespace {

constexpr std::size_t routes_surveyed = 8;

int survey(const Options& options) {
  const auto device = make_cuda_device(options.ordinal);
  const CardLimits card = current_card_limits(Features::all);
  Measurer measurer(*device, options.method);
  Sweep sweep = options.sweep;
  sweep.backends = {{"tuned"}};

  int status = 0;
  std::cout << "case,route,estimate_us,time_us,copy_us,status\n";
  for (const Case& surveyed : expand(sweep)) {
    std::vector<Route> routes = routes_for(surveyed.problem, card);
    routes.resize(std::min(routes.size(), routes_surveyed));
    for (const Route& route : routes) {
      const std::string name = describe(route);
      measurer.begin(tuned_backend_along(route, name), surveyed.problem);
      measurer.take_samples(min_samples);
      const Measurement result = measurer.finish();
      if (is_fault(result.status)) status = 1;
      std::cout << fmt::format("{},{},{:.2f},{:.2f},{:.2f},{}\n", surveyed.name(), name, route.estimated_microseconds,
                               result.seconds * 1e6, result.copy_seconds * 1e6, word(result.status));
    }
  }
  return status;
}

}  // namespace
}  // namespace cufft_bench

int main(int argc, char** argv) {
  using namespace cufft_bench;
  try {
    return survey(parse_options(std::vector<std::string>(argv, argv + argc), all_backends()));
  } catch (const std::exception& error) {
    std::cerr << "survey_routes: " << error.what() << '\n';
    return 2;
  }
}
