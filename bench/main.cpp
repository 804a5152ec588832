#include "backends/backends.hpp"
#include "bench/program.hpp"

int main(int argc, char** argv) { return cufft_bench::run_program(argc, argv, cufft_bench::all_backends()); }
