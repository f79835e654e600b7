"""From labels and ratings, as people write them, to 1 (positive), 0 (negative) or none."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from sdams_spark.common.errors import InputError, listed
from sdams_spark.common.progress import log
from sdams_spark.settings.inputs import ReadOptions

POSITIVE, NEGATIVE, NEUTRAL, STRAY = "positive", "negative", "neutral", "stray"

_USUAL = {
    **dict.fromkeys(["1", "pos", "positive", "true", "t", "yes", "y", "good"], POSITIVE),
    **dict.fromkeys(["0", "-1", "neg", "negative", "false", "f", "no", "n", "bad"], NEGATIVE),
    **dict.fromkeys(["promoter", "recommended"], POSITIVE),
    **dict.fromkeys(["detractor", "not recommended"], NEGATIVE),
    **dict.fromkeys(["neutral", "neu", "mixed", "passive"], NEUTRAL),
}
_MISSING = {"", "na", "n/a", "nan", "null", "none"}
_MISSING |= {"offered", "unoffered", "star rating unspecified"}  # Zendesk's and Google's.
_BY_VALUE = (
    "Give --positive for each value that is positive, and --negative for each that is negative, "
    "but no neutral one"
)
_COUNTED = {word: str(n) for n, word in enumerate(("one", "two", "three", "four", "five"), 1)}
_NUMBER = r"(-?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)"
_STARS = r"(?<![a-z])(star|ster|[eé]toile|estrel|stell|gwiazd|y\u0131ld\u0131z|bintang|sao)"
_STARS += "|зв.зд|نج|[星点點分별점★⭐]"
_RATING = re.compile(rf"(?:rated )?{_NUMBER}(?: ?/ ?{_NUMBER})?")
_WORDED = re.compile(rf"\D*?{_NUMBER}(?:(?! to )(?:\W*[^\W\d]\D*| ?/ ?){_NUMBER})?\D*")


class UnclearLabels(InputError):
    """It is not clear which column has the labels, or what its values mean."""


def classify_values(
    counts: Mapping[str, int], is_rating: bool, options: ReadOptions, where: str, column: str
) -> dict[str, str]:
    """The class of each value in a label column, given how often each occurs.

    A few odd values are strays. Values that suggest another scheme are refused, not guessed at.
    """
    plain = {value: _plain(value) for value in counts}
    if options.positive:
        known = {_plain(value): POSITIVE for value in options.positive}
        known |= {_plain(value): NEGATIVE for value in options.negative}
        classes = {value: known.get(plain[value], STRAY) for value in counts}
    elif options.net_promoter or (is_rating and any(map(_numbers, plain.values()))):
        classes = {value: _rating_class(value, options) for value in counts}
    else:
        classes = {value: _USUAL.get(plain[value], STRAY) for value in counts}
    classes |= {v: NEUTRAL for v in counts if classes[v] == STRAY and plain[v] in _MISSING}

    total = sum(counts.values())
    strays = [value for value in counts if classes[value] == STRAY]
    stray_numbers = sum(counts[value] for value in strays if _numbers(plain[value]))
    seen = set(plain.values())
    if options.positive:
        is_unclear = 0 < len(strays) == len(counts)
    else:
        # 1 is negative in a 1/2 scheme, and 0 is neutral in a -1/0/1 scheme.
        other_scheme = {"0", "-1"} <= seen or ("2" in seen and not {"0", "-1"} & seen)
        is_unclear = (
            (other_scheme and not is_rating)
            or not are_few(stray_numbers, total, 0.01)
            or not are_few(sum(counts[value] for value in strays), total, options.max_bad_share)
        )
    if is_unclear:
        raise _unclear(counts, is_rating, options, where, column)
    if is_rating and not options.positive:
        rated = {rating_of(value, options): value for value in counts}
        if _are_codes([n for n in rated if n is not None], *options.rating_scale):
            values = listed(rated[n] for n in sorted(n for n in rated if n is not None))
            raise UnclearLabels(
                f"The ratings in '{where}' are not evenly spaced, so their scale's thirds mean "
                f"nothing: {values}. Leave out --rating-scale. {_BY_VALUE}."
            )
    if is_rating and options.rating_scale == (0, 10) and not options.net_promoter:
        log.warning(
            "%s: 7 to 10 count as positive, and 0 to 3 as negative. If this is a Net Promoter "
            "score, give --net-promoter instead of --rating-scale.",
            where,
        )
    return classes


def are_few(count: int, total: int, share: float) -> bool:
    """Whether `count` is within `share` of `total`, or is a slip or two in a small file."""
    return count <= max(share * total, min(3, total / 5) if share else 0)


def is_middling(value: str) -> bool:
    """Whether a label says "neither", as against saying nothing."""
    return _USUAL.get(_plain(value)) == NEUTRAL


def rating_of(value: str, options: ReadOptions) -> float | None:
    """The number that a rating gives, if it lies on the scale."""
    if options.net_promoter:  # Survey tools may add words to the ends: "10 - Extremely likely".
        found = re.fullmatch(r"(10|\d)(?: ?/ ?10| ?[-=:(]? ?[^\W\d].*)?", _plain(value))
        return float(found[1]) if found else None
    lowest, highest = options.rating_scale
    rating, *top = _numbers(_plain(value)) or [math.nan]
    return rating if lowest <= rating <= highest and top in ([], [highest]) else None


def _plain(value: str) -> str:
    value = " ".join(value.lower().removeprefix("__label__").replace("_", " ").split())
    return re.sub(r"^\+?(-?\d+)(?:[.,]0*)?$", r"\1", value.replace("\u2212", "-"))


def _numbers(value: str) -> list[float]:
    """A rating, then the top of its scale if that is given. Some languages put the top first."""
    if re.fullmatch("([★⭐]\ufe0f?)+☆*", value):
        return [len(re.findall("[★⭐]", value))]
    value = value.replace("\u066b", ".")  # Arabic's decimal mark.
    value = re.sub(r"^\w+", lambda word: _COUNTED.get(word[0], word[0]), value)
    found = (exact := _RATING.fullmatch(value)) or _WORDED.fullmatch(value)
    numbers = [float(each.replace(",", ".")) for each in found.groups() if each] if found else []
    # "1 - Excellent" may lie at either end of its scale.
    return numbers if exact else sorted(numbers) if numbers[1:] or re.search(_STARS, value) else []


def _rating_class(value: str, options: ReadOptions) -> str:
    """The top third of the scale is positive and the bottom third negative."""
    if (rating := rating_of(value, options)) is None:
        return STRAY
    if options.net_promoter:
        return POSITIVE if rating >= 9 else NEGATIVE if rating <= 6 else NEUTRAL
    lowest, highest = options.rating_scale
    thirds = 3 * (rating - lowest) / (highest - lowest)
    return POSITIVE if thirds >= 2 else NEGATIVE if thirds <= 1 else NEUTRAL


def _are_codes(ratings: Sequence[float], lowest: float, highest: float) -> bool:
    """Whether they bunch at the scale's ends, as -103, 100 and 103 do, or 1 to 5 and 99."""
    points = sorted({*ratings, lowest} if lowest < 0 else set(ratings))
    gaps = [(above - below) / (highest - lowest) for below, above in pairwise(points)]
    return len(gaps) > 1 and max(gaps) > 0.9 and min(gaps) < 0.04


