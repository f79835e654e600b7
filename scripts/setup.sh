#!/usr/bin/env bash
# Sets up whatever is missing in .venv: Python, the spaCy model, Java and the Python packages.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/conda.sh
prefix="$PWD/.venv"

has_java() {
    local java version
    for java in "$prefix/lib/jvm/bin/java" "${JAVA_HOME:+$JAVA_HOME/bin/}java"; do
        version=$("$java" -version 2>&1 | sed -n 's/.* version "\([0-9]*\).*/\1/p') || continue
        ((${version:-0} >= 17)) && return
    done
    return 1
}

if [[ ! -x $prefix/bin/python ]]; then
    tool=$(conda_tool)
    "$tool" env create --yes --quiet --prefix "$prefix" --file environment.yml
fi
has_java || conda_install "$prefix" openjdk=17
if ! cmp -s pyproject.toml "$prefix/installed-pyproject.toml"; then
    "$prefix/bin/python" -m pip install --quiet --editable ".[dev]"
    cp pyproject.toml "$prefix/installed-pyproject.toml"
fi
