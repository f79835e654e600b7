#!/usr/bin/env bash
# Sets up whatever is missing in .venv: Python, the spaCy model, Java and the Python packages.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix="$PWD/.venv"

conda_tool() {
    type -P micromamba || type -P mamba || type -P conda && return
    echo "Setting up .venv needs micromamba, mamba or conda. Install one of them," \
        "or take the pip route in README.md." >&2
    return 1
}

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
if ! has_java; then
    tool=$(conda_tool)
    "$tool" install --yes --quiet --prefix "$prefix" --override-channels -c conda-forge openjdk=17
fi
if ! cmp -s pyproject.toml "$prefix/installed-pyproject.toml"; then
    "$prefix/bin/python" -m pip install --quiet --editable ".[dev]"
    cp pyproject.toml "$prefix/installed-pyproject.toml"
fi
