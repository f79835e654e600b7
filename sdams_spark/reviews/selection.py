"""Chooses what is read of a table: the rows that `--where` keeps, and parts of a record's list.

Such a list holds a conversation's messages or a survey's answers. The record stays one review.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pyspark.errors import AnalysisException
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.common.errors import InputError, listed
from sdams_spark.reviews.conditions import as_sql, fields_in
from sdams_spark.reviews.first_rows import equality, wordy_columns
from sdams_spark.reviews.summary import FILTERED
from sdams_spark.reviews.table import Field, Table, leaves_of, sql_name, sql_string
from sdams_spark.settings.inputs import Input
from sdams_spark.tables.columns import (
    QUESTION_FIELD,
    SPEAKER_FIELD,
    names_a_text_column,
    positions_named,
    text_of_an_element,
)
from sdams_spark.tables.headers import SUBNAME
from sdams_spark.text.transcripts import is_chosen, is_customer

_ELEMENT = "element"
_DESCRIBES = re.compile(r"(?i)^(field|question)|(^|[._])(id|ref|type|key|name)$")
"""The fields of an answer that say which it is, and not what was answered."""
_TIME = re.compile(r"(?i)date|time|_at$|^ts$")
_MAX_CHOICES, _MAX_VALUES = 3, 12
_QUOTING = "Write text as 'so', and a name with spaces as `so`"


@dataclass(frozen=True)
class _RecordList:
    """A field of the table that holds a list of structs, of the type `element`."""

    table: Table
    field: Field
    element: T.StructType

    @cached_property
    def leaves(self) -> list[Field]:
        """An element's fields, by their names inside it."""
        return _inside(Field("", _ELEMENT, self.element))

    @cached_property
    def text(self) -> Field | None:
        strings = {leaf.name: leaf for leaf in self.leaves if isinstance(leaf.kind, T.StringType)}
        return strings.get(text_of_an_element(list(strings)) or "")

    def full_name(self, leaf: Field) -> str:
        return f"{self.field.name}.{leaf.name}"

    def named_in(self, condition: str | None) -> list[Field]:
        """The `leaves` that the condition names."""
        named = {field.sql for field in fields_in(condition or "", self._nameable)}
        return [leaf for leaf in self.leaves if leaf.sql in named]

    def kept(self, condition: str) -> str:
        """SQL for the elements of which the condition holds."""
        return f"filter({self._elements}, {_ELEMENT} -> ({as_sql(condition, self._nameable)}))"

    def columns(self, kept: str) -> list[Field]:
        """A column for each field of the `kept` elements, and one for each question."""
        found = []
        for leaf in (leaf for leaf in self.leaves if isinstance(leaf.kind, T.AtomicType)):
            sql = _joined(kept, leaf.sql)
            if not isinstance(leaf.kind, T.StringType):
                # A record's only number is its rating, though --where chose another answer.
                numbers = _values(self._elements, leaf.sql)
                sql = f"coalesce({sql}, IF(size({numbers}) = 1, get({numbers}, 0), NULL))"
            found.append(Field(self.full_name(leaf), sql, T.StringType()))
        answers = [f"CAST({f.sql} AS STRING)" for f in self.leaves if not _DESCRIBES.search(f.name)]
        keys = [leaf for leaf in self.leaves if answers and QUESTION_FIELD.fullmatch(leaf.name)]
        for question, key in {q: leaf for leaf in keys for q in self.values_of(leaf)}.items():
            own = f"{_ELEMENT} -> CAST({key.sql} AS STRING) = {sql_string(question)}"
            sql = _joined(f"filter({self._elements}, {own})", f"coalesce({', '.join(answers)})")
            found.append(Field(self.field.name + SUBNAME + question, sql, T.StringType()))
        return found

    def values_of(self, leaf: Field, beside: Field | None = None) -> Counter[str]:
        """In the first records; only in the elements that have a value `beside` it."""
        at, other = self.leaves.index(leaf), self.leaves.index(beside or leaf)
        return Counter(each[at] or "" for each in self._first_elements if each[at] and each[other])

    def speakers(self) -> list[Field]:
        return [leaf for leaf in self.leaves if SPEAKER_FIELD.search(leaf.name)]

    def choices(self, text: Field) -> str | None:
        """A sentence on the fields that tell its texts apart, if any does."""
        texts, found = self.values_of(text).total(), []
        for leaf in self.leaves:
            values = self.values_of(leaf, beside=text)
            is_telling = leaf in self.speakers() or bool(QUESTION_FIELD.fullmatch(leaf.name))
            repeats = len(values) <= min(_MAX_VALUES, texts / 2)
            repeats = repeats and not _TIME.search(leaf.name)
            if leaf != text and len(values) > 1 and (is_telling or repeats):
                has_role, is_id = any(map(is_customer, values)), leaf.name.lower().endswith("id")
                found.append(((not is_telling, not has_role, is_id, len(values)), leaf, values))
        if not found:
            return None
        found.sort(key=lambda each: each[0])
        _, best, values = found[0]
        example = max(
            values, key=lambda value: (is_customer(value), self._chars(best, value, text))
        )
        described = "; ".join(
            f"{self._short_name(leaf)} is {_commonest(values)}"
            for _, leaf, values in found[:_MAX_CHOICES]
        )
        return f"{described}. Choose, as in {equality(self._short_name(best), example)}"

    @cached_property
    def _elements(self) -> str:
        """SQL for the list, after any opening message that the record keeps outside it."""
        needed = [*filter(None, [self.text]), *self.speakers()[:1]]
        for column in self.table.columns if len(needed) == 2 else ():
            own = {leaf.name: leaf for leaf in _inside(column)}
            if all(leaf.name in own for leaf in needed):
                shape = sql_string(self.element.simpleString())
                opening = f"array(from_json(to_json({column.sql}), {shape}))"
                return f"concat({opening}, coalesce({self.field.sql}, array()))"
        return self.field.sql

    @cached_property
    def _nameable(self) -> list[Field]:
        """A name that both have is the record's. The element's then needs the list's before it."""
        in_full = [leaf._replace(name=self.full_name(leaf)) for leaf in self.leaves]
        last = self.field.name.rpartition(".")[2]
        in_part = [leaf._replace(name=f"{last}.{leaf.name}") for leaf in self.leaves]
        return [*self.table.fields, *self.table.columns, *self.leaves, *in_full, *in_part]

    @cached_property
    def _first_elements(self) -> list[list[str | None]]:
        cells = ", ".join(f"left(CAST({leaf.sql} AS STRING), 200)" for leaf in self.leaves)
        first = f"transform(slice({self._elements}, 1, 200), {_ELEMENT} -> array({cells}))"
        return [each for (own,) in self.table.first_rows(F.expr(first)) for each in own or ()]

    def _short_name(self, leaf: Field) -> str:
        return self.full_name(leaf) if leaf.name in self.table.field_names else leaf.name

    def _chars(self, leaf: Field, value: str, text: Field) -> int:
        at, text_at = self.leaves.index(leaf), self.leaves.index(text)
        return sum(map(len, {e[text_at] or "" for e in self._first_elements if e[at] == value}))


