#!/usr/bin/env bash
# Builds this checkout and installs it into .venv, with the extras given (as in "test,lint").
# The first run compiles the core, which takes a few minutes. Later runs compile only what changed.
set -euo pipefail
cd "$(dirname "$0")/.."

[[ -x .venv/bin/pip ]] || "${PYTHON:-python3}" -m venv .venv
export PATH="$PWD/.venv/bin:$PATH" PIP_DISABLE_PIP_VERSION_CHECK=1
echo "Building earcore into .venv ..." >&2
# An isolated build would start from nothing each time.
pip install --quiet scikit-build-core pybind11 cmake ninja >&2
SKBUILD_BUILD_DIR=build/venv pip install --quiet --no-build-isolation ".${1:+[$1]}" >&2
