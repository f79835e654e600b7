"""Sheets made without Spark, and read and edited without the product's code."""

import csv

from sdams_spark.settings.job import load_settings
from sdams_spark.sheet.sheet import Review, Sheet
from sdams_spark.store.storage import open_storage

CODEBOOKS = {"hotels": {"Staff": "How guests were treated", "Rooms": ""}}


def reviews(texts):
    return [Review("hotels", f"r{at}", text, text, len(texts)) for at, text in enumerate(texts)]


def write_sheet(path, drawn, count=None, codebooks=CODEBOOKS, **keys):
    settings = load_settings(None, {"output": str(path), **keys})
    sheet = Sheet(settings, lambda folder: open_storage(folder, None))
    sheet.extend(drawn, count or len(drawn))
    sheet.list_themes(codebooks)
    sheet.save()
    return sheet


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list({key: 0 for row in rows for key in row}), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path
