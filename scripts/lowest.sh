#!/usr/bin/env bash
# Sets up the folder $1 with the lowest Python and packages that pyproject.toml claims.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/conda.sh
prefix=$1
lowest="$prefix/lowest"

python=$(sed -n 's/^requires-python = ">=\(.*\)"/\1/p' pyproject.toml)
[[ -x $prefix/bin/python ]] || conda_install "$prefix" "python=$python" pip
# Every claim of `>=X.Y` becomes `==X.Y.*`: that release, with its fixes.
"$prefix/bin/python" - >"$lowest.txt" <<'PYTHON'
import re
import tomllib

with open("pyproject.toml", "rb") as file:
    for claim in tomllib.load(file)["project"]["dependencies"]:
        print(re.sub(r">=([\d.]+).*", r"==\1.*", claim))
PYTHON
"$prefix/bin/python" -m pip install --quiet --constraint "$lowest.txt" --editable ".[test]"
[[ ! -d .venv/lib/jvm ]] || ln -sfn "$PWD/.venv/lib/jvm" "$prefix/lib/jvm"
# The spaCy model is not on PyPI, and holds no compiled code.
cp -r .venv/lib/python3.??/site-packages/en_core_web_sm* "$prefix/lib/python$python/site-packages"
