# shellcheck shell=bash
# Builds the wheels for one CUDA, cu12 or cu13, in the folder build-wheels/CUDA.

# The minor versions are the oldest that know every card below.
declare -A toolkit_of=([cu12]=12.9 [cu13]=13.0)
# Machine code also runs on the later cards of its major version, and the last one's PTX on all that are still to come.
declare -A cards_of=([cu12]='70-real;80-real;90-real;100-real;120' [cu13]='75-real;80-real;90-real;100-real;120')
# Where NVIDIA's wheel puts NVRTC, beside our package.
declare -A nvrtc_of=([cu12]=nvidia/cuda_nvrtc/lib [cu13]=nvidia/cu13/lib)

enter_wheel_toolchain() {
  local prefix=$root/build-wheels/$1/conda
  conda_is_current "$prefix" conda-wheels || conda_create "$prefix" conda-wheels "cuda-version=${toolkit_of[$1]}" ||
    fail "could not install requirements/conda-wheels.txt, which takes conda, mamba or micromamba, and the network."
  conda_activate "$prefix"
  python -m pip install --quiet --disable-pip-version-check --root-user-action ignore \
    --requirement "$root/requirements/wheels.txt"
}

# The CUDA, the folder for the wheels, and then the packages. They are made from the source distribution, and share one
# build, so the library is compiled once.
build_wheels() {
  local cuda=$1 work=$root/build-wheels/$1 package folder options
  rm -rf "$work"/{build,source,raw}
  mkdir -p "$work/source"
  python -m build --sdist --no-isolation --outdir "$work/raw" "$root" >"$work/sdist.log" 2>&1 || fail "$(<"$work/sdist.log")"
  tar -xf "$work"/raw/*.tar.gz -C "$work/source" --strip-components=1
  options=(
    "CMAKE_CUDA_ARCHITECTURES=${CUDAARCHS:-${cards_of[$cuda]}}"
    "ONETRIP_NVRTC_FOLDER=\$ORIGIN/../../${nvrtc_of[$cuda]}"
    # These libraries are loaded into other people's programs, whose libstdc++ may be older.
    CMAKE_{SHARED,MODULE}_LINKER_FLAGS_RELEASE=-static-libstdc++
    # An older cuFFT lacks a function that only one back end calls.
    'CMAKE_EXE_LINKER_FLAGS_RELEASE=-Wl,-z,lazy'
    CUFFTDX_INCLUDE_DIR=OFF
    # So one of CI's builds has the warnings that cmake/Precompiled.cmake turns off.
    CMAKE_DISABLE_PRECOMPILE_HEADERS=ON
  )
  for package in "${@:3}"; do
    say "Building the wheel of $package for $cuda"
    folder=$work/source/python
    if [[ $package == cufft_bench ]]; then
      folder=$work/source
      fetch_vkfft
      options+=("VKFFT_INCLUDE_DIR=$root/.vkfft/vkFFT")
    fi
    CMAKE_ARGS="${CMAKE_ARGS:-} ${CUFFT_BENCH_CMAKE_ARGS:-}" CMAKE_BUILD_PARALLEL_LEVEL=$(build_jobs) \
      python -m build --wheel --no-isolation --outdir "$work/raw" "-Cbuild-dir=$work/build" \
      "${options[@]/#/-Ccmake.define.}" "$folder"
    python "$root/tools/finish_wheel.py" "$work/raw/$package"-*.whl "$cuda" "$2" "$root/.vkfft/LICENSE"
  done
}
