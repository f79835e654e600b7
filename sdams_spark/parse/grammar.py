"""What the polarity rules and the sentence filter share: their names, a reach and word classes."""

from enum import StrEnum, auto

from sdams_spark.settings.sections import Rules


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Rule(StrEnum):
    """The ways in which two describing words can be related."""

    LIST = auto()  # fast and quiet; a fast, quiet fan
    BARE_LIST = auto()  # The same by its words alone, where the parser has gone astray.
    CLAUSES = auto()  # the screen is bright and the keys are firm
    CONTRAST = auto()  # fast but noisy
    STACK = auto()  # a big red button
    SUBJECT = auto()  # the cheap lid is flimsy
    CLASSES = auto()  # the good and the bad; both big and small
    CHAIN = auto()  # The ends of several of those.


RULES: dict[Rules, frozenset[Rule]] = {
    "paper": frozenset(Rule) - {Rule.BARE_LIST},
    "precise": frozenset(Rule) - {Rule.STACK, Rule.SUBJECT, Rule.CLASSES},
}
RULES_VERSIONS: dict[Rules, int] = {"paper": 2, "precise": 3}
"""A new number goes with any change to what a parse finds. Stores then parse again."""

REACH = 8
"""Two adjectives are related directly only if at most this many tokens apart."""

ADJECTIVE_TAGS = ("JJ", "JJR", "JJS")
STAND_IN_TAGS = ("RB", "VBN")
CONTRASTS = word_set("but yet however though although albeit whereas")
ADDITIONS = word_set("and & nor")
NEGATORS = word_set("not n't n\u2019t nt never neither nor no hardly less least")
LINKING_VERBS = word_set(
    "is are was were am be been being 's \u2019s s 're re 'm m seem seems seemed look looks looked "
    "feel feels felt sound sounds sounded smell smells taste tastes tasted"
)
HEDGES = word_set("a an bit little tad kind sort of")
"""May stand between a conjunction and its adjective without being adverbs: "but a bit slow"."""

OBJECT_STARTS = word_set("the a an my your his her their our this these it them me you i")
PREPOSITIONS = word_set(
    "in on at to of for with about like as from by up out off over so than into"
)

DETERMINER_LIKE = word_set(
    "other same many few several such own more most less least much only first second third last "
    "next enough various certain whole entire due able sure former latter previous little very"
)
"""Tagged as adjectives, but they count or point rather than describe."""
