# shellcheck shell=bash
# What scripts/run, scripts/test and scripts/lint share: get the dependencies, configure, build.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
source "$root/scripts/setup/missing.sh"
source "$root/scripts/setup/install.sh"

CUFFT_BENCH_BUILD=$(realpath -m "${CUFFT_BENCH_BUILD:-$root/build}")
export CUFFT_BENCH_BUILD
# NVIDIA's installers leave nvcc off the PATH.
export PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin

give_up() {
  fail "these are missing and could not be installed:
  - ${1//$'\n'/$'\n'  - }
Any of these supplies them:
  - conda, mamba or micromamba on the PATH, then this command again (needs no root and no CUDA toolkit);
  - NVIDIA's CUDA toolkit, and: sudo apt-get install ${apt_packages[*]}
Python packages come through pip, which needs the network. See docs/setup.md."
}

# Makes sure of the toolchain, the libraries and the Python packages in requirements/$1.txt.
get_dependencies() {
  local missing
  if conda_is_current "$root/.conda" conda-build; then conda_activate "$root/.conda"; fi
  missing=$(missing_from_system "$1")

  # The distributions' own CUDA is too old or absent, so without a toolkit apt cannot finish the job.
  if [[ -n $missing && -z $(missing_cuda) ]] && apt_install "${apt_packages[@]}"; then
    missing=$(missing_from_system "$1")
  fi
  if [[ -n $missing ]] && conda_create "$root/.conda" conda-build; then
    conda_activate "$root/.conda"
    # The cache names the compilers that were found before.
    rm -f "$CUFFT_BENCH_BUILD/CMakeCache.txt"
    missing=$(missing_from_system "$1")
  fi
  if [[ -z $missing && -n $(missing_python_packages "$1") ]]; then
    say "Installing Python packages into $root/.venv"
    if pip_install "$1"; then
      pip_install_optional "$1"
      fetch_vkfft
    else
      say "pip failed."
    fi
  fi

  missing=$(
    [[ -z $missing ]] || echo "$missing"
    missing_python_packages "$1"
  )
  [[ -z $missing ]] || give_up "$missing"
}

build_jobs() { echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"; }

# Builds the target $1.
build() {
  local options
  say "Building in $CUFFT_BENCH_BUILD"
  read -ra options <<<"${CUFFT_BENCH_CMAKE_ARGS:-}"
  if [[ ! -f $CUFFT_BENCH_BUILD/CMakeCache.txt ]] && have ninja; then options=(-G Ninja "${options[@]}"); fi
  cmake -S "$root" -B "$CUFFT_BENCH_BUILD" --log-level=NOTICE "${options[@]}"
  cmake --build "$CUFFT_BENCH_BUILD" --target "$1" --parallel "$(build_jobs)"
}

# Builds the target $2 in the folder build-$1, with further options for CMake. Tests then run from there.
build_with() {
  CUFFT_BENCH_BUILD=$root/build-$1
  CUFFT_BENCH_CMAKE_ARGS="${CUFFT_BENCH_CMAKE_ARGS:-} ${*:3}" build "$2"
}

# How many tests may run at once: $1, but those on a card need it to themselves.
test_processes() {
  if [[ $("$CUFFT_BENCH_BUILD/cufft_bench" --list_devices 2>/dev/null) == "[]" ]]; then echo "$1"; else echo 1; fi
}

run_ctest() {
  ctest --test-dir "$CUFFT_BENCH_BUILD" --output-on-failure --no-tests=error --parallel "$(test_processes 2)"
}

# The Python to use, and then pytest's arguments. Two of the processes mostly wait for Slurm.
run_pytest() {
  "$1" -m pytest --numprocesses "$(test_processes 4)" --dist loadfile "${@:2}"
}

link_programs() {
  ln -sfnr "$CUFFT_BENCH_BUILD/cufft_bench" "$root/cufft_bench"
  ln -sfnr "$CUFFT_BENCH_BUILD/fft_apply" "$root/fft_apply"
  ln -sfnr "$root/scripts/fftlab.sh" "$root/fftlab"
}
