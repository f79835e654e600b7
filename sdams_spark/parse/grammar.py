"""The word classes and limits that the parse's rules and its filters share."""

from sdams_spark.settings.sections import Rules


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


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
