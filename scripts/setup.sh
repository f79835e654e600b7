#!/usr/bin/env bash
# Sets up whatever is missing in .venv: Python, the spaCy model, Java, the packages and the encoder.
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

# Java records the classes that a run of the demo loads. The run also compiles Numba's kernels.
archive_java_classes() (
    rm -f "$prefix/spark-classes.jsa"
    scratch=$(mktemp -d "$prefix/demo.XXXX") && trap 'rm -rf "$scratch"' EXIT && cd "$scratch" || exit
    options="-XX:TieredStopAtLevel=1 -XX:ArchiveClassesAtExit=classes.jsa"
    echo "Running the demo once, so that later jobs start sooner." >&2
    # Java writes the archive after Python has ended, and the pipe waits for it.
    "$prefix/bin/sdams" demo --set "spark.driver.extraJavaOptions=$options" 2>&1 | cat >/dev/null &&
        mv classes.jsa "$prefix/spark-classes.jsa"
)

if [[ ! -x $prefix/bin/python ]]; then
    tool=$(conda_tool)
    "$tool" env create --yes --quiet --prefix "$prefix" --file environment.yml
fi
has_java || conda_install "$prefix" openjdk=17
if ! cmp -s pyproject.toml "$prefix/installed-pyproject.toml"; then
    "$prefix/bin/python" -m pip install --quiet --editable ".[dev]"
    "$prefix/bin/sdams" download >/dev/null ||
        echo "Themes will be learned with no encoder, until \`sdams download\` fetches it." >&2
    archive_java_classes || echo "No archive of Spark's classes was made, so it starts slower." >&2
    cp pyproject.toml "$prefix/installed-pyproject.toml"
fi
