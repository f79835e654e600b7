"""A list inside each record, such as a conversation's messages or a survey's answers."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.common.errors import listed
from sdams_spark.reviews.conditions import as_sql, equality, fields_in
from sdams_spark.reviews.table import Field, Table, leaves_of, sql_string
from sdams_spark.tables.columns import QUESTION_FIELD, SPEAKER_FIELD, text_of_an_element
from sdams_spark.tables.headers import SUBNAME
from sdams_spark.text.transcripts import is_customer

_ELEMENT = "element"
_DESCRIBES = re.compile(r"(?i)^(field|question)|(^|[._])(id|ref|type|key|name)$")
"""The fields of an answer that say which it is, and not what was answered."""
_MAX_CHOICES, _MAX_VALUES = 3, 12


@dataclass(frozen=True)
class RecordList:
    table: Table
    field: Field

    @classmethod
    def all_in(cls, table: Table) -> list["RecordList"]:
        return [
            cls(table, field)
            for field in table.fields
            if isinstance(field.kind, T.ArrayType)
            and isinstance(field.kind.elementType, T.StructType)
        ]

    @cached_property
    def leaves(self) -> list[Field]:
        """An element's fields, by their names inside it."""
        assert isinstance(self.field.kind, T.ArrayType)
        return _inside(Field("", _ELEMENT, self.field.kind.elementType))

    @cached_property
    def text(self) -> Field | None:
        strings = {leaf.name: leaf for leaf in self.leaves if isinstance(leaf.kind, T.StringType)}
        return strings.get(text_of_an_element(list(strings)) or "")

    def full_name(self, leaf: Field) -> str:
        return f"{self.field.name}.{leaf.name}"

    def is_named_in(self, condition: str) -> bool:
        return any(f.sql.startswith(_ELEMENT) for f in fields_in(condition, self._nameable))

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
            repeats = len(values) <= min(_MAX_VALUES, texts / 2) and not _is_a_time(leaf)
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
            f"{self._short_name(leaf)} is {listed(dict(values.most_common(_MAX_VALUES)))}"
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
                assert isinstance(self.field.kind, T.ArrayType)
                shape = sql_string(self.field.kind.elementType.simpleString())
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


def _inside(field: Field) -> list[Field]:
    leaves = leaves_of(field._replace(name="")) if isinstance(field.kind, T.StructType) else ()
    return [leaf._replace(name=leaf.name[1:]) for leaf in leaves]


def _values(elements: str, value: str) -> str:
    return f"array_compact(transform({elements}, {_ELEMENT} -> CAST({value} AS STRING)))"


def _joined(elements: str, value: str) -> str:
    """An empty line ends a sentence, whatever its punctuation."""
    return f"nullif(array_join({_values(elements, value)}, '\\n\\n'), '')"


def _is_a_time(leaf: Field) -> bool:
    return bool(re.search(r"(?i)date|time|_at$|^ts$", leaf.name))
