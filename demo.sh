#!/usr/bin/env bash
# Builds earcore into .venv and runs `earcore demo`. Arguments go to the demo.
set -euo pipefail
root=$(dirname "$0")
"$root/scripts/setup.sh"
exec "$root/.venv/bin/earcore" demo "$@"
