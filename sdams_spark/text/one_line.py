"""A text on one line: the form from which its key is made, so it must never change."""

import pyarrow as pa
import pyarrow.compute as pc

_SPACES = r"[ \t-\r\xa0]{2,}|[\t\n\r\xa0]"


def on_one_line(texts: pa.Array) -> pa.Array:
    return pc.ascii_trim(pc.replace_substring_regex(texts, _SPACES, " "), " ")
