"""The one reading of a review: its label, its clauses with their sides, and their themes."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.model.clause_sides import judge_clauses
from sdams_spark.serving.run_models import RunModels
from sdams_spark.text.clauses import split_clauses
from sdams_spark.text.markup import plain_text
from sdams_spark.themes.matcher import ThemeMatcher
from sdams_spark.themes.model import Theme, ThemeList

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
0 to 1, and `score` is the clause's score times that. Where `theme` is "Other", `detail` names
the found theme in the clause, if there is one.
"""


@dataclass(frozen=True)
class Read:
    written: pa.Array
    """The reviews as plain text."""
    texts: pa.Array
    """The same without the domain's boilerplate. This is what was read."""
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

    @property
    def is_blank(self) -> NDArray[np.bool_]:
        """Such a row is no review, and counts nowhere."""
        return np.asarray(pc.equal(pc.utf8_trim_whitespace(self.texts), ""))


def read_reviews(models: RunModels, domain: str, texts: pa.Array) -> Read:
    """The tables are in the order of the text within each language."""
    written = plain_text(texts).fill_null("")
    texts = models.as_read(domain, written)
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
        found = split_clauses(own, lexicon.spec.language)
        sides = judge_clauses(found, lexicon, np.nan_to_num(log_odds[rows]))
        if themes and len(found):
            matcher = _matcher(themes)
            at, numbers, side, strength = matcher.match(
                found.texts, rows[found.rows], sides, written
            )
            columns = [
                sum(map(len, clauses)) + at,
                rows[found.rows[at]],
                matcher.names.take(numbers),
            ]
            columns += [side, strength, sides.scores[at] * strength, matcher.details.take(numbers)]
            mentions.append(pa.table(columns, schema=MENTIONS))
        columns = [rows[found.rows], found.starts, found.ends, found.texts]
        clauses.append(pa.table([*columns, sides.sides, sides.scores, sides.own], schema=CLAUSES))
    tables = (pa.concat_tables(parts).combine_chunks() for parts in (clauses, mentions))
    return Read(written, texts, pa.array(languages, pa.string()), log_odds, *tables)


def shown_themes(models: RunModels, domain: str) -> list[Theme]:
    """Those that `read_reviews` can give. Lists of one name, in any language, are one theme."""
    themes: dict[str, Theme] = {}
    for theme in (theme for listed in _lists(models, domain) for theme in listed.counted):
        if themes.setdefault(theme.name, theme).kind != theme.kind:
            themes[theme.name] = themes[theme.name].model_copy(update={"kind": "subject"})
    return list(themes.values())


def theme_names(models: RunModels, domain: str) -> list[str]:
    return [theme.name for theme in shown_themes(models, domain)]


def other_names(models: RunModels, domain: str) -> list[str]:
    """The found themes that are counted as "Other": the values of a mention's `detail`."""
    lists = (listed for listed in _lists(models, domain) if listed.only_given)
    found = (t.name for listed in lists for t in listed.ranked if t.shown and not t.is_given)
    return list(dict.fromkeys(found))


def _lists(models: RunModels, domain: str) -> list[ThemeList]:
    stored = (model.themes for model in models.languages(domain).values())
    return [_matcher(themes).listed for themes in stored if themes]


@lru_cache(maxsize=256)
def _matcher(stored: bytes) -> ThemeMatcher:
    """Remembered, so that a Python worker indexes a list once for all of its tasks."""
    return ThemeMatcher(ThemeList.model_validate_json(stored))
