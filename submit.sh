#!/usr/bin/env bash
# Runs a job through spark-submit, shipping this package and the job's config file.
set -euo pipefail
root=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

usage() {
    local jobs=("$root"/jobs/*.py)
    jobs=("${jobs[@]##*/}")
    echo "Usage: submit.sh [spark-submit options] JOB [the job's options]"
    echo "JOB is one of: ${jobs[*]%.py}"
    echo "Example: ./submit.sh --master 'local[4]' run --config conf/run.toml"
}
fail() {
    echo "Error: $1" >&2
    usage >&2
    exit 2
}

# spark-submit keeps only the last --py-files or --files, so the caller's are merged with ours.
options=() py_files="" files="" master="" properties="" deploy_mode=client
while [[ ${1:-} == -* ]]; do
    case $1 in
        -h | --help) usage && exit ;;
        -v | --verbose | --supervise | --load-spark-defaults) options+=("$1") && shift && continue ;;
        --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
    esac
    (($# > 1)) || fail "$1 needs a value."
    case $1 in
        --py-files) py_files+=",$2" ;;
        --files) files+=",$2" ;;
        *) options+=("$1" "$2") ;;
    esac
    case "$1 $2" in
        "--master "* | "--remote "*) master=$2 ;;
        "--conf spark.master="*) master=${2#*=} ;;
        "--properties-file "*) properties=$2 ;;
        "--deploy-mode cluster" | "--conf spark.submit.deployMode=cluster") deploy_mode=cluster ;;
    esac
    shift 2
done
(($#)) || fail "Name a job."
job="$root/jobs/$(basename "$1" .py).py"
[[ -f $job ]] || job=${job%.py}_files.py # For `inspect`.
[[ -f $job ]] || fail "There is no job '$1'."
shift

arguments=()
while (($#)); do
    [[ $1 != --config=* ]] || set -- --config "${1#*=}" "${@:2}"
    if [[ $1 == --config && $deploy_mode == cluster && -f ${2:-} ]]; then
        files+=",$2" # It lands in the remote driver's working folder.
        arguments+=(--config "$(basename "$2")")
        shift
    else
        arguments+=("$1")
    fi
    shift
done

python=${PYSPARK_DRIVER_PYTHON:-$root/.venv/bin/python}
python=$(type -P "$python" || type -P python3) || fail "No Python was found. Run 'make setup'."
prefix=$(dirname "$(dirname "$python")")
[[ ! -d $prefix/lib/jvm ]] || export JAVA_HOME=${JAVA_HOME:-$prefix/lib/jvm}
type -P "${JAVA_HOME:+$JAVA_HOME/bin/}java" >/dev/null ||
    fail "Spark needs Java 17 or later. Set JAVA_HOME, or run 'make setup'."
submit=$(type -P "${SPARK_HOME:-$prefix}/bin/spark-submit" || type -P spark-submit) ||
    fail "spark-submit was not found. Set SPARK_HOME, or run 'make setup'."

defaults=()
if [[ $deploy_mode == client ]]; then
    export PYSPARK_DRIVER_PYTHON=$python PYSPARK_PYTHON=${PYSPARK_PYTHON:-$python}
    defaults+=(--conf "spark.pyspark.driver.python=$python" --conf spark.log.level=FATAL)
    log_config="file:${root// /%20}/sdams_spark/spark/log4j2.properties"
    defaults+=(--conf "spark.driver.defaultJavaOptions=-XX:+UseParallelGC -Dlog4j2.configurationFile=$log_config")
fi
# With no master named, a Spark that someone has installed keeps its own defaults.
if [[ -z $properties && ($master == local* || -z $master${SPARK_HOME:-}${SPARK_CONF_DIR:-}) ]]; then
    defaults+=(--properties-file "$root/conf/local.properties")
    export SPARK_LOCAL_IP=${SPARK_LOCAL_IP:-127.0.0.1}
fi

# Named by its contents, so that nothing needs removing and spark-submit can replace this shell.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sdams
digest=$(cd "$root" && find sdams_spark -type f ! -name '*.pyc' -print0 | sort -z | xargs -0 cat | cksum)
package="$cache/sdams_spark-${digest// /-}.zip"
if [[ ! -f $package ]]; then
    mkdir -p "$cache"
    "$python" -m zipfile --create "$package.$$" "$root/sdams_spark"
    mv "$package.$$" "$package"
fi

[[ -z $files ]] || options+=(--files "${files#,}")
exec "$submit" ${defaults[@]+"${defaults[@]}"} ${options[@]+"${options[@]}"} \
    --py-files "$package$py_files" "$job" ${arguments[@]+"${arguments[@]}"}