def _unclear(
    counts: Mapping[str, int], is_rating: bool, options: ReadOptions, where: str, column: str
) -> InputError:
    commonest = sorted(counts, key=lambda value: -counts[value])[:12]
    values = ", ".join(f"{value!r} ({counts[value]:,})" for value in sorted(commonest))
    lowest, highest = (0, 10) if options.net_promoter else options.rating_scale
    if is_rating and not options.positive:
        problem = f"The ratings in '{where}' do not run from {lowest:g} to {highest:g}"
    else:
        problem = f"It is not clear which labels in '{where}' are positive"
    given = [value for value in commonest if _plain(value) not in _MISSING]
    as_rating = "" if is_rating else f"--rating-column {column!r} "
    return UnclearLabels(f"{problem}: {values}. {_cure(given, as_rating, column)}")


def _cure(values: Sequence[str], as_rating: str, column: str) -> str:
    """The flags that would read these values. It guesses no side, since users paste a hint."""
    found = [numbers for value in values if (numbers := _numbers(_plain(value)))]
    by_value = f"{_BY_VALUE}; or check that {column!r} is the right column."
    if len(found) <= max(2, len(values) / 2):
        return by_value
    low, high = min(1, *map(min, found)), max(map(max, found))
    if _are_codes([numbers[0] for numbers in found], low, high):
        return by_value
    if low >= 0 and high > 3:  # The values may not reach the ends of the scale.
        high = next((top for top in (5, 10, 100) if high <= top), high)
    if high > 100 or (low < 0 and low != -high):
        return (
            "If they count votes, choose another column. If they are evenly spaced ratings, give "
            f"their --rating-scale. If they are codes: {by_value}"
        )
    cure = f"If they are ratings, and higher is better, give {as_rating}--rating-scale"
    cure += f" {math.floor(low)} {high:g}"
    if low >= 0 and high == 10 and all(numbers[0] % 1 == 0 for numbers in found):
        cure += f", or {as_rating}--net-promoter if only 9 and 10 are positive"
    return f"{cure}."
