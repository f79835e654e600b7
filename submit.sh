#!/usr/bin/env bash
# Runs a job through spark-submit, shipping this package and the job's own small files.
set -euo pipefail
root=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

python=${PYSPARK_DRIVER_PYTHON:-$root/.venv/bin/python}
if ! python=$(type -P "$python" || type -P python3); then
    echo "Error: No Python was found. Run 'make setup'." >&2
    exit 2
fi
# Java announces a module that Spark asks for, and has no option to stop it.
exec "$python" "$root/scripts/submit.py" "$@" \
    2> >(grep --line-buffered -av '^WARNING: Using incubator modules' >&2)
