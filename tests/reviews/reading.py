import io
import zipfile

import xlsxwriter

from sdams_spark.reviews.accounting import audited_rows
from sdams_spark.reviews.readings import open_inputs
from sdams_spark.settings.inputs import Input


def audited(spark, path, labeled=None, **options):
    return audited_rows(open_inputs(spark, [Input(path=str(path), domain="d", **options)], labeled))


def read(spark, path, **options):
    """(text, label) of each usable row, and the counts of each group of files."""
    counts, rows = audited(spark, path, **options)
    return [(row.text, row.label) for row in rows.collect() if row.reason is None], counts


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def workbook(options=(), merged=(), **sheets):
    file = io.BytesIO()
    options = {"strings_to_formulas": False, "default_date_format": "dd/mm/yyyy", **dict(options)}
    with xlsxwriter.Workbook(file, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for cells in merged:
                sheet.merge_range(cells, None)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()
