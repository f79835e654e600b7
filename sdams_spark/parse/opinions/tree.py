"""A parsed sentence as plain objects, which rules walk several times faster than spaCy's tokens."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from spacy.tokens import Doc


@dataclass(slots=True, eq=False)
class Word:
    at: int
    written: str
    """With the space that follows it."""
    lower: str
    tag: str
    role: str
    head: "Word" = field(init=False, repr=False)
    children: list["Word"] = field(default_factory=list, repr=False)

    def having(self, *roles: str) -> list["Word"]:
        return [child for child in self.children if child.role in roles]

    def with_conjuncts(self) -> Iterator["Word"]:
        """This word, and those that "and", "but" or a comma add after it."""
        yield self
        for child in self.having("conj"):
            yield from child.with_conjuncts()

    @property
    def first_conjunct(self) -> "Word":
        """The word whose role this one shares: "food" for "wine" in "the food and wine"."""
        word = self
        while word.role == "conj" and word.head.tag[:1] == word.tag[:1]:
            word = word.head
        return word


def words_of(doc: Doc) -> list[Word]:
    strings, words = doc.vocab.strings, []
    rows = doc.to_array(["ORTH", "SPACY", "TAG", "DEP", "HEAD"])
    for at, (orth, space, tag, role, _) in enumerate(rows.tolist()):
        text = strings[orth]
        lower = text.lower().replace("\u2019", "'")
        words.append(Word(at, text + " " * space, lower, strings[tag], strings[role]))
    for word, offset in zip(words, rows[:, 4].astype("int64").tolist(), strict=True):
        word.head = words[word.at + offset]
        if offset:
            word.head.children.append(word)
    return words


def as_written(words: list[Word]) -> str:
    return "".join([word.written for word in words]).rstrip()
