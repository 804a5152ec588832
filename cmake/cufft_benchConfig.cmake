# find_package(cufft_bench) gives the target cufft_bench::plugin, which is the header cufft_bench/plugin.h.
# This file works where it is installed, in PREFIX/lib/cmake/cufft_bench, and where it lies in a checkout.
if(NOT TARGET cufft_bench::plugin)
  find_path(cufft_bench_headers cufft_bench/plugin.h REQUIRED NO_CACHE NO_DEFAULT_PATH
            PATHS "${CMAKE_CURRENT_LIST_DIR}/../include" "${CMAKE_CURRENT_LIST_DIR}/../../../include")
  add_library(cufft_bench::plugin INTERFACE IMPORTED)
  target_include_directories(cufft_bench::plugin INTERFACE "${cufft_bench_headers}")
endif()
