"""A language model's agreement with people's coding, and its tokens. It needs a running server."""

import json
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

from sdams_spark.privacy.masking import mask_text
from sdams_spark.settings.job import load_settings
from sdams_spark.sheet.client import LanguageModel, tokens_in
from sdams_spark.sheet.coding import code_rows, task_for
from sdams_spark.sheet.sheet import Review, Sheet
from sdams_spark.store.storage import open_storage


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--llm-url", required=True)
@click.option("--llm-model", required=True)
@click.option("--set", "name", default="tv", help="A set of coded.parquet.")
@click.option("--count", default=200)
@click.option("--output", required=True, help="The sheet. A rerun goes on with it.")
def main(data: Path, llm_url: str, llm_model: str, name: str, count: int, output: str) -> None:
    sets = pd.read_parquet(data / "coded.parquet").groupby("set")
    codebooks = {
        key: dict.fromkeys(sorted(rows.themes.explode().dropna().unique()), "")
        for key, rows in sets
    }
    rows = sets.get_group(name).head(count)  # The file is shuffled.
    drawn = [Review(name, f"r{at}", t, mask_text(t, "en"), 0) for at, t in enumerate(rows.text)]
    llm = {"url": llm_url, "model": llm_model, "timeout": 600}
    settings = load_settings(None, {"output": output, "llm": llm})
    sheet = Sheet(settings, lambda location: open_storage(location, None))
    sheet.extend(drawn, count)
    code_rows(sheet, drawn, codebooks, model := LanguageModel(settings.llm))

    binarizer = MultiLabelBinarizer().fit([[*codebooks[name]]])
    truth = binarizer.transform(rows.themes)
    answers = binarizer.transform(
        {*r.get("themes", "").split("; ")} - {"", "none"} for r in sheet.rows
    )
    constant = np.zeros_like(truth)
    constant[:, truth.sum(0).argmax()] = 1
    figures = {
        "coded": sum(bool(row.get("coder")) for row in sheet.rows),
        **{
            f"{whose}: precision, recall, F1": precision_recall_fscore_support(
                truth, said, average="micro"
            )[:3]
            for whose, said in (("the model", answers), ("the commonest theme", constant))
        },
        "counted tokens a review, in and out": np.mean(model.usage, 0).tolist(),
        "estimated tokens a review": {
            key: np.mean([tokens_in(task_for(codebooks[key]) + json.dumps(t)) for t in own.text])
            for key, own in sets
        },
    }
    click.echo(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
