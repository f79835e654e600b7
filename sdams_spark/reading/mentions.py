"""One scan of some reviews: each one's label, its clauses with their sides, and their themes."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sdams_spark.model.clause_sides import judge_clauses
from sdams_spark.model.lexicon import Lexicon
from sdams_spark.model.themes import ThemeList, ThemeMatcher
from sdams_spark.serving.run_models import RunModels
from sdams_spark.text.clauses import split_clauses
from sdams_spark.text.markup import plain_text

CLAUSES = pa.schema(
    dict.fromkeys(("row", "start", "end"), pa.int64())
    | {"text": pa.string(), "side": pa.int8(), "score": pa.float64(), "own": pa.float64()}
)
"""`start` and `end` are in bytes of the plain text. `score` is the log-odds of praise in context.
`own` is that of its words alone, which owes nothing to the review's other clauses."""
MENTIONS = pa.schema(
    {"clause": pa.int64(), "row": pa.int64(), "theme": pa.string(), "side": pa.int8()}
    | {"strength": pa.float64(), "score": pa.float64(), "detail": pa.string()}
)
"""A row for each clause and each of its themes. A clause on a subject that fits no theme has a
null `theme`, and a general verdict has no row. `strength` is how surely it is on the theme, from
0 to 1, and `score` is the clause's score times that. `detail` is its specific complaint or praise.
"""


@dataclass(frozen=True)
class Read:
    texts: pa.Array
    """The reviews as plain text."""
    languages: pa.Array
    """Of the model that read each; null if none could."""
    log_odds: NDArray[np.float64]
    """NaN for a review that gets no label."""
    clauses: pa.Table
    mentions: pa.Table

    @property
    def labels(self) -> NDArray[np.int8]:
        """1, -1, or 0 for none."""
        return np.where(np.isnan(self.log_odds), 0, np.where(self.log_odds > 0, 1, -1)).astype("i1")


def read_reviews(models: RunModels, domain: str, texts: pa.Array) -> Read:
    """The tables are in the order of the text within each language."""
    texts = plain_text(texts).fill_null("")
    languages, log_odds = np.full(len(texts), None), np.full(len(texts), np.nan)
    clauses, mentions = [CLAUSES.empty_table()], [MENTIONS.empty_table()]
    for language, rows in models.by_language(domain, texts):
        if language is None:
            continue
        own = texts if len(rows) == len(texts) else texts.take(rows)
        lexicon, themes = models.lexicon(domain, language), models.stored(domain, language).themes
        scores, _, known = lexicon.read(own)
        languages[rows], log_odds[rows] = language, np.where(known, scores, np.nan)
        log_odds[rows] *= lexicon.model.slope
        found = _clauses(own, rows, lexicon, np.nan_to_num(log_odds[rows]))
        if themes and len(found):
            mentions.append(_mentions(found, sum(map(len, clauses)), _matcher(themes)))
        clauses.append(found)
    tables = (pa.concat_tables(parts).combine_chunks() for parts in (clauses, mentions))
    return Read(texts, pa.array(languages, pa.string()), log_odds, *tables)


def theme_names(models: RunModels, domain: str) -> list[str]:
    """Those that `read_reviews` can give. One name in two languages is one theme."""
    lists = (_matcher(each.themes) for each in models.languages(domain).values() if each.themes)
    return list(dict.fromkeys(t.name for each in lists for t in each.listed.themes if t.shown))


def _clauses(texts: pa.Array, rows: NDArray, lexicon: Lexicon, log_odds: NDArray) -> pa.Table:
    found = split_clauses(texts, lexicon.spec.language)
    own, scores, sides = judge_clauses(found, lexicon, log_odds)
    columns = [rows[found.rows], found.starts, found.ends, found.texts, sides, scores, own]
    return pa.table(columns, schema=CLAUSES)


def _mentions(clauses: pa.Table, first: int, matcher: ThemeMatcher) -> pa.Table:
    documents = matcher.encode(clauses["text"].combine_chunks())
    found = matcher.matches(documents, clauses["row"].to_numpy())
    rows, sides, scores = (clauses[n].to_numpy()[found.clauses] for n in ("row", "side", "score"))
    details = matcher.details_of(documents, found, sides)
    columns = [first + found.clauses, rows, matcher.names.take(found.themes), sides]
    columns += [found.strengths, scores * found.strengths, details]
    return pa.table(columns, schema=MENTIONS)


@lru_cache(maxsize=256)
def _matcher(stored: bytes) -> ThemeMatcher:
    """Remembered, so that a Python worker indexes a list once for all of its tasks."""
    return ThemeMatcher(ThemeList.model_validate_json(stored))
