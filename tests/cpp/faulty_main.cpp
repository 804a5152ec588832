#include "backends/backends.hpp"
#include "bench/program.hpp"
#include "faulty_backends.hpp"

int main(int argc, char** argv) {
  auto backends = cufft_bench::all_backends();
  for (const auto& faulty : cufft_bench::faulty_backends()) backends.push_back(faulty);
  return cufft_bench::run_program(argc, argv, backends);
}
