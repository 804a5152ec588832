# shellcheck shell=bash
# The wheels for CUDA 12, used on a bare machine. Their build also serves to test the programs on that CUDA.
source "$(dirname "$0")/../setup/checking.sh"
source "$root/scripts/setup/wheels.sh"

bare=$root/build-wheels/bare
CUFFT_BENCH_BUILD=$root/build-wheels/cu12/build

build_with_cuda_12() (
  enter_wheel_toolchain cu12
  # One card is enough, and Volta is the one that only CUDA 12 serves.
  CUDAARCHS=${CUDAARCHS:-70-real} build_wheels cu12 "$scratch/dist" onetrip cufft_bench
  cmake -DBUILD_TESTING=ON --log-level=NOTICE "$CUFFT_BENCH_BUILD"
  cmake --build "$CUFFT_BENCH_BUILD" --target tested_programs --parallel "$(build_jobs)"
)

# Makes a virtual environment for the package $1, and enters an empty folder.
start_as_new_user() {
  venv=$scratch/$1/venv
  "$bare/bin/python" -m venv --without-pip "$venv"
  mkdir "$scratch/$1/empty"
  cd "$scratch/$1/empty"
}

pip() { "$bare/bin/pip" --quiet --disable-pip-version-check --python "$venv/bin/python" "$@"; }

# Runs a command that sees Python, the scratch folder, and only those libraries that manylinux promises.
alone() {
  local name file libraries=()
  for name in libc.so.6 libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libutil.so.1 libgcc_s.so.1 libstdc++.so.6 libz.so.1; do
    file=$(realpath "$(cc -print-file-name="$name")")
    libraries+=(--ro-bind "$file" "/libraries/$name")
  done
  # /tmp comes first, since the checkout may lie in it.
  "$bare/bin/bwrap" --tmpfs /tmp "${libraries[@]}" --ro-bind /lib64/ld-linux-x86-64.so.2{,} --ro-bind "$bare"{,} \
    --ro-bind /proc{,} --dev /dev --bind "$scratch"{,} --clearenv --setenv HOME "$PWD" --setenv PATH "$venv/bin" \
    --setenv LD_LIBRARY_PATH "/libraries:$scratch/libraries" "$@"
}

check_onetrip_wheel() (
  start_as_new_user onetrip
  cp "$root/tests/packaging/precompile.py" .
  SECONDS=0
  pip install --no-deps "$scratch"/dist/onetrip-*.whl
  ((SECONDS < 30)) || fail "the wheel took $SECONDS s to install."
  pip install --no-deps numpy
  expect_output 'libnvrtc.so.12 was not found; install the package nvidia-cuda-nvrtc-cu12' alone python precompile.py
  mkdir "$scratch/libraries"
  cc -shared -x c /dev/null -o "$scratch/libraries/libnvrtc.so.13"
  expect_output 'the NVRTC here is CUDA 13.*the wheel marked \+cu13' alone python precompile.py

  pip install "$scratch"/dist/onetrip-*.whl
  expect_output "compiled with $venv/.*/nvidia/" alone python precompile.py
  check_examples "$(alone python -c 'import onetrip; print(*onetrip.__path__)')"
)

check_full_wheel() (
  start_as_new_user cufft_bench
  pip install "$scratch"/dist/cufft_bench-*.whl
  for program in cufft_bench fft_apply fftlab; do
    expect_output "^$program .*$(git -C "$root" rev-parse --short=12 HEAD)" alone "$program" --version
  done
  alone cufft_bench --device=cpu --sizes=64..256 --batches=1 --benchmark_out=result.json
  alone fftlab plot result.json -o plots
  alone fftlab report result.json -o report.html
  alone cufft_bench --sizes=64 --batches=1 --compile_for=h100
  expect_output 'no NVIDIA driver is installed' alone cufft_bench --benchmark_filter=C2C/2048

  printf '1\n2\n3\n' >signal.txt
  alone fft_apply convolve signal.txt signal.txt --device=cpu --mode=full -o convolved.txt
  [[ $(xargs printf '%.0f ' <convolved.txt) == "1 4 10 12 9 " ]]
  printf 'format = 1\ndevices = "cpu"\nruns = 2\n[[sweep]]\nsizes = 64\nbatches = 1\n' >suite.toml
  alone fftlab nightly suite.toml --history history
  # The default suite needs a GPU. Without one it gets as far as asking for it.
  expect_output 'no usable CUDA device' alone fftlab nightly default --history history

  alone fftlab record -o app.json -- python -c pass
  # They are loaded only at a program's first transform.
  for module in "$venv"/lib/*/site-packages/fftlab/lib/*; do
    alone /lib64/ld-linux-x86-64.so.2 --list "$module" >/dev/null
  done

  cmake -S "$venv/share/cufft_bench/plugin" -B plugin --log-level=NOTICE -DCMAKE_PREFIX_PATH="$venv"
  cmake --build plugin
  alone cufft_bench --plugin=plugin/libmy_fft.so --device=cpu --conformance --sizes=64
)

# What `pip install .` installs is the wheel before its repair, which uses the libraries that it was built with.
check_unrepaired_wheel() (
  start_as_new_user unrepaired
  pip install --no-deps --target target "$root"/build-wheels/cu12/raw/cufft_bench-*.whl numpy
  export PYTHONPATH=$PWD/target
  target/bin/cufft_bench --device=cpu --sizes=64 --batches=1
  expect_output '/target/.* [0-9.]+$' "$venv/bin/python" -c 'import onetrip; print(onetrip.__file__, onetrip.version())'
)

get_dependencies test
conda_is_current "$bare" conda-bare || conda_create "$bare" conda-bare ||
  fail "could not install requirements/conda-bare.txt, which takes conda, mamba or micromamba, and the network."
build_with_cuda_12
run_cli_tests
check_onetrip_wheel
check_full_wheel
check_unrepaired_wheel
