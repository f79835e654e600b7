"""What a table's first rows show that its header does not: prose, transcripts and questions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
from pyspark.sql import types as T

from sdams_spark.common.errors import InputError, listed
from sdams_spark.privacy.masking import mask_text
from sdams_spark.reviews.table import Field, Table, sql_name, sql_string
from sdams_spark.settings.inputs import Input
from sdams_spark.tables.columns import Columns
from sdams_spark.tables.headers import plain_name
from sdams_spark.text.transcripts import (
    Turn,
    has_obvious_customer,
    is_agent,
    is_chosen,
    is_customer,
    is_dialogue,
    plain_transcripts,
    turns_of,
)

_MIN_WORDS = 2.5
"""In a value of a column of prose, on average."""
_WORD = re.compile(r"[\u3040-\u9fff]{2}|(?<![^\s>])[^\W\d_]+(?=[,.!?]*(?:[\s<]|$))")
_SOME, _MOST = 0.1, 0.5
_MIN_TITLES, _TEMPLATE_SHARE = 20, 0.8
_QUESTION = re.compile(r"(survey)?question(text|title|name|label|id|code|ref)?|frage|pregunta")
_SPEAKER = re.compile(r"(message)?(speaker|sender|author|from|actor)(type|role)?|role")


def speakers_to_keep(table: Table, columns: Columns, source: Input) -> tuple[str, ...] | None:
    """The names of `--speaker`; () for the obvious customer; None if there are no transcripts."""
    first = table.first_texts([table.fields[index] for index in columns.texts])
    texts = pa.array([text for own in first for text in own if text], pa.string())
    all_turns = [turns_of(text, source.speaker) for text in plain_transcripts(texts)]
    if source.speaker:
        names = _speakers_in(all_turns)
        if all_turns and not any(is_chosen(name, source.speaker) for name in names):
            found = f"but {_masked(names)}" if names else "and no lines such as 'Customer: ...'"
            raise InputError(
                f"The first rows of '{source.path}' have no such --speaker, {found}. "
                "To choose rows by a column, use --where."
            )
        return source.speaker
    dialogues = list(filter(is_dialogue, all_turns))
    obvious = sum(map(has_obvious_customer, dialogues))
    rows = len(all_turns) / max(len(columns.texts), 1)
    if len(dialogues) > (_SOME if obvious else _MOST) * rows and obvious < 0.9 * len(dialogues):
        raise InputError(
            f"'{source.path}' holds transcripts, and it is not clear who the customer is. The "
            f"commonest speakers are {_masked(_speakers_in(dialogues))}. Give "
            "--speaker NAME for each one to read, or --speaker '!NAME' for each one to leave out."
        )
    has_a_turn_a_row = _has_both_sides([turns[0].speaker if turns else "" for turns in all_turns])
    return () if obvious > _SOME * rows or has_a_turn_a_row else None


def mixed_rows(table: Table, columns: Columns, source: Input, by: str | None = None) -> str | None:
    """The end of a sentence, if only some rows are reviews: one question's, or one speaker's."""
    if source.where or not columns.texts:
        return None
    apart = {plain_name(name) for name in (by, source.domain_column) if name}
    for field in (field for field in table.fields if plain_name(field.name) not in apart):
        name = plain_name(field.name)
        if not _QUESTION.fullmatch(name) and not _SPEAKER.fullmatch(name):
            continue
        kinds, texts = table.first_texts([field, table.fields[columns.texts[0]]])
        answers = defaultdict(list)
        for kind, text in filter(all, zip(kinds, texts, strict=True)):
            answers[kind.strip()].append(text)
        words = {kind: _mean_words(own) for kind, own in answers.items() if len(own) > 1}
        if _QUESTION.fullmatch(name):
            if not words or not min(words.values()) < _MIN_WORDS < max(words.values()):
                continue
            each, best = "question", max(words, key=words.__getitem__)
        elif _has_both_sides(kinds) and not (name == "role" and "admin" in map(str.lower, kinds)):
            each, best = "message", next(filter(is_customer, kinds))
        else:
            continue
        return (
            f"has a row for each {each}, and not all of them are reviews: {field.name} is "
            f"{listed(list(answers)[:12])}. Choose, as in {equality(field.name, best)}. "
            "To read every row, give --where true."
        )
    return None


def column_warnings(table: Table, columns: Columns) -> Iterator[str]:
    """Of titles that are a template, such as "<Airline> customer review", and of unread columns."""
    if columns.title is not None:
        (titles,) = table.first_texts([table.fields[columns.title]])
        if phrase := template_in([title for title in titles if title]):
            yield (
                f"The titles seem to be a template: nearly all hold {phrase!r}. The names in them "
                "can sway the scores, so leave them out with --no-title."
            )
    sides = [table.fields[index] for index in columns.unread_sides]
    found = zip(sides, table.first_texts(sides), strict=True)
    if unread := [field.name for field, values in found if _mean_words(values) >= 1]:
        yield (
            f"Not read: {listed(unread)}. If they hold likes and dislikes, add them to the text "
            "with --liked-column and --disliked-column."
        )


def wordy_columns(table: Table, least: float = _MIN_WORDS) -> list[str]:
    """The columns with a mean of at least so many words that a flag can name, wordiest first."""
    names, nameable = table.field_names, dict[str, Field]()
    for field in table.fields:  # A column's own name comes before its name in a second header.
        kind = field.kind.elementType if isinstance(field.kind, T.ArrayType) else field.kind
        if isinstance(kind, T.StringType) and field.name and names.count(field.name) == 1:
            nameable.setdefault(field.sql, field)
    fields = list(nameable.values())
    words = {}
    for field, values in zip(fields, table.first_texts(fields), strict=True):
        written = [value for value in values if value]
        is_constant = len(written) > 1 and len(set(written)) == 1
        if not is_constant and (mean := _mean_words(written)) >= least:
            words[field.name] = mean * len(set(written)) / len(written)
    return sorted(words, key=lambda name: -words[name])


def text_hint(table: Table) -> str:
    """How to name the text, for a table in which no column has a usual name for it."""
    wordy, hint = wordy_columns(table), "Choose with --text-column"
    if wordy:
        hint += f" {wordy[0]!r}, which has the most words"
    if wordy[1:]:
        hint += f". Add --text-column {wordy[1]!r} to join that one too"
        hint += "; but name likes and dislikes with --liked-column and --disliked-column"
    if table.format in ("json", "jsonl"):
        for name, _, kind in table.fields:
            if isinstance(kind, T.ArrayType) and isinstance(kind.elementType, T.StructType):
                return f"{hint}. If the reviews are in {name!r}, add --records {name!r}."
    if table.format in ("csv", "tsv", "excel"):
        hint += ". If that is not the header, give --header-row, or --column-names if there is none"
    return hint + "."


def template_in(titles: Sequence[str]) -> str | None:
    """The longest phrase that nearly all the titles share, if there is one."""
    phrases: Counter[str] = Counter()
    for title in titles:
        words = re.findall(r"[^\W\d_]+", title.lower())[:20]
        spans = ((at, at + size) for size in (1, 2, 3, 4) for at in range(len(words) - size + 1))
        phrases.update({" ".join(words[start:end]) for start, end in spans})
    least = max(_TEMPLATE_SHARE * len(titles), _MIN_TITLES)
    return max(sorted(each for each in phrases if phrases[each] >= least), key=len, default=None)


def _speakers_in(all_turns: Sequence[Sequence[Turn]]) -> list[str]:
    """Those who speak in the most texts first."""
    counts = Counter(name for turns in all_turns for name in dict.fromkeys(n for n, *_ in turns))
    return [name for name, _ in counts.most_common()]


def _masked(names: Sequence[str]) -> str:
    """Messages mask a full name, and its first word will do for `--speaker`."""
    return listed(dict.fromkeys(n if mask_text(n) == n else n.split()[0] for n in names[:12]))


def _has_both_sides(speakers: Sequence[str]) -> bool:
    least = 2 * _SOME * len(speakers)
    return min(sum(map(is_customer, speakers)), sum(map(is_agent, speakers))) > least


def _mean_words(values: Iterable[str]) -> float:
    """The mean over the different values, leaving out blanks and a survey's questions."""
    different = {value for value in values if value and not value.endswith("?")}
    return sum(len(_WORD.findall(value)) for value in different) / max(len(different), 1)


def equality(name: str, value: str) -> str:
    """The flag that keeps this value, as a shell takes it."""
    column = name if re.fullmatch(r"[^\W\d][\w.]*", name) else sql_name(name)
    condition = f"{column} = {sql_string(value.strip(' '))}"
    return '--where "' + re.sub(r'["`$\\]', r"\\\g<0>", condition) + '"'
