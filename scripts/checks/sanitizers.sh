# shellcheck shell=bash
# The host's code under AddressSanitizer and UndefinedBehaviorSanitizer.
source "$(dirname "$0")/../setup/checking.sh"

get_dependencies test
# With these checks on, g++ warns of faults inside the standard library. VkFFT takes minutes, and needs a GPU.
# PTX for one old card is the quickest to compile.
build_with sanitizers all -DCUFFT_BENCH_SANITIZE=ON -DCUFFT_BENCH_WERROR=OFF -DCMAKE_BUILD_TYPE=Sanitized \
  -DCMAKE_CXX_FLAGS=-O1 -DVKFFT_INCLUDE_DIR=OFF -DCMAKE_CUDA_ARCHITECTURES=75-virtual
# CUDA maps memory into the gap that AddressSanitizer guards. A fault must not look like a status that a test expects.
export ASAN_OPTIONS=protect_shadow_gap=0:allocator_may_return_null=1:quarantine_size_mb=16:exitcode=99
export UBSAN_OPTIONS=exitcode=99
run_ctest | grep -v Skipped
run_cli_tests