def selected(table: Table, source: Input) -> Table:
    """The table with the problem `FILTERED` in the rows not kept, and with its list's columns."""
    condition, used = source.where, _list_in_use(table, source)
    try:
        if used:
            table, condition = _with_list(used, source)
        elif condition:
            condition = as_sql(condition, [*table.fields, *table.columns])
        if not condition:
            return table
        problem = F.when(F.expr(condition), None).otherwise(FILTERED)
        rows = table.rows.withColumn("problem", F.coalesce("problem", problem))
        _ = rows.schema  # Spark Connect analyses a query only now.
    except AnalysisException as error:
        raise _bad_condition(error, table, source) from error
    return replace(table, rows=rows, preview=None)


def refuse_if_none_is_kept(tables: Sequence[Table], whole: Table, source: Input) -> None:
    """`whole` is one of the tables as it was before, for its values."""
    if not source.where or whole.is_lazy or any(table.first_rows(F.lit(1)) for table in tables):
        return
    if not whole.first_rows(F.lit(1)):
        return
    fields = fields_in(source.where, whole.fields)
    first = zip(fields, whole.first_texts(fields), strict=True)
    values = {field.name: Counter(own) for field, own in first}
    for each in _lists_in(whole):
        values |= {each.full_name(f): each.values_of(f) for f in each.named_in(source.where)}
    seen = "; ".join(f"{name} is {_commonest(own)}" for name, own in values.items())
    raise InputError(
        f"No row of '{source.path}' meets --where {source.where!r}. "
        + (f"In its first rows, {seen}. Case counts in values." if seen else f"{_QUOTING}.")
    )


def _lists_in(table: Table) -> list[_RecordList]:
    lists = ((f, f.kind.elementType) for f in table.fields if isinstance(f.kind, T.ArrayType))
    return [_RecordList(table, f, kind) for f, kind in lists if isinstance(kind, T.StructType)]


def _list_in_use(table: Table, source: Input) -> _RecordList | None:
    """The one that a flag names, or else the one with text, if the record has none of its own."""
    lists = _lists_in(table)
    if named := [each for each in lists if each.named_in(source.where)]:
        return named[0]
    atomic = [field.name for field in table.fields if field not in [each.field for each in lists]]
    flags = (*source.text_column, source.liked_column, source.disliked_column)
    flags += (source.rating_column, source.label_column)
    missing = [name for name in flags if name and not positions_named(name, atomic)]
    for each in lists:
        names = [each.field.name, *map(each.full_name, each.leaves)]
        if any(positions_named(name, names) for name in missing):
            return each
    if not missing and names_a_text_column(atomic, source):
        return None
    with_text = [each for each in lists if each.text]
    if len(with_text) > 1 and not missing:
        cure = " or ".join(f"--text-column {each.field.name!r}" for each in with_text)
        raise InputError(f"'{source.path}' has several lists of texts. Give {cure}.")
    return next(iter(with_text or lists), None) if with_text or missing else None


