"""Annotators: each finds something in a text, which the store then keeps under the text's key."""

import hashlib
from collections.abc import Callable, Collection
from functools import cached_property
from importlib.metadata import version
from typing import Protocol

import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_type

from sdams_spark.common.errors import InputError
from sdams_spark.parse import grammar
from sdams_spark.parse.model_files import locate_model, model_fingerprint
from sdams_spark.parse.opinions import schema
from sdams_spark.settings.job import Settings
from sdams_spark.settings.sections import DEFAULT_RULES, ParseSettings
from sdams_spark.store.manifest import RELATIONS
from sdams_spark.text.keys import on_one_line
from sdams_spark.text.side_headings import without_side_headings
from sdams_spark.text.terms.specs import TAGGED, current_spec


class Annotator(Protocol):
    """It is sent to the executors, so it imports and loads what is heavy only when called."""

    name: str
    """Also the name of its column."""
    kind: str
    """The Spark type of its column."""
    languages: Collection[str]
    """Those that it can read."""
    in_refresh: bool
    """Whether `refresh` runs it on every review. Otherwise it runs where a result is needed."""

    @property
    def version(self) -> str:
        """Letters and digits, which change whenever the same text could give another result."""

    def __call__(self, texts: pa.Array) -> pa.Array: ...


class _Parser:
    """What the annotators that run spaCy have in common."""

    languages: Collection[str] = ("en",)
    in_refresh = False

    def __init__(self, settings: Settings) -> None:
        self._settings = settings.parse

    def _version_with(self, *parts: object) -> str:
        series = version("spacy").rpartition(".")[0]
        parts = (model_fingerprint(self._settings.model), series, *parts)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


class Relations(_Parser):
    """Pairs of describing words that agree or contrast, from which graphs are counted."""

    name = RELATIONS
    kind = "array<struct<term_a: string, term_b: string, coherent: boolean>>"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.in_refresh = settings.graph and self.missing_model is None

    @cached_property
    def version(self) -> str:
        """Relations are phrases, which a model's own spec turns into terms, so no spec counts."""
        rules = grammar.RULES_VERSIONS[self._settings.rules or DEFAULT_RULES]
        return self._version_with(rules, self._settings.full)

    @cached_property
    def missing_model(self) -> str | None:
        """Why the default spaCy model cannot be used. One that the user chose has to be there."""
        try:
            locate_model(self._settings.model)
        except InputError as error:
            if self._settings.model != ParseSettings().model:
                raise
            return str(error)
        return None

    def __call__(self, texts: pa.Array) -> pa.Array:
        from sdams_spark.parse.graph.relations import extract_relations

        # Texts with one key must give one result, and they may differ in their white space.
        return extract_relations(on_one_line(without_side_headings(texts)), self._settings)


class Tags(_Parser):
    """A text's words with their tag groups."""

    name = "tags"
    kind = "array<string>"

    @cached_property
    def version(self) -> str:
        return self._version_with(current_spec(name=TAGGED).id)

    def __call__(self, texts: pa.Array) -> pa.Array:
        from sdams_spark.parse.pipeline import tag_words

        return tag_words(texts, self._settings.model)


class Opinions(_Parser):
    """The things that a text names, each with the words that may judge it."""

    name = "opinions"
    kind = from_arrow_type(pa.list_(schema.CANDIDATE)).simpleString()

    def __init__(self, settings: Settings, reads_layout: bool = True) -> None:
        super().__init__(settings)
        self.reads_layout = reads_layout

    @cached_property
    def version(self) -> str:
        return self._version_with(
            schema.VERSION if self.reads_layout else schema.VERSION_WITHOUT_LAYOUT
        )

    def __call__(self, texts: pa.Array) -> pa.Array:
        from sdams_spark.parse.opinions.candidates import find_opinions

        return find_opinions(texts, self._settings, self.reads_layout)


ANNOTATORS: list[Callable[[Settings], Annotator]] = [Relations, Tags, Opinions]
