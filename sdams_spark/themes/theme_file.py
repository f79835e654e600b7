"""The file of themes that a user edits: `export themes` writes it, and `--themes` reads it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

import pyarrow as pa

from sdams_spark.common.errors import InputError, listed
from sdams_spark.model.themes import GivenTheme, theme_spec
from sdams_spark.settings.inputs import domain_name
from sdams_spark.store.weights import StoredModel
from sdams_spark.tables.small_tables import read_small_table
from sdams_spark.text.languages import LANGUAGES, load_language
from sdams_spark.text.terms.specs import current_spec

ANY_DOMAIN = ""
GivenThemes = Mapping[str, Sequence[GivenTheme]]
"""For each domain. Under `ANY_DOMAIN` are those for a domain that has no entry."""

_MAX_ROWS, _MAX_NAME_CHARS, _MAX_TOKENS = 500, 80, 4
_SHOWN = dict.fromkeys(("", "yes", "y", "true", "1"), True)
_SHOWN |= dict.fromkeys(("no", "n", "false", "0"), False)
_BETWEEN_WORDS = re.compile(r"[,;\n\r\u3001\uff0c\uff1b\u060c]")
_COLUMNS = dict.fromkeys(("theme", "words", "domain", "language", "shown"), pa.string())
_EXPORTED = pa.schema(_COLUMNS | {"reviews": pa.int64(), "example": pa.string()})


def read_theme_file(path: str, encoding: str = "UTF-8") -> list[GivenTheme]:
    """A theme for each row. Names that differ only in case take the first one's spelling."""
    rows = read_small_table(path, ["theme", "words"], ["domain", "language", "shown"], encoding)
    if len(rows) > _MAX_ROWS:
        raise InputError(f"'{path}' has {len(rows):,} rows, and may have {_MAX_ROWS}.")
    themes, spellings = [], dict[str, str]()
    first_rows: dict[tuple, GivenTheme] = {}
    for line, row in rows:
        theme = _theme_in(row, f"Line {line} of '{path}'")
        theme.name = spellings.setdefault(theme.name.casefold(), theme.name)
        first = first_rows.setdefault((theme.name, theme.domain), theme)
        if first.shown != theme.shown:
            raise InputError(
                f"{theme.where} {'shows' if theme.shown else 'hides'} {theme.name!r}, and an "
                "earlier row of that name does not. Rows with one name are one theme."
            )
        themes.append(theme)
    return themes


def with_file(
    before: GivenThemes, rows: Sequence[GivenTheme], domains: Collection[str]
) -> dict[str, list[GivenTheme]]:
    """A file replaces the user's themes of the domains that it names, or of all if it names none.

    Its rows that have no domain are added to every domain's.
    """
    for row in rows:
        if row.domain and row.domain not in domains:
            raise InputError(
                f"{row.where} is for the domain {row.domain!r}, but the domains are "
                f"{listed(domains)}. Leave the domain blank for a theme that holds in all."
            )
    named = {row.domain for row in rows if row.domain}
    given = {}
    for domain in (ANY_DOMAIN, *sorted(named | (before.keys() - {ANY_DOMAIN}))):
        own = [row for row in rows if row.domain in (None, domain)]
        old = before.get(domain, ()) if named and domain not in named else ()
        given[domain] = [each for each in old if each.name not in {row.name for row in own}] + own
    return given


def exported_themes(domain: str, models: Iterable[StoredModel]) -> pa.Table:
    """A row for each theme in each language of a domain."""
    lists = [themes for model in models if (themes := model.open_themes())]
    if not lists:
        raise InputError(f"The model for {domain!r} has no themes. `sdams train` finds them.")
    rows = [
        (
            theme.name,
            ", ".join(theme.words),
            domain,
            themes.language,
            "yes" if theme.shown else "no",
            round(theme.share * themes.reviews),
            theme.example,
        )
        for themes in lists
        for theme in themes.ranked
    ]
    return pa.Table.from_pylist(
        [dict(zip(_EXPORTED.names, r, strict=True)) for r in rows], _EXPORTED
    )


def _theme_in(row: Mapping[str, str], where: str) -> GivenTheme:
    name, language = " ".join(row["theme"].split()), row["language"].lower() or None
    words = [" ".join(each.split()) for each in _BETWEEN_WORDS.split(row["words"]) if each.strip()]
    if not 0 < len(name) <= _MAX_NAME_CHARS:
        raise InputError(f"{where} needs a name of up to {_MAX_NAME_CHARS} characters in 'theme'.")
    if language not in (None, *LANGUAGES):
        raise InputError(
            f"{where} has the language {language!r}. Write one of {', '.join(LANGUAGES)}, or "
            "leave it blank for all."
        )
    if (shown := _SHOWN.get(row["shown"].lower())) is None:
        raise InputError(f"{where} has {row['shown']!r} under 'shown'. Write yes or no.")
    if all(word.startswith("-") for word in words):
        raise InputError(f"{where} gives {name!r} no words. Write a few, with commas between them.")
    for word in words:
        _check_word(word, language or "en", where)
    domain = domain_name(row["domain"]) or None
    return GivenTheme(
        name=name, words=words, shown=shown, domain=domain, language=language, where=where
    )


def _check_word(word: str, language: str, where: str) -> None:
    tokens = theme_spec(current_spec(language).version, language).tokens(word)
    if not any(character.isalnum() or not character.isascii() for t in tokens for character in t):
        raise InputError(f"{where} has {word!r}, which is no word.")
    if load_language(language).spaced and len(word.split()) > _MAX_TOKENS:
        raise InputError(
            f"{where} has {word!r}, but a phrase may have {_MAX_TOKENS} words. "
            "Put commas between the words and phrases."
        )
