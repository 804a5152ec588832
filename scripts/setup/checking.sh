# shellcheck shell=bash
# What the files of scripts/checks share.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# To save time, the plug-ins' tests run only in scripts/test.
run_cli_tests() {
  run_pytest "$(project_python)" -q "$root/tests/cli" --ignore "$root/tests/cli/test_plugins.py"
}

# Runs a command, whose output must match the pattern $1 whether it succeeds or not.
expect_output() {
  local printed
  printed=$("${@:2}" 2>&1) || true
  grep -E -- "$1" <<<"$printed" || fail "'${*:2}' printed nothing like '$1': $printed"
}

# An example needs a GPU to succeed, and without one must say so.
expect_amplitude() {
  expect_output 'amplitude at bin .*: 1\.000|finding a CUDA device failed' "$@"
}

# Builds the examples against the library in the prefix $1: those in C and Fortran through CMake, and one of each through
# pkg-config.
check_examples() (
  local example flags cuda
  cd "$(mktemp -d -p "$scratch")"
  export CFLAGS='-Wall -Wextra -Wpedantic -Werror' FFLAGS='-std=f2008 -Wall -Wextra -Werror' PKG_CONFIG_PATH=$1/lib/pkgconfig
  for example in library fortran; do
    cmake -S "$root/examples/$example" -B $example --log-level=NOTICE -DCMAKE_PREFIX_PATH="$1"
    cmake --build $example
  done
  cuda=$(sed -n 's/^CUDA_cudart_LIBRARY:FILEPATH=//p' library/CMakeCache.txt)
  read -ra flags <<<"$(pkg-config --cflags --libs onetrip)"
  flags+=("$cuda" "-Wl,-rpath,${cuda%/*}" -lm)
  cc -I"${cuda%/*}/../include" "$root/examples/library/volume.c" "${flags[@]}" -o volume
  gfortran "$(pkg-config --variable=fortran_source onetrip)" "$root/examples/fortran/wave.f90" "${flags[@]}" -o wave
  for example in library/{spectrum,spectrogram,volume} fortran/wave ./volume ./wave; do expect_amplitude "$example"; done
)
