"""Binary features of an aspect and its opinion, which mean the same in every domain."""

from collections.abc import Iterator

from sdams_spark.parse.grammar import word_set
from sdams_spark.parse.opinions.rules import Tie
from sdams_spark.parse.opinions.tree import Word

_DETERMINERS = {
    **dict.fromkeys(("this", "these"), "this"),
    **dict.fromkeys(("my", "our", "your", "his", "her"), "someone's"),
    "the": "the",
}
_ROLES = {"ROOT": "heading", "pobj": "after preposition", "attr": "after is", "dobj": "after verb"}
_OTHERS = word_set("other another old previous last most many some any all every first")
_UNREAL = word_set("would 'd could should might may if unless hope hoping hoped expected want need")
_WISHES = word_set("wish wished wishing")
_DEGREES = word_set("very so really extremely super quite pretty absolutely highly too")
_CIRCUMSTANCES = word_set(
    "time times day days week weeks month months year years hour hours minute minutes night way "
    "ways thing things reason review reviews star stars problem problems issue issues complaint "
    "complaints job idea luck part end side fact point people person son daughter wife husband "
    "kid kids child children friend friends family mom mother father sister brother grandson "
    "granddaughter"
)


def cues_of(thing: Word, tie: Tie, words: list[Word]) -> Iterator[str]:
    beside = {child.lower for child in thing.children}
    before = {word.lower for word in words[max(tie.start - 8, 0) : tie.word.at]}
    opinion = {word.lower for word in words[tie.start : tie.end]}
    yield from sorted({_DETERMINERS[word] for word in beside & _DETERMINERS.keys()})
    if thing.tag[:2] == "NN" and (role := _ROLES.get(thing.first_conjunct.role)):
        yield role
    facts = {
        "name": thing.tag[:3] == "NNP",
        "another": not _OTHERS.isdisjoint(beside),
        "circumstance": thing.lower in _CIRCUMSTANCES,
        "has object": thing.tag[:1] == "V" and bool(thing.having("dobj", "ccomp")),
        "has subject": any(each.tag[:2] == "NN" for each in thing.having("nsubj", "nsubjpass")),
        "far apart": abs(tie.word.at - thing.at) > 5,
        "modified after": tie.rule == "modifier" and tie.word.at > thing.at,
        "of something": "of" in beside,
        "unreal": not _UNREAL.isdisjoint(before) or words[-1].lower == "?",
        "wish": not _WISHES.isdisjoint(before),
        "graded": not _DEGREES.isdisjoint(opinion),
        "too": "too" in opinion and tie.word.tag[:1] != "V",
        "compared": tie.word.tag in ("JJR", "RBR"),
        "subordinate": _is_subordinate(thing),
        "short sentence": len(words) <= 8,
    }
    yield from (name for name, holds in facts.items() if holds)


def _is_subordinate(word: Word) -> bool:
    while word.head is not word and word.role not in ("advcl", "relcl", "xcomp", "acl", "pcomp"):
        word = word.head
    return word.head is not word
