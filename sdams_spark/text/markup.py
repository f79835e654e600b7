"""Turns a review as it was published into plain text."""

import html
import re

import pyarrow as pa
import pyarrow.compute as pc

MAX_REVIEW_CHARS = 50_000
"""Longer reviews are cut to this length, in training and in scoring alike."""
TAG_BREAK = "\t\t\n"
"""The line break for a tag such as <br>. The tabs mark it for readers that need a space there."""

# Only real tag syntax goes, so "<3", "a < b" and "<cheap and nasty>" survive.
_TAG = re.compile(
    r"""</?[a-z][a-z0-9]{0,15}(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*+\s*/?>""",
    re.IGNORECASE,
)
_LINE_TAG = re.compile(r"</?(?:br|p|li|div|tr|h\d)\b", re.IGNORECASE)
# The semicolon is required, or "cheap&nothing" would be read as holding "&not".
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,30});")


def plain_text(texts: pa.Array) -> pa.Array:
    """Cut each text to the length limit and strip its markup. Nulls stay null."""
    if (pc.max(pc.binary_length(texts)).as_py() or 0) > MAX_REVIEW_CHARS:
        texts = pc.utf8_slice_codeunits(texts, 0, MAX_REVIEW_CHARS)
    # One literal a pass: the regex engine then scans with memchr, many times faster than a class.
    marked_up = pc.or_(pc.match_substring_regex(texts, "<"), pc.match_substring_regex(texts, "&"))
    marked_up = marked_up.fill_null(False)
    stripped = map(_strip_markup, texts.filter(marked_up).to_pylist())
    return pc.replace_with_mask(texts, marked_up, pa.array(stripped, texts.type))


def _strip_markup(text: str) -> str:
    """Decode HTML entities, even doubly escaped ones, and put white space in place of each tag."""
    return _TAG.sub(_blank, _ENTITY.sub(_decode_entity, text))


def _blank(tag: re.Match[str]) -> str:
    return TAG_BREAK if _LINE_TAG.match(tag[0]) else " "


def _decode_entity(match: re.Match[str]) -> str:
    return html.unescape(f"&{match[1]};")
