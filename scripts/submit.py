"""The work of submit.sh. It uses the standard library alone, as a cluster's gateway may be bare."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[1]
JOBS = {path.stem: path for path in sorted(ROOT.glob("jobs/*.py"))}
USAGE = f"""Usage: submit.sh [spark-submit options] JOB [the job's options]
JOB is one of: {" ".join(JOBS)}
Example: ./submit.sh --master 'local[4]' run --config conf/run.toml"""

MASTER, REMOTE, DEPLOY_MODE = "spark.master", "spark.remote", "spark.submit.deployMode"
FILES, PY_FILES = "spark.files", "spark.submit.pyFiles"
SWITCHES = ("-v", "--verbose", "--supervise", "--load-spark-defaults")
FLAGS = {
    "--master": MASTER,
    "--remote": REMOTE,
    "--deploy-mode": DEPLOY_MODE,
    "--files": FILES,
    "--py-files": PY_FILES,
}
VARIABLES = {"MASTER": MASTER, "SPARK_REMOTE": REMOTE, "DEPLOY_MODE": DEPLOY_MODE}
SHIPPED, WRITTEN = ("config", "words", "themes", "coded"), ("store", "output")
S3A = "spark.hadoop.fs.s3a"
NOTIFY = "SDAMS_NOTIFY"
COLLECTOR = re.compile(r"-XX:\+Use\w+GC\b")


def main(arguments: list[str]) -> None:
    options, job, arguments = split_call(arguments)
    submit = find_spark_submit()
    variables = site_environment(submit)
    properties = effective_properties(options, variables)
    call = (submit, options, job, variables, properties)
    arguments, urls = without_urls(arguments)
    urls = urls_for_the_driver(urls, properties) if job.stem == "alerts" else urls
    if not urls:
        os.execv(submit, spark_submit(*call, arguments))
    # Spark logs a job's arguments and properties, and YARN its variables, so URLs go in a file.
    with tempfile.NamedTemporaryFile("w", prefix="sdams-notify-", encoding="utf-8") as file:
        print(*urls, sep="\n", file=file, flush=True)
        child = subprocess.Popen(spark_submit(*call, [*arguments, "--notify", f"@{file.name}"]))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda received, _: child.send_signal(received))
        sys.exit(child.wait())


def spark_submit(
    submit: str,
    options: list[list[str]],
    job: Path,
    variables: dict[str, str],
    properties: dict[str, str],
    arguments: list[str],
) -> list[str]:
    """The command."""
    ours = {PY_FILES: [str(zipped_package())], FILES: []}
    defaults = s3_defaults(variables)
    if properties.get(DEPLOY_MODE) == "cluster":
        os.environ.pop("PYSPARK_DRIVER_PYTHON", None)  # Spark would hand it to the remote driver.
        arguments, ours[FILES] = for_a_remote_driver(arguments)
    else:
        java_options = Path(variables["SPARK_CONF_DIR"], "java-opts")
        said = [options, properties, variables, java_options.is_file() and java_options.read_text()]
        defaults |= client_defaults(properties, has_collector=bool(COLLECTOR.search(repr(said))))

    command = [submit]
    for key, value in defaults.items():
        if key not in properties:
            command += ["--conf", f"{key}={value}"]
    command += [word for option in options if FLAGS.get(option[0]) not in ours for word in option]
    if any(option[0] == "--properties-file" for option in options):
        command.append("--load-spark-defaults")
    # Each of these flags replaces every other list, so ours must repeat the caller's or the site's.
    for flag in ("--files", "--py-files"):
        theirs = [option[1] for option in options if option[0] == flag]
        paths = [*ours[FLAGS[flag]], *(theirs or [properties.get(FLAGS[flag], "")])]
        if any(paths):
            command += [flag, ",".join(filter(None, paths))]
    return [*command, str(job), *arguments]


def without_urls(arguments: list[str]) -> tuple[list[str], list[str]]:
    """The job's other arguments, and the values of --notify and of --set alerts.notify."""
    kept, urls, words = [], [], iter(arguments)
    for word in words:
        flag, equals, value = word.partition("=")
        if flag not in ("--notify", "--set"):
            kept.append(word)
            continue
        value = value if equals else next(words, "")
        key, _, setting = value.partition("=")
        if flag == "--notify":
            urls.append(value)
        elif key.strip() == "alerts.notify":
            urls += re.findall(r"""[^\s"'\[,][^\s"']*(?<!\])""", setting)
        else:
            kept += [flag, value]
    return kept, urls


def urls_for_the_driver(urls: list[str], properties: dict[str, str]) -> list[str]:
    """The URLs, with each @PATH read here. Given none, a remote driver gets $SDAMS_NOTIFY."""
    is_remote = properties.get(DEPLOY_MODE) == "cluster"
    secret = f"spark.kubernetes.driver.secretKeyRef.{NOTIFY}"
    if is_remote and not urls and NOTIFY in os.environ and secret not in properties:
        urls = [os.environ[NOTIFY]]
    if is_remote and urls and properties.get(MASTER, "").startswith("k8s"):
        fail(
            f"Kubernetes would leave the URL in its upload folder. Set {secret}=SECRET:KEY instead."
        )
    try:
        urls = [
            Path(u[1:]).expanduser().read_text("utf-8-sig") if u[:1] == "@" else u for u in urls
        ]
    except OSError as error:
        fail(f"The file of --notify cannot be read: {error.strerror}.")
    if not all(map(str.strip, urls)):
        fail(f"--notify or ${NOTIFY} is empty. Give it a URL, or leave it out.")
    return urls


def fail(message: str) -> NoReturn:
    print(f"Error: {message}\n{USAGE}", file=sys.stderr)
    sys.exit(2)


def split_call(words: list[str]) -> tuple[list[list[str]], Path, list[str]]:
    """spark-submit's options, each with its value; the job; and the job's arguments."""
    options = []
    while words and words[0].startswith("-"):
        flag, equals, value = words.pop(0).partition("=")
        if flag in ("-h", "--help"):
            print(USAGE)
            sys.exit()
        if flag in SWITCHES:
            options.append([flag])
        elif equals or words:
            options.append([flag, value if equals else words.pop(0)])
        else:
            fail(f"{flag} needs a value.")
    if not words:
        fail("Name a job.")
    name = Path(words[0]).stem
    job = JOBS.get(name) or JOBS.get(f"{name}_files")  # `inspect` would hide a module of Python's.
    return options, job or fail(f"There is no job '{words[0]}'."), words[1:]


def find_spark_submit() -> str:
    bundled = Path(sys.prefix, "lib", "jvm")
    if bundled.is_dir():
        os.environ.setdefault("JAVA_HOME", str(bundled))
    java = Path(os.environ["JAVA_HOME"], "bin", "java") if os.environ.get("JAVA_HOME") else "java"
    if not shutil.which(str(java)):
        fail("Spark needs Java 17 or later. Set JAVA_HOME, or run 'make setup'.")
    # pip's spark-submit would ask the first Python on the PATH for its home.
    is_pips = not os.environ.get("SPARK_HOME") and Path(sys.prefix, "bin/spark-submit").exists()
    if is_pips and (pyspark := find_spec("pyspark")) and pyspark.origin:
        os.environ["SPARK_HOME"] = str(Path(pyspark.origin).parent)
    beside = Path(os.environ.get("SPARK_HOME") or sys.prefix, "bin", "spark-submit")
    found = shutil.which(str(beside)) or shutil.which("spark-submit")
    return found or fail("spark-submit was not found. Set SPARK_HOME, or run 'make setup'.")


def effective_properties(options: list[list[str]], variables: dict[str, str]) -> dict[str, str]:
    """What spark-submit will conclude. Each source here overrules those before it."""
    properties = {key: variables[name] for name, key in VARIABLES.items() if variables.get(name)}

    def values(*flags: str) -> list[str]:
        return [option[1] for option in options if option[0] in flags]

    defaults = Path(variables["SPARK_CONF_DIR"], "spark-defaults.conf")
    if defaults.is_file():
        properties.update(read_properties(defaults))
    for file in values("--properties-file")[-1:] + values("--extra-properties-file"):
        properties.update(read_properties(Path(file)))
    properties.update(setting.partition("=")[::2] for setting in values("--conf", "-c"))
    properties.update((FLAGS[option[0]], option[1]) for option in options if option[0] in FLAGS)
    return properties


def site_environment(submit: str) -> dict[str, str]:
    """The variables once the site's spark-env.sh has run. SPARK_CONF_DIR is always among them."""
    home = os.environ.get("SPARK_HOME") or Path(submit).resolve().parents[1]
    site = os.environ.get("SPARK_CONF_DIR") or str(Path(home, "conf"))
    variables = dict(os.environ)
    if (script := Path(site, "spark-env.sh")).is_file():
        source = ["bash", "-c", 'set -a; . "$0" >/dev/null; env -0', str(script)]
        printed = os.fsdecode(subprocess.run(source, stdout=subprocess.PIPE).stdout)
        variables = dict(entry.partition("=")[::2] for entry in printed.split("\0"))
    return {**variables, "SPARK_CONF_DIR": variables.get("SPARK_CONF_DIR") or site}


def read_properties(file: Path) -> dict[str, str]:
    """Java's format: `#` or `!` comments, `=`, `:` or spaces after a key, and `\\` escapes."""
    try:
        text = file.read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        fail(f"The properties file '{file}' cannot be read: {error.strerror}.")
    entry = r"^[ \t]*(?:[#!].*|([^\s=:]+)[ \t]*[=:]?[ \t]*((?:\\[\s\S]|[^\\\n])*))"
    return {
        key: re.sub(r"\\(?:\n[ \t]*|(.))", r"\1", value).strip()
        for key, value in re.findall(entry, text, re.MULTILINE)
        if key
    }


def client_defaults(properties: dict[str, str], has_collector: bool) -> dict[str, str]:
    """For a driver on this machine. Whatever the caller or the site has set wins over these."""
    os.environ["PYSPARK_DRIVER_PYTHON"] = sys.executable
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    log_config = (ROOT / "sdams_spark/spark/log4j2.properties").as_uri()
    collector = "" if has_collector else "-XX:+UseParallelGC "  # Java refuses to start with two.
    defaults = {
        "spark.pyspark.driver.python": sys.executable,
        "spark.log.level": "FATAL",
        "spark.driver.defaultJavaOptions": f"{collector}-Dlog4j2.configurationFile={log_config}",
    }
    if REMOTE not in properties and properties.get(MASTER, "local").startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        defaults.update(read_properties(ROOT / "conf/local.properties"))
    return defaults


def s3_defaults(variables: dict[str, str]) -> dict[str, str]:
    """Points Spark's S3 connector at the server in AWS's variables, which `sdams status` uses."""
    endpoint = variables.get("AWS_ENDPOINT_URL_S3") or variables.get("AWS_ENDPOINT_URL")
    if not endpoint:
        return {}
    region = variables.get("AWS_REGION") or variables.get("AWS_DEFAULT_REGION")
    defaults = {f"{S3A}.endpoint": endpoint, f"{S3A}.path.style.access": "true"}
    return defaults | ({f"{S3A}.endpoint.region": region} if region else {})


def for_a_remote_driver(arguments: list[str]) -> tuple[list[str], list[str]]:
    """The job's arguments, and the files to ship, which land under their names alone."""
    files: dict[str, Path] = {}

    def remote(key: str, path: str) -> str:
        file = Path(path).expanduser().absolute()
        if key in WRITTEN and not urlsplit(path).scheme and not path.startswith("/"):
            fail(f"In cluster deploy mode the {key} '{path}' would be lost. Give a URI.")
        if key in WRITTEN or not file.is_file():
            return path
        if not files.setdefault(file.name, file).samefile(file):
            fail(f"Two files to ship are named '{file.name}'. Rename one.")
        return file.name

    passed, given, words = [], {}, iter(arguments)
    for word in words:
        flag, equals, value = word.partition("=")
        if not flag.startswith("--") or flag[2:] not in (*SHIPPED, *WRITTEN, "notify", "set"):
            passed.append(word)
            continue
        key, value = flag[2:], value if equals else next(words, "")
        if key == "notify":
            value = "@" + remote(key, value[1:])
        elif key != "set":
            given[key], value = value, remote(key, value)
        elif (key := value.partition("=")[0].strip()) in (*SHIPPED, *WRITTEN):
            given[key] = from_toml(value).get(key, value.partition("=")[2])
            value = assignment(key, given[key], remote)
        passed += [flag, value]
    config = Path(given.get("config", "")).expanduser()
    settings = from_toml(config.read_text("utf-8-sig", "replace")) if config.is_file() else {}
    for key, paths in settings.items():
        if key in (*SHIPPED, *WRITTEN) and key not in given:
            passed += ["--set", assignment(key, paths, remote)]
    return passed, [file.as_uri() for file in files.values()]


def assignment(key: str, paths: Any, remote: Callable[[str, str], str]) -> str:
    """A value for --set, with a path or a list of them as the remote driver will find it."""
    is_list = isinstance(paths, list)
    found = [remote(key, str(path)) for path in (paths if is_list else [paths])]
    return f"{key}={json.dumps(found if is_list else found[0], ensure_ascii=False)}"


def from_toml(text: str) -> dict[str, Any]:
    """Nothing if it is not TOML, which the job will report, or if this Python is before 3.11."""
    with suppress(ImportError, ValueError):
        import tomllib

        return tomllib.loads(text)
    return {}


def zipped_package() -> Path:
    """Named by its contents, so that nothing needs removing once spark-submit has taken over."""
    files = {
        str(path.relative_to(ROOT)): path.read_bytes()
        for path in sorted(ROOT.glob("sdams_spark/**/*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    digest = hashlib.sha256(repr(files).encode()).hexdigest()[:16]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sdams")
    package = cache / f"sdams_spark-{digest}.zip"
    if not package.exists():
        cache.mkdir(parents=True, exist_ok=True)
        partial = package.with_suffix(f".{os.getpid()}")
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in files:
                archive.write(ROOT / name, name)
        partial.replace(package)
    return package


if __name__ == "__main__":
    main(sys.argv[1:])
