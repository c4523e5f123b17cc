#!/usr/bin/env bash
# Builds earcore into .venv and runs the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")"
scripts/setup.sh test
exec .venv/bin/python -m pytest "$@"
