# shellcheck shell=bash
# The programs with machine code for each card that CUDA 13 serves.
source "$(dirname "$0")/../setup/checking.sh"

get_dependencies run
expect_output 'release 13\.' "${CUDACXX:-nvcc}" --version
build_with cuda13 programs '-DCMAKE_CUDA_ARCHITECTURES=75-real;80-real;86-real;89-real;90-real;100-real;120-real'
