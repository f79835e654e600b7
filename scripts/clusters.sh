#!/usr/bin/env bash
# Sets up the folder $1 for `make test-clusters`: Hadoop's servers and its connector for S3, at the
# version that Spark bundles, and Kubernetes' schemas.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$1 python=${2:-.venv/bin/python}
[[ ! -d .venv/lib/jvm ]] || export JAVA_HOME=$PWD/.venv/lib/jvm

jars=$("$python" -c 'import pyspark; print(pyspark.__path__[0])')/jars
version=$(basename "$jars"/hadoop-client-api-*.jar .jar) && version=${version##*-}
[[ ! -f $prefix/ready-$version ]] || exit 0
rm -rf "$prefix"/{ready-*,servers,connector,kubernetes}

# fetch FOLDER GROUP NAME VERSION: by Spark's own Ivy, whose cache also serves spark.jars.packages.
fetch() {
    "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$jars"/ivy-*.jar -error -cache "$prefix/ivy/cache" \
        -dependency "${@:2}" -confs default -symlink -retrieve "$prefix/$1/[artifact]-[revision].[ext]"
}
fetch servers org.apache.hadoop hadoop-client-minicluster "$version"
fetch servers org.bouncycastle bcpkix-jdk18on 1.82 # The ResourceManager needs it, and does not say.
fetch connector org.apache.hadoop hadoop-aws "$version"
"$python" -m venv "$prefix/kubernetes"
"$prefix/kubernetes/bin/python" -m pip install --quiet --disable-pip-version-check kubernetes-validate
touch "$prefix/ready-$version"
