# shellcheck shell=bash
# Where things are, and how the scripts speak.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 2
}

have() { command -v "$1" >/dev/null; }

project_python() {
  if [[ -x $root/.venv/bin/python ]]; then echo "$root/.venv/bin/python"; else echo python3; fi
}
