"""Finds and identifies a spaCy pipeline's files, without the seconds that importing spaCy takes."""

import hashlib
import json
from importlib.util import find_spec
from pathlib import Path

from sdams_spark.common.errors import InputError


def locate_model(model: str) -> Path:
    """The folder of a pipeline that is given by its package's name or by a path."""
    package = find_spec(model) if model.isidentifier() else None
    folder = Path(package.origin).parent if package and package.origin else Path(model)
    for config in (*folder.glob("config.cfg"), *folder.glob("*-*/config.cfg")):
        return config.parent
    raise InputError(
        f"The spaCy pipeline '{model}' is not installed, and is not a pipeline's folder. Install "
        f"it with `python -m spacy download {model}` or from conda-forge (spacy-model-{model})."
    )


def model_fingerprint(model: str) -> str:
    """Identifies a pipeline by its contents, wherever it is installed."""
    folder = locate_model(model)
    digest = hashlib.sha256()
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        digest.update(file.read_bytes())
    version = json.loads((folder / "meta.json").read_bytes())["version"]
    return f"{version}+{digest.hexdigest()[:12]}"
