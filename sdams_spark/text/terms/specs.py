"""Feature specs: how a model turns text into terms. A stored model names its spec and version.

A released version never changes, since stored models must keep their scores. To change tokens or
terms, add a version to `_VERSIONS`.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.common.errors import InputError
from sdams_spark.text.languages import Language, load_language
from sdams_spark.text.layout.reading import SIGNS, as_read
from sdams_spark.text.terms import composition as role
from sdams_spark.text.terms import tokeniser_1, tokeniser_2
from sdams_spark.text.terms.composition import Grammar, Numbers, compose, joined
from sdams_spark.text.terms.term import GLUE, Term, Terms

Split = Callable[[Sequence[str]], list[list[str]]]
PHRASES, WORDS, TAGGED = "phrases", "words", "tagged"
"""Words and bigrams, plain or negated; plain words alone; or words with their tag groups."""
GROUP_MARK = "/"
_Joins = dict[tuple[str, str], str]
_PIECE = re.compile("[^ \t-\r]+")
_SHARED_PIECES = 2**17
"""A model and its themes each scan a text, and would each split its pieces."""
_MARK = role.ALONE | role.ENDS_SCOPE
_NUMBERS_2 = Numbers(
    scope=2,
    bigrams=True,
    stressed=2.0,
    before_contrast=0.4,
    after_contrast=1.25,
    first_sentence=1.3,
    last_sentences=1.3,
)


@dataclass(frozen=True)
class FeatureSpec:
    name: str
    version: int
    language: str
    split: Split = field(compare=False, repr=False)
    """The words and marks in each piece of a text, where pieces end at ASCII white space."""
    grammar: Grammar = field(compare=False, repr=False)

    def __reduce__(self) -> tuple:
        return feature_spec, (self.name, self.version, self.language)

    @property
    def id(self) -> str:
        return f"{self.name}-{self.version}-{self.language}"

    @property
    def reads_layout(self) -> bool:
        """Whether lists, headings, non-answers and others' words mean anything to it."""
        return self.version >= 3

    def as_read(self, texts: pa.Array) -> pa.Array:
        """The first step from plain texts to terms."""
        return as_read(texts)[0] if self.reads_layout else texts

    def tokens(self, text: str) -> list[str]:
        words = list(chain(*self.split(_PIECE.findall(text))))
        return joined(words, self.grammar.joins, self.grammar.unfinished)

    def terms(self, text: str) -> dict[Term, float]:
        """The terms of a phrase, or of a text that `as_read` gave, each with its emphasis."""
        return compose(self.tokens(text), self.grammar)

    def term_for(self, phrase: str) -> Term | None:
        """The one term that stands for all of a phrase, if there is one."""
        terms = list(self.terms(phrase))
        bigrams = [term for term in terms if " " in term.spelling]
        if len(terms) == 1:
            return terms[0]
        return bigrams[0] if len(bigrams) == 1 and len(terms) <= 3 else None

    def terms_for(self, phrase: str) -> list[Term]:
        """As `term_for`, but a word of a script without spaces is all of its bigrams."""
        if term := self.term_for(phrase):
            return [term]
        if load_language(self.language).spaced:
            return []
        return [term for term in self.terms(phrase) if " " in term.spelling]


def current_spec(language: str = "en", name: str = PHRASES) -> FeatureSpec:
    """What new models are trained with. Tagged words keep the parser's tokens."""
    return feature_spec(name, 1 if name == TAGGED else max(_VERSIONS), language)


@cache
def feature_spec(name: str, version: int, language: str = "en") -> FeatureSpec:
    if version not in _VERSIONS:
        raise InputError(f"This model has features of version {version}. Upgrade sdams.")
    split, grammar = _VERSIONS[version](language)
    if name != PHRASES:
        grammar = Grammar(Numbers(), dict.fromkeys(".,!?", role.SILENT))
    return FeatureSpec(name, version, language, split, grammar)


def tagged_terms(tagged: pa.Array) -> Terms:
    """The tagger's `good/J` as terms. Its words are tokens of version 1, which hold no slash."""
    words, groups = pc.utf8_slice_codeunits(tagged, 0, -2), pc.utf8_slice_codeunits(tagged, -1)
    return Terms.of_named_kinds(words, groups)


def _version_1(_language: str) -> tuple[Split, Grammar]:
    negations = ("not", "no", "never", "nothing", "without", "hardly", "neither", "nor")
    roles = dict.fromkeys(negations, role.CONTENT | role.NEGATES)
    roles |= {"!": _MARK, "?": _MARK, tokeniser_1.BREAK: _MARK | role.SILENT}

    def split(pieces: Sequence[str]) -> list[list[str]]:
        return tokeniser_1.tokenise(pa.array(pieces, pa.string())).to_lists()

    return split, Grammar(Numbers(scope=3, bigrams=True), roles)


