from sdams_spark.tables.workbooks import Workbook
from tests.reviews.reading import workbook


def test_a_cell_that_is_merged_down_is_in_each_of_its_rows():
    rows = [["Report"], ["branch", "text"], ["Leeds", "a"], [None, "b"], [], [None, "c"]]
    content = workbook(merged=["B2:C2", "B4:B6"], Data=[[], *([None, *row] for row in rows)])
    found = ["|".join(row) for row in Workbook(content, "f").rows("Data")]
    assert found == ["|", "Report|", "branch|text", "Leeds|a", "Leeds|b", "|", "|c"]
