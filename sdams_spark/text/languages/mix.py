"""What a domain's mix of languages comes to: its main one, and those that get a model."""

from collections.abc import Mapping, Sequence

from sdams_spark.text.languages import LANGUAGES, load_language

DEFAULT_LANGUAGE = "en"
_ENOUGH_REVIEWS, _ENOUGH_SHARE, _FEWEST_REVIEWS = 30, 0.1, 3
_DOUBTFUL_VOTE = 0.05
_CODES_TOLD = 5


def main_language(reviews: Mapping[str | None, int], usual: str = DEFAULT_LANGUAGE) -> str:
    """The commonest that we read. Doubtful reviews are under None.

    They vote a little for the `usual` one, or a stray sentence would decide for many short texts.
    """
    votes = {code: float(reviews.get(code, 0)) for code in (usual, *LANGUAGES)}
    votes[usual] += _DOUBTFUL_VOTE * reviews.get(None, 0)
    return max(votes, key=votes.__getitem__)


def modelled_languages(reviews: Mapping[str, int], main: str) -> list[str]:
    """The main language, then each other one that we read and that has enough reviews."""
    enough = min(_ENOUGH_REVIEWS, max(_ENOUGH_SHARE * sum(reviews.values()), _FEWEST_REVIEWS))
    others = (code for code in _commonest_first(reviews) if code in LANGUAGES and code != main)
    return [main, *(code for code in others if reviews[code] >= enough)]


def describe_mix(reviews: Mapping[str, int], modelled: Sequence[str]) -> str:
    """Such as "1,200 in English, 400 in German, 9 in languages with no model (sv, fi)"."""
    parts = [f"{reviews.get(code, 0):,} in {load_language(code).name}" for code in modelled]
    if others := [code for code in _commonest_first(reviews) if code not in modelled]:
        codes = ", ".join(others[:_CODES_TOLD]) + (", ..." if len(others) > _CODES_TOLD else "")
        kind = "languages" if len(others) > 1 else "a language"
        parts.append(f"{sum(reviews[code] for code in others):,} in {kind} with no model ({codes})")
    return ", ".join(parts)


def _commonest_first(reviews: Mapping[str, int]) -> list[str]:
    return sorted(reviews, key=lambda code: (-reviews[code], code))
