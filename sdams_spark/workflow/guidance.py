"""What the user teaches a run: words, themes and coded rows. A store keeps them for later runs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from pyspark.sql import SparkSession

from sdams_spark.common.errors import InputError, listed
from sdams_spark.corpus.reviews import Reviews
from sdams_spark.learn.constraints import SIGNS
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.inputs import domain_name
from sdams_spark.settings.job import Settings
from sdams_spark.store.manifest import Manifest, Part, UserWord
from sdams_spark.store.store import Store
from sdams_spark.tables.small_tables import read_small_table
from sdams_spark.text.languages import LANGUAGES
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.term import Term
from sdams_spark.themes.coded_rows import CodedRow, merged, warn_of_conflicts, with_known_names
from sdams_spark.themes.model import GivenTheme
from sdams_spark.themes.theme_file import ANY_DOMAIN, read_theme_file, with_file
from sdams_spark.workflow.coded_files import located, read_coded_file


@dataclass(frozen=True)
class Guidance:
    words: list[UserWord] = field(default_factory=list)
    themes: dict[str, list[GivenTheme]] = field(default_factory=dict)
    """For each domain. Under `ANY_DOMAIN` are those for a domain that has no entry."""
    coded: list[CodedRow] = field(default_factory=list)
    only_given: bool = False
    teaches_labels: bool = True

    @classmethod
    def of_run(cls, store: Store, run: Manifest) -> "Guidance":
        return cls(run.user_words, run.user_themes, store.coded_rows(run), run.only_given_themes)

    def save(self, store: Store, run: Manifest) -> None:
        """Into a run that is not yet published."""
        run.user_words, run.user_themes = self.words, self.themes
        run.only_given_themes = self.only_given
        store.add_coded_rows(run, self.coded)

    def themes_of(self, domain: str, language: str) -> list[GivenTheme]:
        rows = self.themes.get(domain, self.themes.get(ANY_DOMAIN, []))
        return [row for row in rows if row.language in (None, language)]


class GuidanceFiles:
    """The files that the settings name. Most mistakes in them are told at once, before any work."""

    def __init__(
        self, spark: SparkSession, settings: Settings, kept: Guidance, live: RunModels | None
    ) -> None:
        self._settings, encoding = settings, settings.read.encoding
        self._read_words(LANGUAGES)
        self._themes = read_theme_file(settings.themes, encoding) if settings.themes else None
        rows = [*(self._themes or ()), *(row for own in kept.themes.values() for row in own)]
        given = [name for row in rows for name in (row.name, row.identity)]
        self.coded = [
            row
            for path in settings.coded
            for row in read_coded_file(spark, path, settings.read, given)
        ]
        given += (name for row in kept.coded for name in row.names)
        models = live.by_domain.values() if live else ()
        with_known_names(self.coded, given, [name for m in models for name in m.record.themes])
        warn_of_conflicts(self.coded)
        if settings.only_given_themes and not (rows or self.coded or kept.coded):
            raise InputError("--only-given-themes needs some. Give them with --themes or --coded.")

    def added_to(self, kept: Guidance, reviews: Reviews) -> Guidance:
        """A themes file also says anew whether only the given themes count."""
        settings, corpus = self._settings, reviews.corpus
        words = self._read_words({"en", *(part.language for part in corpus.parts.values())})
        for word in words or ():
            if word.domain and word.domain not in corpus.domains:
                raise InputError(
                    f"'{settings.words}' has {word.term!r} for the domain {word.domain!r}, but the "
                    f"domains are {listed(corpus.domains)}. Leave the domain blank for a word that "
                    "holds in all."
                )
        themes = kept.themes
        if self._themes is not None:
            themes = with_file(themes, self._themes, corpus.domains)
        coded = located(self.coded, reviews, are_new=True)
        for row in coded:
            row.sampled_from = row.sampled_from or corpus.domains[row.domain].reviews
        return Guidance(
            kept.words if words is None else words,
            themes,
            merged(located(kept.coded, reviews), coded),
            settings.only_given_themes or (kept.only_given and self._themes is None),
        )

    def _read_words(self, languages: Collection[str]) -> list[UserWord] | None:
        path, encoding = self._settings.words, self._settings.read.encoding
        return read_user_words(path, encoding, languages) if path else None


def read_user_words(path: str, encoding: str, languages: Collection[str]) -> list[UserWord]:
    """Each row must be a term in one of the languages, and contradict no other row."""
    words: dict[tuple, tuple[int, UserWord]] = {}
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
        key = domain, language, frozenset(terms)
        word = UserWord(term=written, polarity=polarity, domain=domain, language=language)
        first_line, first = words.setdefault(key, (line, word))
        if first.polarity != polarity:
            raise InputError(
                f"{where} calls {written!r} {polarity}, but line {first_line} calls it "
                f"{first.polarity}."
            )
    return [word for _, word in words.values()]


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
