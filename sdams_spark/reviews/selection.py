"""Chooses what is read of a table: the rows that `--where` keeps, and parts of a record's list."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pyspark.errors import AnalysisException
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError, listed
from sdams_spark.reviews.conditions import as_sql, fields_in
from sdams_spark.reviews.hints import wordy_columns
from sdams_spark.reviews.record_lists import RecordList
from sdams_spark.reviews.summary import FILTERED
from sdams_spark.reviews.table import Field, Table, sql_name, sql_string
from sdams_spark.settings.inputs import Input
from sdams_spark.tables.columns import names_a_text_column, positions_named
from sdams_spark.text.transcripts import is_chosen

_QUOTING = "Write text as 'so', and a name with spaces as `so`"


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
    if not source.where or whole.is_lazy or not whole.first_rows(F.lit(1)):
        return
    if any(table.first_rows(F.lit(1)) for table in tables):
        return
    fields = fields_in(source.where, whole.fields)
    values = {
        f.name: Counter(own) for f, own in zip(fields, whole.first_texts(fields), strict=True)
    }
    for each in RecordList.all_in(whole):
        named = [*each.leaves, *(f._replace(name=each.full_name(f)) for f in each.leaves)]
        for leaf in fields_in(source.where, named):
            own = next(f for f in each.leaves if f.sql == leaf.sql)
            values[each.full_name(own)] = each.values_of(own)
    seen = "; ".join(f"{name} is {listed(dict(v.most_common(12)))}" for name, v in values.items())
    raise InputError(
        f"No row of '{source.path}' meets --where {source.where!r}. "
        + (f"In its first rows, {seen}. Case counts in values." if seen else f"{_QUOTING}.")
    )


def _list_in_use(table: Table, source: Input) -> RecordList | None:
    """The one that a flag names, or else the one with text, if the record has none of its own."""
    lists = RecordList.all_in(table)
    for each in lists:
        if source.where and each.is_named_in(source.where):
            return each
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


def _with_list(used: RecordList, source: Input) -> tuple[Table, str | None]:
    """The table with the list's columns, and SQL for the records that have anything kept."""
    table, atomic = used.table, [f.name for f in used.table.fields if f != used.field]
    texts = source.text_column
    if used.text and not texts and not names_a_text_column(atomic, source):
        texts = (used.field.name,)
    if used.text:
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
    if text and not (condition and used.is_named_in(condition)):
        _refuse_other_texts(used, text, source)
    kept = used.kept(condition or "true")
    table = replace(table, derived=used.columns(kept), settled=settled)
    if condition and not used.is_named_in(condition):
        return table, as_sql(condition, [*used.table.fields, *table.columns])
    return table, condition and f"size({kept}) > 0"


def _refuse_other_texts(used: RecordList, text: Field, source: Input) -> None:
    """Only some of the elements may be the customer's, or the record may have its own text."""
    start = f"Each record of '{source.path}' has a list, {used.field.name!r},"
    others = [f"--text-column {name!r}" for name in wordy_columns(used.table)[:3]]
    if choices := used.choices(text):
        instead = f"; or read {' or '.join(others)}" if others else ""
        raise InputError(f"{start} with texts of several kinds: {choices}{instead}.")
    if others and not source.text_column:
        own = f"--text-column {used.field.name!r}"
        raise InputError(f"{start} and other text. Choose with {' or '.join([*others, own])}.")


def _of_speakers(used: RecordList, source: Input) -> str:
    """The condition that an element's speaker is one of `--speaker`."""
    values = {leaf: used.values_of(leaf) for leaf in used.speakers()}
    leaf: Field | None = next(
        (f for f in values if any(is_chosen(name, source.speaker) for name in values[f])), None
    )
    if leaf is None:
        seen = listed(name for names in values.values() for name in names)
        raise InputError(f"'{source.path}' has no such --speaker, but {seen}.")
    name = f"lower({sql_name(used.full_name(leaf))})"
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
        inner = (each.full_name(leaf) for each in RecordList.all_in(table) for leaf in each.leaves)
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
