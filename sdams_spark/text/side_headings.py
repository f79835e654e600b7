"""The headings under which a liked and a disliked column join a review's text."""

import pyarrow as pa
import pyarrow.compute as pc

# The tab tells ours from a heading that the writer typed.
LIKED_HEADING, DISLIKED_HEADING = "Pros:\t\n", "Cons:\t\n"
_EITHER = f"(?:{LIKED_HEADING}|{DISLIKED_HEADING})"


def without_side_headings(texts: pa.Array) -> pa.Array:
    """The columns joined as sentences, for a reader that would take the headings for words."""
    if not pc.any(pc.match_substring_regex(texts, "\t")).as_py():
        return texts
    texts = pc.replace_substring_regex(texts, f"^{_EITHER}", "")
    return pc.replace_substring_regex(texts, f"\n\n{_EITHER}", ". ")
