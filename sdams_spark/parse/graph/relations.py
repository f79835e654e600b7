"""The polarity rules of Wu and Huang (2016), sections 3.1 and 5.1: a review's relations.

Adjectives that are coordinated, or that describe the same thing, form a group. Within a group,
each contrast and each negation flips the polarity, and every pair of members is a relation.
"""

from collections.abc import Iterator
from itertools import combinations, pairwise, product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from spacy.tokens import Doc, Token

from sdams_spark.parse.grammar import (
    ADDITIONS,
    ADJECTIVE_TAGS,
    CONTRASTS,
    LINKING_VERBS,
    NEGATORS,
    REACH,
    word_set,
)
from sdams_spark.parse.graph.adjectives import Adjective, adjectives_in
from sdams_spark.parse.graph.screening import likely_passages, mend_lists, worth_parsing
from sdams_spark.parse.pipeline import lists_by_row, load_pipeline, on_one_thread, split_sentences
from sdams_spark.settings.sections import ParseSettings
from sdams_spark.text.terms.tokeniser_1 import MARKS, tokenise

_RELATION = pa.struct([("term_a", pa.string()), ("term_b", pa.string()), ("coherent", pa.bool_())])

_MAX_GROUP = 8
_DESCRIBING = {"amod", "acomp", "attr", "oprd", "conj", "nmod", "compound"}
_JOINING_CLAUSES = {"conj", "ccomp", "advcl"}
_CONJUNCTIONS = ADDITIONS | CONTRASTS
_SEPARATORS = _CONJUNCTIONS | {","}
_GLUE = _SEPARATORS | LINKING_VERBS | NEGATORS | {"it", "they", "do", "does", "did", "also"}
_OPPOSITES = {
    frozenset(pair.split("/"))
    for pair in word_set(
        "good/bad best/worst better/worse positive/negative right/wrong easy/hard big/small "
        "large/small long/short high/low hot/cold wet/dry new/old young/old fast/slow"
    )
}


@on_one_thread
def extract_relations(texts: pa.Array, settings: ParseSettings) -> pa.ListArray:
    """For each plain text, a list of (term_a, term_b, coherent) with term_a < term_b."""
    pipeline, by_paper = load_pipeline(settings.model), settings.rules == "paper"
    sentences, rows = split_sentences(texts)
    if not by_paper:  # The tagger takes "n't" with a curly apostrophe for a number.
        sentences = pc.replace_substring(sentences, "\u2019", "'")
    if pipeline.word_classes and not settings.full:
        sentences, origins = likely_passages(sentences, pipeline.word_classes, by_paper)
        rows = rows[origins]

    def to_parse(docs: list[Doc]) -> list[Doc]:
        if not by_paper:
            mend_lists(docs)
        return docs if settings.full else worth_parsing(docs, by_paper)

    docs = zip(rows, pipeline.annotate(sentences.to_pylist(), to_parse), strict=True)
    parsed = ((row, doc) for row, doc in docs if doc.has_annotation("DEP"))
    found = [(row, *each) for row, doc in parsed for each in find_relations(doc, by_paper)]
    terms = _as_terms({phrase for _, a, b, _ in found for phrase in (a, b)})
    owners, relations = [], []
    for row, a, b, coherent in found:
        if a in terms and b in terms and terms[a] != terms[b]:
            owners.append(row)
            relations.append((*sorted((terms[a], terms[b])), coherent))
    return lists_by_row(pa.array(relations, _RELATION), np.array(owners), len(texts))


def _as_terms(phrases: set[str]) -> dict[str, str]:
    """Each of the parser's phrases that the tokeniser reads as one word or one bigram."""
    tokenised = tokenise(pa.array(list(phrases), pa.string())).to_lists()
    return {
        phrase: " ".join(words)
        for phrase, words in zip(phrases, tokenised, strict=True)
        if len(words) == phrase.count(" ") + 1 and not set(words) & set(MARKS)
    }


def find_relations(doc: Doc, by_paper: bool) -> Iterator[tuple[str, str, bool]]:
    """Each related pair of the sentence's words or bigrams, and whether the two are coherent."""
    for group in _groups(doc, by_paper):
        _spread_negation(doc, group)
        for left, right in combinations(group, 2):
            if left.word != right.word:
                for (a, a_side), (b, b_side) in product(_terms(left), _terms(right)):
                    yield a, b, a_side == b_side


def _terms(adjective: Adjective) -> Iterator[tuple[str, int]]:
    """The bare word and its bigram, each with the side that it takes."""
    side = -adjective.side if adjective.negated else adjective.side
    yield adjective.word, side
    if modifier := adjective.modifier:
        yield f"{modifier} {adjective.word}", -side if modifier in NEGATORS else side


def _groups(doc: Doc, by_paper: bool) -> list[list[Adjective]]:
    """Each adjective joins the group of the nearest earlier one that it is linked to."""
    groups: list[list[Adjective]] = []
    placed: list[tuple[Adjective, list[Adjective]]] = []
    for adjective in adjectives_in(doc):
        for earlier, group in reversed(placed[-REACH:]):
            if len(group) < _MAX_GROUP and (sign := _link(doc, earlier, adjective, by_paper)):
                adjective.side = sign * earlier.side
                break
        else:
            groups.append(group := [])
        group.append(adjective)
        placed.append((adjective, group))
    return groups


