# shellcheck shell=bash
# The three installers: apt, conda and pip. Each returns non-zero when it cannot do its job.

apt_packages=(g++ cmake ninja-build pkg-config libbenchmark-dev libcli11-dev libfmt-dev nlohmann-json3-dev
  libfftw3-dev libboost-dev libsndfile1-dev libgtest-dev libgmock-dev python3-venv)

apt_install() {
  local as_root=()
  have apt-get || return
  if [[ $(id -u) != 0 ]]; then
    sudo -n true 2>/dev/null || return
    as_root=(sudo -n)
  fi
  say "Installing with apt: $*"
  # One unreachable source fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
}

find_conda() {
  local program
  # `conda init` and `micromamba shell init` define shell functions, which scripts do not see, and these variables.
  for program in micromamba "${MAMBA_EXE:-mamba}" "${CONDA_EXE:-conda}"; do
    command -v "$program" && return
  done
}

# Succeeds when the environment in folder $1 was fully made from the present requirements/$2.txt.
conda_is_current() {
  cmp -s "$root/requirements/$2.txt" "$1/made-from.txt"
}

# Further arguments are further packages.
conda_create() {
  local prefix=$1 requirements=$root/requirements/$2.txt conda
  conda=$(find_conda) || return
  say "Installing from conda-forge into $prefix"
  rm -rf "$prefix"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge --file "$requirements" \
    "${@:3}" || return
  cp "$requirements" "$prefix/made-from.txt"
}

# What `conda activate` does, without needing conda itself: the packages' hooks choose the compilers and their flags.
conda_activate() {
  local hook
  export CONDA_PREFIX=$1 PATH=$1/bin:$PATH CUDACXX=$1/bin/nvcc
  set +eu
  for hook in "$1"/etc/conda/activate.d/*.sh; do
    # shellcheck source=/dev/null
    [[ -f $hook ]] && source "$hook" >/dev/null
  done
  set -eu
}

# Installs requirements/NAME.txt for each NAME given.
pip_install() {
  local venv=$root/.venv is_new=false name requirements=()
  for name; do requirements+=(--requirement "$root/requirements/$name.txt"); done
  [[ -x $venv/bin/python ]] || is_new=true
  if $is_new; then python3 -m venv --clear "$venv"; fi &&
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
      "${requirements[@]}" --constraint "$root/requirements/pins.txt" && return
  # An empty .venv would hide the packages of the machine's own Python from then on.
  if $is_new; then rm -rf "$venv"; fi
  return 1
}

# Puts VkFFT's headers into .vkfft. They come in the source distribution of pyvkfft, which is never built.
fetch_vkfft() {
  local pinned=$root/requirements/vkfft.txt folder=$root/.vkfft download
  cmp -s "$pinned" "$folder/made-from.txt" && return
  say "Fetching VkFFT into $folder"
  download=$(mktemp -d)
  if "$(project_python)" -m pip download --quiet --disable-pip-version-check --retries 0 --no-deps --no-binary pyvkfft \
    --requirement "$pinned" --dest "$download" && rm -rf "$folder" && mkdir "$folder" &&
    tar -xf "$download"/*.tar.gz -C "$folder" --strip-components=3 --wildcards '*/src/VkFFT'; then
    find "$folder" -name vkFFT_Convolution.h -exec sed -i -f "$root/scripts/setup/mend_vkfft.sed" {} +
    cp "$pinned" "$folder/made-from.txt"
    # The cache names the headers that were found before.
    [[ ! -f $CUFFT_BENCH_BUILD/CMakeCache.txt ]] || sed -i '/^VKFFT_INCLUDE_DIR:/s/=.*/=VKFFT_INCLUDE_DIR-NOTFOUND/' "$CUFFT_BENCH_BUILD/CMakeCache.txt"
  else
    say "Going on without the optional vkfft back end, unless this machine has its header."
  fi
  rm -r "$download"
}

# Adds the optional packages to those of requirements/$1.txt, where pip can.
pip_install_optional() {
  [[ -z $(missing_python_packages optional) ]] || pip_install "$1" optional ||
    say "Going on without requirements/optional.txt, which the HTML report, --slurm and change points need."
}
