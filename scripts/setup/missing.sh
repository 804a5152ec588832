# shellcheck shell=bash
# Finds what the machine lacks. Each function prints one line for each missing thing, and fetches nothing.

missing_cuda() {
  "${CUDACXX:-nvcc}" --version 2>/dev/null | grep -E 'release (12\.([2-9]|[1-9][0-9])|1[3-9]\.|[2-9][0-9]\.)' >/dev/null ||
    echo "CUDA toolkit 12.2 or later (nvcc)"
}

missing_build_tools() {
  "${CXX:-g++}" -std=c++20 -fsyntax-only -x c++ - <<<'#include <source_location>' 2>/dev/null ||
    echo "g++ 11 or later"
  cmake --version 2>/dev/null | grep -E 'version (3\.(2[4-9]|[3-9][0-9])|[4-9])' >/dev/null ||
    echo "CMake 3.24 or later"
  have ninja || have make || echo "ninja or make"
  have pkg-config || echo "pkg-config"
}

missing_libraries() {
  local folder found='' doubt='' target description generator=()
  folder=$(mktemp -d)
  if have ninja; then generator=(-G Ninja); fi
  if cmake -S "$root/scripts/setup/probe" -B "$folder" "${generator[@]}" &>/dev/null; then
    found=$(<"$folder/found.txt")
  else
    doubt=" (not checked: that takes a working CMake and compiler)"
  fi
  rm -r "$folder"
  while read -r target description; do
    [[ $found == *"$target"* ]] || echo "$description$doubt"
  done <<'LIBRARIES'
CUDA::cufft                   cuFFT
benchmark::benchmark          Google Benchmark 1.7.1 or later
CLI11::CLI11                  CLI11 2.1 or later
fmt::fmt                      fmt
nlohmann_json::nlohmann_json  nlohmann/json 3.9 or later
GTest::gtest                  GoogleTest
PkgConfig::fftw               FFTW (fftw3, fftw3f and fftw3l)
PkgConfig::sndfile            libsndfile
boost_tokenizer               Boost's headers
LIBRARIES
}

# The names in requirements/$1.txt and in the files that it includes.
required_packages() {
  local word included
  while read -r word included; do
    if [[ $word == -r ]]; then required_packages "${included%.txt}"; else echo "$word"; fi
  done <"$root/requirements/$1.txt"
}

missing_python_packages() {
  local package
  for package in $(required_packages "$1"); do
    "$(project_python)" -c 'import importlib.metadata, sys; importlib.metadata.version(sys.argv[1])' "$package" \
      2>/dev/null || echo "Python package $package"
  done
}

missing_python() {
  if ! "$(project_python)" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    echo "Python 3.11 or later"
  elif [[ -n $(missing_python_packages "$1") ]] && ! "$(project_python)" -c 'import ensurepip' 2>/dev/null; then
    echo "Python's venv module"
  fi
}

# All that pip cannot supply, for the Python packages in requirements/$1.txt.
missing_from_system() {
  missing_cuda
  missing_build_tools
  missing_libraries
  missing_python "$1"
}
