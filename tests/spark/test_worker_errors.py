import sys

import pytest

from tests.operations.processes import succeed

TAKES = """
import sys, time
from sdams_spark.reviews.readings import open_inputs
from sdams_spark.settings.inputs import Input
from sdams_spark.spark.session import start_session

spark = start_session({"spark.master": "local[1]"})
(reading,) = open_inputs(spark, [Input(path=sys.argv[1], domain="any")], labeled=False)
for _ in range(4):
    print(len(reading.table.rows.take(5)))
    time.sleep(1)
"""


@pytest.mark.slow
def test_taking_the_first_rows_of_a_large_file_prints_no_trace(tmp_path):
    (tmp_path / "in.csv").write_text("id,text\n" + "1,A fine room with a view\n" * 400_000)
    done = succeed(sys.executable, "-c", TAKES, tmp_path / "in.csv")
    assert done.stdout.split() == ["5"] * 4 and "Traceback" not in done.stderr
