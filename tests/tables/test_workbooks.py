from sdams_spark.tables.workbooks import Workbook
from tests.reviews.reading import workbook, zipped


def test_a_cell_that_is_merged_down_is_in_each_of_its_rows():
    rows = [["Report"], ["branch", "text"], ["Leeds", "a"], [None, "b"], [], [None, "c"]]
    content = workbook(merged=["B2:C2", "B4:B6"], Data=[[], *([None, *row] for row in rows)])
    found = ["|".join(row) for row in Workbook(content, "f").rows("Data")]
    assert found == ["|", "Report|", "branch|text", "Leeds|a", "Leeds|b", "|", "|c"]


def test_an_opendocument_sheet_is_read():
    rows = "".join(
        '<table:table-row><table:table-cell office:value-type="string">'
        f"<text:p>{cell}</text:p></table:table-cell></table:table-row>"
        for cell in ("text", "Fine")
    )
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<office:body><table:table table:name="Data">{rows}</table:table></office:body>',
    }
    assert list(Workbook(zipped(parts), "a.ods").rows("Data")) == [["text"], ["Fine"]]