def _version_2(code: str) -> tuple[Split, Grammar]:
    language = load_language(code, 2)
    splitter = tokeniser_2.Splitter(language)
    grammar = _grammar(language, splitter, _eager_joins(language, splitter), set())
    return lambda pieces: list(map(splitter, pieces)), grammar


def _version_3(code: str) -> tuple[Split, Grammar]:
    """Version 2 with the language's newer lists, whole phrases only, and `as_read`'s signs."""
    language = load_language(code, 3)
    splitter = tokeniser_2.Splitter(language)
    grammar = _grammar(language, splitter, *_whole_joins(language, splitter))
    grammar = replace(grammar, roles={**grammar.roles, **dict.fromkeys(SIGNS, _MARK)})
    split = lru_cache(_SHARED_PIECES)(lambda piece: [piece] if piece in SIGNS else splitter(piece))
    return lambda pieces: list(map(split, pieces)), grammar


def _grammar(
    language: Language, splitter: tokeniser_2.Splitter, joins: _Joins, unfinished: set[str]
) -> Grammar:
    def having(roles: int, phrases: Iterable[str]) -> dict[str, int]:
        return {joined(splitter(phrase), joins, unfinished)[0]: roles for phrase in phrases}

    negates, ends = role.NEGATES | role.OPERATOR, _MARK | role.ENDS_SENTENCE
    roles = having(0, language.function_words)
    roles |= having(role.ENDS_SCOPE, language.conjunctions)
    roles |= having(role.ENDS_SCOPE | role.CONTRASTS, language.contrasts)
    roles |= having(role.ENDS_SCOPE | role.CONCEDES, language.concessions)
    roles |= having(negates, language.negators)
    roles |= having(role.NEGATES | role.ALONE, language.wishes)
    roles |= having(negates | role.MODAL, language.modal_negators)
    for word in having(0, language.trailing_negators):
        roles[word] = roles.get(word, 0) | role.NEGATES_BACK | role.OPERATOR
    roles |= having(role.CONTENT | role.ENDS_SCOPE, language.verdicts)
    roles |= having(role.TURNS_WORD | role.OPERATOR, language.word_negators)
    for word in having(0, language.clause_negators):
        roles[word] = roles.get(word, 0) | role.TURNS_CLAUSE | role.OPERATOR
    for word in having(0, language.degrees):
        roles[word] = roles.get(word, role.CONTENT) | role.DEGREE
    roles |= dict.fromkeys([*tokeniser_2.EMOTICONS, *tokeniser_2.EMOJI], _MARK)
    roles |= {"!": ends, "?": ends, tokeniser_2.FULL_STOP: ends | role.SILENT}
    roles[tokeniser_2.COMMA] = _MARK | role.SILENT
    return Grammar(_NUMBERS_2._replace(back_scope=language.back_scope), roles, joins, unfinished)


def _eager_joins(language: Language, splitter: tokeniser_2.Splitter) -> _Joins:
    """The end of a phrase is a token even without its start, and its words lose their roles."""
    joins: _Joins = {}
    for words, token in _phrases(language, splitter):
        while len(parts := joined(words, joins)) > 1:
            whole = (GLUE if language.spaced else "").join(parts[-2:])
            joins[parts[-2], parts[-1]] = token if token and len(parts) == 2 else whole
    return joins


def _whole_joins(language: Language, splitter: tokeniser_2.Splitter) -> tuple[_Joins, set[str]]:
    """A grammar's `joins` and `unfinished`."""
    joins: _Joins = {}
    finished: set[str] = set()
    unfinished: set[str] = set()
    for words, token in _phrases(language, splitter):
        leading, whole = joined(words[:-1], joins, unfinished), words[-1]
        while leading:
            pair = leading.pop(), whole
            spelt = (GLUE if language.spaced else "").join(pair)
            whole = joins.setdefault(pair, token if token and not leading else spelt)
            if leading and whole not in finished:
                unfinished.add(whole)
        finished.add(whole)
        unfinished.discard(whole)
    return joins, unfinished


def _phrases(
    language: Language, splitter: tokeniser_2.Splitter
) -> list[tuple[list[str], str | None]]:
    """The shortest first, since a longer one may hold it."""
    phrases = [(splitter(phrase), token) for phrase, token in language.phrases().items()]
    return sorted(phrases, key=lambda each: len(each[0]))


_VERSIONS = {1: _version_1, 2: _version_2, 3: _version_3}
