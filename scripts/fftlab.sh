#!/usr/bin/env bash
# Starts fftlab under the project's Python. ./fftlab links here.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/setup/common.sh"

PYTHONPATH=$root/scripts:$root/python${PYTHONPATH:+:$PYTHONPATH} exec "$(project_python)" -P -m fftlab "$@"
