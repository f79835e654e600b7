"""From the words that define a theme, as a person writes them, to a sample's keywords."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sdams_spark.learn.themes.keywords import Key, Keywords, Stems
from sdams_spark.learn.themes.space import Group
from sdams_spark.model.themes import Theme

_WHOLE_PHRASE = 0.95


def groups_of(themes: Sequence[Theme], keywords: Keywords, stems: Stems) -> list[Group]:
    """A user's theme also has its name, and the phrases with its words, unless another has."""
    listed = [_keys(theme, stems) for theme in themes]
    taken, groups = {key for keys in listed for key in keys}, []
    for theme, keys in zip(themes, listed, strict=True):
        if theme.is_given:
            keys = keys + list({stems.of_phrase(theme.name)} - taken)
            phrases = (key for key in keywords.keys if key not in taken)
            keys += [key for key in phrases if key[:1] in keys or key[1:] in keys]
        groups.append(_places(keys, keywords))
    return groups


def ruled_out(theme: Theme, keywords: Keywords, stems: Stems) -> Group:
    return _places([stems.of_phrase(w) for w in theme.words if w.startswith("-")], keywords)


def weights_as_written(
    theme: Theme, stems: Stems, unless_in: Keywords | None = None
) -> dict[str, float]:
    """For a user's words that the sample lacks. A long phrase needs each of its pairs."""
    weights: dict[str, float] = {}
    for word in theme.words if theme.is_given else ():
        tokens = stems.spec.tokens(word)
        if (
            word.startswith("-")
            or not tokens
            or (unless_in and stems.of(tokens) in unless_in.places)
        ):
            continue
        terms = [" ".join(pair) for pair in pairwise(tokens)] or tokens
        weights |= dict.fromkeys(terms, round(_WHOLE_PHRASE / len(terms), 2))
    return weights


def _keys(theme: Theme, stems: Stems) -> list[Key]:
    return [stems.of_phrase(word) for word in theme.words if not word.startswith("-")]


def _places(keys: Sequence[Key], keywords: Keywords) -> Group:
    return np.array([keywords.places[k] for k in dict.fromkeys(keys) if k in keywords.places], int)
