"""The file of themes that a user edits: `export themes` writes it, and `--themes` reads it."""

import re
from collections.abc import Collection, Mapping, Sequence

import pyarrow as pa

from sdams_spark.common.errors import InputError, listed
from sdams_spark.common.progress import log
from sdams_spark.privacy.masking import mask_term, mask_text
from sdams_spark.settings.inputs import domain_name
from sdams_spark.tables.small_tables import read_small_table
from sdams_spark.text.languages import LANGUAGES, load_language
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.themes.coded_rows import MAX_NAME_CHARS, plain_name
from sdams_spark.themes.model import GivenTheme, Theme, ThemeList
from sdams_spark.themes.phrases import is_acronym, is_grammar
from sdams_spark.themes.tokens import stems_of

ANY_DOMAIN = ""
GivenThemes = Mapping[str, Sequence[GivenTheme]]
"""For each domain. Under `ANY_DOMAIN` are those for a domain that has no entry."""

_MAX_ROWS, _MAX_TOKENS = 500, 4
_SHOWN = dict.fromkeys(("", "yes", "y", "true", "1"), True)
_SHOWN |= dict.fromkeys(("no", "n", "false", "0"), False)
_BETWEEN_WORDS = re.compile(r"[,;\n\r\u3001\uff0c\uff1b\u060c]")
_OPTIONAL = ("words", "description", "parent", "domain", "language", "shown", "learned_as")
_EXPORTED = pa.schema(
    dict.fromkeys(("theme", *_OPTIONAL), pa.string())
    | {"reviews": pa.int64(), "example": pa.string(), "weights": pa.string()}
)
_WEIGHTS_SHOWN = 20


def read_theme_file(path: str, encoding: str = "UTF-8") -> list[GivenTheme]:
    """A theme for each row. Names that differ in case or spacing take the first spelling."""
    rows = read_small_table(path, ["theme"], _OPTIONAL, encoding)
    if len(rows) > _MAX_ROWS:
        raise InputError(f"'{path}' has {len(rows):,} rows, and may have {_MAX_ROWS}.")
    themes, spellings = [], dict[str, str]()
    first_rows: dict[tuple, GivenTheme] = {}
    for line, row in rows:
        theme = _theme_in(row, f"Line {line} of '{path}'")
        theme.name = spellings.setdefault(plain_name(theme.name), theme.name)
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


def exported_themes(domain: str, lists: Sequence[ThemeList]) -> pa.Table:
    """A row for each theme in each language of a domain."""
    if not lists:
        raise InputError(f"The model for {domain!r} has no themes. `sdams train` finds them.")
    rows = [
        {
            "theme": theme.name,
            "words": ", ".join(theme.words),
            "description": theme.description,
            "parent": theme.parent,
            "domain": domain,
            "language": each.language,
            "shown": "yes" if theme.shown else "no",
            "learned_as": theme.identity,
            "reviews": round(theme.share * each.reviews),
            "example": theme.example,
            "weights": _strongest(theme),
        }
        for each in lists
        for theme in each.ranked
        if theme.is_given or (theme.shown and not each.only_given)
    ]
    return pa.Table.from_pylist(rows, _EXPORTED)


def masked(themes: ThemeList) -> ThemeList:
    """Themes that an earlier release found may hold personal details. What the user wrote stays."""
    kept, language = themes.model_copy(deep=True), themes.language
    for theme in (theme for theme in kept.themes if theme.threshold is None):
        theme.example = mask_text(theme.example, language)
        theme.weights = {mask_term(term, language): by for term, by in theme.weights.items()}
        if not theme.is_given:
            theme.name = mask_term(theme.name, language)
            theme.words = [word for word in theme.words if mask_term(word, language) == word]
    return kept


def _strongest(theme: Theme) -> str:
    """Its highest weights, as multiples of its threshold."""
    highest = sorted(theme.weights.items(), key=lambda item: -item[1])[:_WEIGHTS_SHOWN]
    return ", ".join(f"{term} {weight / (theme.threshold or 1):.1f}" for term, weight in highest)


def _theme_in(row: Mapping[str, str], where: str) -> GivenTheme:
    name, language = " ".join(row["theme"].split()), row["language"].lower() or None
    words = [" ".join(each.split()) for each in _BETWEEN_WORDS.split(row["words"]) if each.strip()]
    if not 0 < len(name) <= MAX_NAME_CHARS:
        raise InputError(f"{where} needs a name of up to {MAX_NAME_CHARS} characters in 'theme'.")
    if language not in (None, *LANGUAGES):
        raise InputError(
            f"{where} has the language {language!r}. Write one of {', '.join(LANGUAGES)}, or "
            "leave it blank for all."
        )
    if (shown := _SHOWN.get(row["shown"].lower())) is None:
        raise InputError(f"{where} has {row['shown']!r} under 'shown'. Write yes or no.")
    if ";" in name:
        raise InputError(f"{where} has ; in {name!r}, which a coded file puts between two names.")
    for word in words:
        _check_word(word, language or "en", where)
    domain = domain_name(row["domain"]) or None
    return GivenTheme(
        name=name,
        words=words,
        shown=shown,
        domain=domain,
        language=language,
        where=where,
        **{
            column: " ".join(row[column].split())
            for column in ("description", "parent", "learned_as")
        },
    )


def _check_word(word: str, language: str, where: str) -> None:
    stems = stems_of(current_spec(language).version, language)
    tokens = stems.spec.tokens(word)
    if not any(character.isalnum() or not character.isascii() for t in tokens for character in t):
        raise InputError(f"{where} has {word!r}, which is no word.")
    if is_grammar(word, stems) and not is_acronym(word.removeprefix("-"), stems):
        log.warning("%s has %r, which is about no subject, so it is left out.", where, word)
    if load_language(language).spaced and len(word.split()) > _MAX_TOKENS:
        raise InputError(
            f"{where} has {word!r}, but a phrase may have {_MAX_TOKENS} words. "
            "Put commas between the words and phrases."
        )
