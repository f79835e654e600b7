"""A model's weights as Parquet, and the record that goes with them."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from sdams_spark.model.lexicon import Lexicon
from sdams_spark.model.linear import PARTS, LinearModel
from sdams_spark.store.manifest import ModelRecord
from sdams_spark.text.terms.specs import TAGGED, feature_spec, tagged_terms
from sdams_spark.text.terms.term import Terms
from sdams_spark.themes.model import ThemeList

_NUMBERS = [each.name for each in fields(LinearModel) if each.name not in PARTS]


@dataclass(frozen=True)
class StoredModel:
    """A lexicon in the form in which it is stored, and sent to executors."""

    record: ModelRecord
    content: bytes
    themes: bytes | None = None
    """Its `ThemeList` as JSON. A model of release 0.1 or 0.2 has none."""

    def __hash__(self) -> int:
        return hash(self.record.sha256)

    @classmethod
    def of(cls, lexicon: Lexicon, **details: Any) -> "StoredModel":
        """`details` has the rest of the record."""
        columns = {"term": lexicon.terms.spellings, "kind": lexicon.terms.kind_names()}
        content = to_parquet(pa.table(columns | {p: getattr(lexicon.model, p) for p in PARTS}))
        details |= {name: getattr(lexicon.model, name) for name in _NUMBERS} | {
            "sha256": hashlib.sha256(content).hexdigest(),
            "terms": len(lexicon.terms),
            "features": lexicon.spec.name,
            "features_version": lexicon.spec.version,
            "language": lexicon.spec.language,
            "tagger": lexicon.tagger,
            "user_terms": sorted(lexicon.user_terms),
        }
        return cls(ModelRecord(**details), content)

    def open(self) -> Lexicon:
        table, record = from_parquet(self.content), self.record
        model = LinearModel(
            **{part: table[part].to_numpy() for part in PARTS},
            **{name: getattr(record, name) for name in _NUMBERS},
        )
        spec = feature_spec(record.features, record.features_version, record.language)
        user_terms = frozenset(record.user_terms)
        return Lexicon(spec, _terms(table, record), model, record.tagger, user_terms)  # type: ignore[arg-type]

    def open_themes(self) -> ThemeList | None:
        return ThemeList.model_validate_json(self.themes) if self.themes else None

    def with_themes(self, themes: ThemeList, new: Collection[str] = ()) -> "StoredModel":
        content = themes.model_dump_json().encode()
        names = list(dict.fromkeys(theme.name for theme in themes.counted))
        found = {"themes_sha256": hashlib.sha256(content).hexdigest(), "themes": names}
        found["new_themes"] = [name for name in names if name in new]
        return StoredModel(self.record.model_copy(update=found), self.content, content)

    def without(self, dropped: NDArray[np.bool_]) -> "StoredModel":
        """The model less these rows of its weights, whose terms its record then lacks too."""
        lexicon, record = self.open(), self.record
        gone = set(map(str, lexicon.terms[dropped].to_list()))
        kept = [[term not in gone for term in side] for side in record.top_terms]
        tops = {
            name: [list(compress(*each)) for each in zip(getattr(record, name), kept, strict=True)]
            for name in ("top_terms", "top_term_reviews")
        }
        cut = self.of(lexicon.only(~dropped), **record.model_dump() | tops)
        return replace(cut, themes=self.themes)


def _terms(table: pa.Table, record: ModelRecord) -> Terms:
    spellings = table["term"].combine_chunks()
    if "kind" in table.column_names:
        return Terms.of_named_kinds(spellings, table["kind"].combine_chunks())
    # Format 1 wrote `~good` and `good/J`, which is safe since its tokens hold neither mark.
    if record.features == TAGGED:
        return tagged_terms(spellings)
    is_negated = np.asarray(pc.starts_with(spellings, "~"))
    return Terms(pc.ascii_ltrim(spellings, "~"), is_negated.astype(np.int8))


def to_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def from_parquet(content: bytes) -> pa.Table:
    file = pq.ParquetFile(pa.BufferReader(content))
    # Spark writes an empty table with no row group, which pyarrow 18 cannot read.
    return file.read() if file.num_row_groups else file.schema_arrow.empty_table()
