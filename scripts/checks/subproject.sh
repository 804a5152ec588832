# shellcheck shell=bash
# The library inside another project, through FetchContent, with none of the benchmark's libraries.
source "$(dirname "$0")/../setup/checking.sh"

get_dependencies run
# Optimising would take a minute, and change nothing that is checked here.
cmake -S "$root/tests/packaging/subproject" -B "$root/build-subproject" --log-level=NOTICE --no-warn-unused-cli \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_CUDA_ARCHITECTURES=75-virtual \
  -DCMAKE_DISABLE_FIND_PACKAGE_{benchmark,CLI11,fmt,nlohmann_json,PkgConfig,GTest}=ON
cmake --build "$root/build-subproject" --parallel "$(build_jobs)"
expect_amplitude "$root/build-subproject/volume"
expect_amplitude "$root/build-subproject/wave"