def _link(doc: Doc, a: Adjective, b: Adjective, by_paper: bool) -> int:
    """1 if `b` is added to `a`, -1 if it is set against it, and 0 if they are unrelated.

    The paper's rules take words with no conjunction between them to agree, as in "a big red
    button". The `precise` rules do not, but they find lists that the parser has missed.
    """
    if b.start - a.end >= REACH:
        return 0
    between = [token.lower_ for token in doc[a.end : b.start]]
    lead = doc[b.lead].lower_ if b.lead >= a.end else None
    is_listed = lead in (None, "or") or lead in _SEPARATORS or between[:3] == ["as", "well", "as"]
    if is_listed and _describe_same(a.root, b.root):
        is_linked, lacks_conjunction = True, not lead and between[:2] != ["as", "well"]
    elif not _CONJUNCTIONS.isdisjoint(between) and (is_listed or lead in LINKING_VERBS):
        is_linked, lacks_conjunction = _in_parallel(a.root, b.root), False
    else:
        is_linked = lacks_conjunction = lead in LINKING_VERBS and _describe_subject(a, b)
    is_linked = is_linked or (not by_paper and _is_bare_list(doc, a, b, between))
    if not is_linked or (lead == "or" and not _after_negation(doc, a)):
        return 0  # "good or bad" offers a choice, and says nothing of polarity.

    is_correction = a.negated and ("rather" in between or "instead" in between)
    if not CONTRASTS.isdisjoint(between) and not is_correction and not _after_not_only(doc, a):
        return -1
    return int(by_paper or not (lacks_conjunction or _names_classes(doc, a, b, between)))


def _is_bare_list(doc: Doc, a: Adjective, b: Adjective, between: list[str]) -> bool:
    """As in "light, small and cheap" or "small and isn't sturdy", with no noun to follow."""
    glue = between[: b.lead + 1 - a.end]
    is_joined = glue == [","] or not _CONJUNCTIONS.isdisjoint(glue)
    is_before_noun = b.end < len(doc) and doc[b.end].tag_.startswith("NN")
    return is_joined and _GLUE.issuperset(glue) and not is_before_noun


def _names_classes(doc: Doc, a: Adjective, b: Adjective, between: list[str]) -> bool:
    """In "the good and the bad" and "both big and small", opposites are joined by "and"."""
    if {a.word, b.word} in _OPPOSITES and not a.negated and not b.negated:
        return True
    before = doc[a.start - 1].lower_ if a.start else ""
    if before == "the":
        return between in (["and", "the"], [",", "the"], [",", "and", "the"])
    return before in ("both", "between") and between == ["and"]


def _first_conjunct(token: Token) -> Token:
    while token.dep_ == "conj" and token.head.i < token.i:
        head = token.head
        if head.dep_ == "xcomp" and head.i > 1 and head.nbor(-2).tag_ in ADJECTIVE_TAGS:
            head = head.nbor(-2)  # In "easy to use and sturdy", the parser joins "sturdy" to "use".
        if head.tag_.startswith("V") and head.dep_ != "acomp":
            break
        token = head
    return token


def _describe_same(a: Token, b: Token) -> bool:
    """As in "fast and quiet", or "a beautiful, durable camera"."""
    first_a, first_b = _first_conjunct(a), _first_conjunct(b)
    if first_a == first_b or b.head == a or (a.head == b and a.dep_ == "amod"):
        return True
    return first_a.head == first_b.head and {first_a.dep_, first_b.dep_} <= _DESCRIBING


def _describe_subject(a: Adjective, b: Adjective) -> bool:
    """As in "the cheap lid is flimsy"."""
    noun = a.root.head
    is_subject = a.root.dep_ == "amod" and noun.dep_ == "nsubj" and noun.i == a.end == b.lead - 1
    return is_subject and noun.head == b.root.head and b.root.dep_ == "acomp"


def _in_parallel(a: Token, b: Token) -> bool:
    """As in "the screen is bright but the battery is weak", or "great phone but poor camera"."""
    a, b = _first_conjunct(a), _first_conjunct(b)
    if a.dep_ != b.dep_ or a.dep_ not in ("amod", "acomp"):
        return False
    left, right = a.head, b.head
    if a.dep_ == "amod":
        return _first_conjunct(left) == _first_conjunct(right)
    return (right.head == left and right.dep_ in _JOINING_CLAUSES) or (
        left.head == right and left.dep_ == "ccomp"
    )


def _after_not_only(doc: Doc, a: Adjective) -> bool:
    pairs = pairwise(token.lower_ for token in doc[max(a.start - REACH, 0) : a.start])
    return any(word in NEGATORS and after in ("only", "just") for word, after in pairs)


def _after_negation(doc: Doc, a: Adjective) -> bool:
    """Whether `a` is negated, or continues a list whose first word is."""
    before = doc[max(a.start - 4, 0) : a.start]
    in_list = a.lead >= 0 and doc[a.lead].lower_ in (",", "or")
    return a.negated or (in_list and any(token.lower_ in NEGATORS for token in before))


def _spread_negation(doc: Doc, group: list[Adjective]) -> None:
    """In "not fast, light or quiet", all three are negated."""
    pending: list[Adjective] | None = None
    for adjective in group:
        lead = doc[adjective.lead].lower_
        if pending is not None and lead in (",", "or", "nor"):
            pending.append(adjective)
            if lead != ",":
                for listed in pending:
                    listed.negated = True
        else:
            pending = [] if adjective.negated else None