def _with_list(used: _RecordList, source: Input) -> tuple[Table, str | None]:
    """The table with the list's columns, and SQL for the records that have anything kept."""
    table, atomic = used.table, [f.name for f in used.table.fields if f != used.field]
    texts = source.text_column
    if used.text:
        if not texts and not names_a_text_column(atomic, source):
            texts = (used.field.name,)
        own, whole = used.full_name(used.text), [used.field.name]
        texts = tuple(own if positions_named(name, whole) else name for name in texts)
    leaves = {used.full_name(leaf): leaf for leaf in used.leaves}
    names = [*atomic, *leaves]
    read = [leaves.get(names[at]) for name in texts for at in positions_named(name, names)]
    text, settled = next(filter(None, read), None), {"text_column": texts}

    condition = source.where
    if text and source.speaker and used.speakers():
        chosen = _of_speakers(used, source)
        condition = f"({condition}) AND ({chosen})" if condition else chosen
        settled["speaker"] = ()
    if text and not used.named_in(condition):
        _refuse_other_texts(used, text, source)
    kept = used.kept(condition or "true")
    table = replace(table, derived=used.columns(kept), settled=settled)
    if condition and not used.named_in(condition):
        return table, as_sql(condition, [*used.table.fields, *table.columns])
    return table, condition and f"size({kept}) > 0"


def _refuse_other_texts(used: _RecordList, text: Field, source: Input) -> None:
    """Only some of the elements may be the customer's, or the record may have its own text."""
    start = f"Each record of '{source.path}' has a list, {used.field.name!r},"
    others = [f"--text-column {name!r}" for name in wordy_columns(used.table)[:3]]
    if choices := used.choices(text):
        instead = f"; or read {' or '.join(others)}" if others else ""
        raise InputError(f"{start} with texts of several kinds: {choices}{instead}.")
    if others and not source.text_column:
        own = f"--text-column {used.field.name!r}"
        raise InputError(f"{start} and other text. Choose with {' or '.join([*others, own])}.")


def _of_speakers(used: _RecordList, source: Input) -> str:
    """The condition that an element's speaker is one of `--speaker`."""
    values = {leaf: used.values_of(leaf) for leaf in used.speakers()}
    fitting = [f for f in values if any(is_chosen(name, source.speaker) for name in values[f])]
    if not fitting:
        seen = listed(name for names in values.values() for name in names)
        raise InputError(f"'{source.path}' has no such --speaker, but {seen}.")
    name = f"lower({sql_name(used.full_name(fitting[0]))})"
    kept, dropped = (
        " OR ".join(
            f"startswith({name}, {sql_string(each.lower().removeprefix('!'))})"
            for each in source.speaker
            if each.startswith("!") == is_dropped
        )
        for is_dropped in (False, True)
    )
    return f"({kept or 'true'}) AND NOT ({dropped or 'false'})"


def _bad_condition(error: AnalysisException, table: Table, source: Input) -> InputError:
    kind, start = error.getCondition() or "", f"--where {source.where!r}"
    if kind.startswith(("UNRESOLVED_COLUMN", "FIELD_NOT_FOUND")):
        inner = (each.full_name(leaf) for each in _lists_in(table) for leaf in each.leaves)
        names = listed(dict.fromkeys((*table.field_names, *inner)))
        return InputError(
            f"{start} names a column that '{source.path}' does not have. "
            f"Its columns are {names}. {_QUOTING}."
        )
    cause = kind.partition(".")[0].replace("_", " ").lower()
    return InputError(
        f"{start} is no Spark SQL condition on one row ({cause}). "
        f"{_QUOTING}, as in --where \"question = 'Why?' and stars < 3\"."
    )


def _inside(field: Field) -> list[Field]:
    leaves = leaves_of(field._replace(name="")) if isinstance(field.kind, T.StructType) else ()
    return [leaf._replace(name=leaf.name[1:]) for leaf in leaves]


def _values(elements: str, value: str) -> str:
    return f"array_compact(transform({elements}, {_ELEMENT} -> CAST({value} AS STRING)))"


def _joined(elements: str, value: str) -> str:
    """An empty line ends a sentence, whatever its punctuation."""
    return f"nullif(array_join({_values(elements, value)}, '\\n\\n'), '')"


def _commonest(values: Counter[str]) -> str:
    return listed(dict(values.most_common(_MAX_VALUES)))
