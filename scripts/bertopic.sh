#!/usr/bin/env bash
# Sets up the folder $1 with BERTopic, for its benchmark, on top of the packages in .venv.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$1
[[ ! -f $prefix/ready ]] || exit 0

.venv/bin/python -m venv --system-site-packages "$prefix"
"$prefix/bin/python" -m pip install --quiet hdbscan umap-learn
# It is given its vectors, so it needs neither sentence-transformers nor PyTorch.
"$prefix/bin/python" -m pip install --quiet --no-deps "bertopic==0.17.*"
touch "$prefix/ready"
