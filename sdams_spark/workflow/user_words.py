"""Reads `--words`, and turns the stored words into each domain's terms."""

from collections.abc import Collection, Mapping, Sequence

from sdams_spark.common.errors import InputError, listed
from sdams_spark.learn.constraints import SIGNS
from sdams_spark.settings.inputs import domain_name
from sdams_spark.store.manifest import Part
from sdams_spark.store.model_record import UserWord
from sdams_spark.tables.small_tables import read_small_table
from sdams_spark.text.languages import LANGUAGES
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.term import Term


def read_user_words(path: str, encoding: str, languages: Collection[str]) -> list[UserWord]:
    """Each row must be a term in one of the languages, and contradict no other row."""
    words: list[UserWord] = []
    first_rows: dict[tuple, tuple[int, str]] = {}
    for line, row in read_small_table(path, ["term", "polarity"], ["domain", "language"], encoding):
        where, written, polarity = f"Line {line} of '{path}'", row["term"], row["polarity"].lower()
        if polarity not in SIGNS:
            raise InputError(
                f"{where} gives {written!r} the polarity {row['polarity']!r}. "
                "Write positive, negative or neutral."
            )
        if (language := row["language"].lower() or None) not in (None, *LANGUAGES):
            raise InputError(
                f"{where} has the language {language!r}. Write one of {', '.join(LANGUAGES)}, "
                "or leave it blank."
            )
        codes = [language] if language else languages
        terms = {term for code in codes for term in current_spec(code).terms_for(written)}
        if not terms:
            raise InputError(
                f"{where} has {written!r}, which cannot be a term. A term is one word or two, "
                "perhaps after a negation, or an emoji."
            )
        domain = domain_name(row["domain"]) if row["domain"] else None
        other_line, other = first_rows.setdefault(
            (domain, language, frozenset(terms)), (line, polarity)
        )
        if other != polarity:
            raise InputError(
                f"{where} calls {written!r} {polarity}, but line {other_line} calls it {other}."
            )
        if other_line == line:
            words.append(
                UserWord(term=written, polarity=polarity, domain=domain, language=language)
            )
    return words


def check_domains(words: Sequence[UserWord], path: str, domains: Collection[str]) -> None:
    for word in words:
        if word.domain and word.domain not in domains:
            raise InputError(
                f"'{path}' has {word.term!r} for the domain {word.domain!r}, but the domains are "
                f"{listed(domains)}. Leave the domain blank for a word that holds in all."
            )


def user_terms(words: Sequence[UserWord], parts: Mapping[str, Part]) -> dict[str, dict[Term, int]]:
    """For each model, the sign of each term. A word for that domain beats one for all."""
    return {
        name: {
            term: SIGNS[word.polarity]
            for scope in (None, domain)
            for word in words
            if word.domain == scope and word.language in (None, language)
            for term in current_spec(language).terms_for(word.term)
        }
        for name, (domain, language, _) in parts.items()
    }
