"""From labels and ratings, as people write them, to 1 (positive), 0 (negative) or none."""

import re
from collections.abc import Mapping

from sdams_spark.common.errors import InputError
from sdams_spark.settings.inputs import ReadOptions

POSITIVE, NEGATIVE, NEUTRAL, STRAY = "positive", "negative", "neutral", "stray"

_USUAL = {
    **dict.fromkeys(["1", "pos", "positive", "true", "t", "yes", "y", "recommended"], POSITIVE),
    **dict.fromkeys(["0", "-1", "neg", "negative", "false", "f", "no", "n"], NEGATIVE),
    "not recommended": NEGATIVE,
    **dict.fromkeys(["neutral", "neu", "mixed"], NEUTRAL),
}
_MISSING = {"", "na", "n/a", "nan", "null", "none"}
_NUMBER = r"-?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?"
_RATING = re.compile(rf"(?:rated )?({_NUMBER})(?: ?(?:/|out of|of) ?({_NUMBER}))?(?: ?stars?)?")


def classify_values(
    counts: Mapping[str, int], is_rating: bool, options: ReadOptions, where: str
) -> dict[str, str]:
    """The class of each value in a label column, given how often each occurs.

    A few odd values are strays. Values that suggest another scheme are refused, not guessed at.
    """
    plain = {value: _plain(value) for value in counts}
    if options.positive:
        known = {_plain(value): POSITIVE for value in options.positive}
        known |= {_plain(value): NEGATIVE for value in options.negative}
        classes = {value: known.get(plain[value], STRAY) for value in counts}
    elif is_rating:
        classes = {value: _rating_class(plain[value], *options.rating_scale) for value in counts}
    else:
        classes = {value: _USUAL.get(plain[value], STRAY) for value in counts}
    classes |= {v: NEUTRAL for v in counts if classes[v] == STRAY and plain[v] in _MISSING}

    total = sum(counts.values())
    strays = [value for value in counts if classes[value] == STRAY]
    stray_numbers = sum(counts[value] for value in strays if _RATING.fullmatch(plain[value]))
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
        raise _unclear(counts, is_rating, options, where)
    return classes


def are_few(count: int, total: int, share: float) -> bool:
    """Whether `count` is within `share` of `total`, or is a slip or two in a small file."""
    return count <= max(share * total, min(3, total / 5) if share else 0)


def _plain(value: str) -> str:
    value = " ".join(value.lower().removeprefix("__label__").replace("_", " ").split())
    return re.sub(r"^\+?(-?\d+)(?:[.,]0*)?$", r"\1", value.replace("\u2212", "-"))


def _rating_class(value: str, lowest: float, highest: float) -> str:
    """The top third of the scale is positive and the bottom third negative."""
    if not (match := _RATING.fullmatch(value)):
        return STRAY
    rating, top = (float(number.replace(",", ".")) for number in match.groups(str(highest)))
    if top != highest or not lowest <= rating <= highest:
        return STRAY
    thirds = 3 * (rating - lowest) / (highest - lowest)
    return POSITIVE if thirds >= 2 else NEGATIVE if thirds <= 1 else NEUTRAL


def _unclear(
    counts: Mapping[str, int], is_rating: bool, options: ReadOptions, where: str
) -> InputError:
    commonest = sorted(counts, key=lambda value: -counts[value])[:12]
    values = ", ".join(f"{value!r} ({counts[value]:,})" for value in sorted(commonest))
    if is_rating and not options.positive:
        lowest, highest = options.rating_scale
        return InputError(
            f"The ratings in '{where}' do not run from {lowest:g} to {highest:g}: {values}. "
            "Give their scale, as in --rating-scale 1 10, or use --label-column if they are labels."
        )
    return InputError(
        f"It is not clear which labels in '{where}' are positive: {values}. Say so, as in "
        "--positive 2 --negative 1, or use --rating-column if they are ratings."
    )
