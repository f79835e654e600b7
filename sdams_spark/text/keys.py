"""What identifies a review: a hash of its plain text on one line. It must never change."""

import hashlib

import pyarrow as pa
import pyarrow.compute as pc

KEY_BYTES, ID_BYTES = 16, 8
_SPACES = r"[ \t-\r\xa0]{2,}|[\t\n\r\xa0]"


def on_one_line(texts: pa.Array) -> pa.Array:
    return pc.ascii_trim(pc.replace_substring_regex(texts, _SPACES, " "), " ")


def review_keys(texts: pa.Array) -> list[bytes]:
    lines = on_one_line(texts).cast(pa.binary()).to_pylist()
    return [hashlib.sha256(line).digest()[:KEY_BYTES] for line in lines]


def review_ids(texts: pa.Array) -> pa.Array:
    """Short keys for sheets. The letter keeps a spreadsheet from taking one for a number."""
    return pa.array((f"r{key[:ID_BYTES].hex()}" for key in review_keys(texts)), pa.string())
