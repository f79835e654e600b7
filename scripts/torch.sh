#!/usr/bin/env bash
# Sets up the folder $1 with the second opinion's libraries, on top of the packages in .venv.
# They stay out of .venv, where spaCy would import PyTorch at every start.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/conda.sh
prefix=$1
[[ ! -f $prefix/ready ]] || exit 0

ask() { .venv/bin/python -c "import numpy, site, sysconfig; print($1)"; }
python=$(ask "sysconfig.get_python_version()")
# PyPI's PyTorch brings several GB of GPU libraries.
conda_install "$prefix" "python=$python" "numpy=$(ask "numpy.__version__[:3]")" pip pytorch-cpu
# conda's numpy loads conda's C++ library, which PyTorch needs, before a wheel can load the system's.
echo "import numpy, site; site.addsitedir($(ask "repr(site.getsitepackages()[0])"))" \
    >"$prefix/lib/python$python/site-packages/venv.pth"
[[ ! -d .venv/lib/jvm ]] || ln -sfn "$PWD/.venv/lib/jvm" "$prefix/lib/jvm"
"$prefix/bin/python" -m pip install --quiet transformers
touch "$prefix/ready"
