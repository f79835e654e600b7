"""The manual's examples, ready to run."""

import io
import re
import shlex

import pandas as pd

from sdams_spark.cli import sample
from tests.helpers import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def readme_commands(folder):
    """The arguments of each `sdams` command. The files that they read are written to the folder."""
    lines = "".join(blocks("README.md", "sh")).replace("\\\n", "").splitlines()
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("sdams ")]
    for name in set(re.findall(r"=(\w+\.(?:csv|xlsx))", " ".join(lines))):
        path = folder / name
        table = sample.as_csv(path.stem if path.stem in sample.DOMAINS else "kitchen")
        if path.suffix == ".csv":
            path.write_text(table)
        else:
            pd.read_csv(io.StringIO(table)).to_excel(path, index=False, engine="xlsxwriter")
    return commands
