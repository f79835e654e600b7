"""Guesses JSON's columns from its first records, and checks each later one as it is read."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from pyspark.sql import Column
from pyspark.sql import functions as F

from sdams_spark.reviews.failures import WrongGuess

_MAX_KEYS = 60
"""A value is found by a search of its record's keys, which is slow if they are many."""
_TYPES = {
    frozenset({str}): "string",
    frozenset({bool}): "boolean",
    frozenset({int}): "long",
    frozenset({float}): "double",
    frozenset({int, float}): "double",
}
_NUMBER = r"\A-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?\z"


def guess_types(records: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """Nothing unless they are flat: a key that comes later inside an object would go unnoticed."""
    kinds: dict[str, set[type]] = defaultdict(set)
    for key, value in (item for record in records for item in record.items()):
        kinds[key] |= set() if value is None else {type(value)}
    types = {key: _TYPES.get(frozenset(kinds[key]), "") for key in sorted(kinds)}
    return types if all(types.values()) and len(types) <= _MAX_KEYS else {}


def as_guessed(record: Column, types: Mapping[str, str]) -> tuple[list[tuple[str, Column]], Column]:
    """The columns of a map of strings, and a null that raises if they would lose anything."""
    columns = [(key, record[key].try_cast(kind)) for key, kind in types.items()]
    misfits = [F.size(F.array_except(F.map_keys(record), F.lit(list(types)))) > 0]
    for key, typed in columns:
        written = record[key]
        if types[key] == "double":
            misfits.append(~written.rlike(_NUMBER))
        elif types[key] != "string":
            misfits.append(~typed.cast("string").eqNullSafe(written))
    does_not_fit = F.array_contains(F.array(*misfits), True)
    return columns, F.when(does_not_fit, F.raise_error(WrongGuess.MESSAGE))
