"""From labels and ratings, as people write them, to 1 (positive), 0 (negative) or none."""

import math
import re
from collections.abc import Mapping, Sequence

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.settings.inputs import ReadOptions

POSITIVE, NEGATIVE, NEUTRAL, STRAY = "positive", "negative", "neutral", "stray"

_USUAL = {
    **dict.fromkeys(["1", "pos", "positive", "true", "t", "yes", "y", "recommended"], POSITIVE),
    **dict.fromkeys(["0", "-1", "neg", "negative", "false", "f", "no", "n"], NEGATIVE),
    "not recommended": NEGATIVE,
    **dict.fromkeys(["neutral", "neu", "mixed", "passive"], NEUTRAL),
    "promoter": POSITIVE,
    "detractor": NEGATIVE,
}
_MISSING = {"", "na", "n/a", "nan", "null", "none"}
_NUMBER = r"-?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?"
_RATING = re.compile(rf"(?:rated )?({_NUMBER})(?: ?(?:/|out of|of) ?({_NUMBER}))?(?: ?stars?)?")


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
    elif options.net_promoter:
        classes = {value: _promoter_class(plain[value]) for value in counts}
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
        raise _unclear(counts, is_rating, options, where, column)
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


def _promoter_class(value: str) -> str:
    """Survey tools may add words to the ends of the scale: "10 - Extremely likely"."""
    if not (match := re.fullmatch(r"(10|\d)(?: ?/ ?10| ?[-=:(]? ?[^\W\d].*)?", value)):
        return STRAY
    return POSITIVE if int(match[1]) >= 9 else NEGATIVE if int(match[1]) <= 6 else NEUTRAL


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
    return InputError(f"{problem}: {values}. {_cure(given, as_rating, column)}")


def _cure(values: Sequence[str], as_rating: str, column: str) -> str:
    found = {value: match for value in values if (match := _RATING.fullmatch(_plain(value)))}
    numbers = {value: float(match[1].replace(",", ".")) for value, match in found.items()}
    if len(numbers) > max(2, len(values) / 2):
        tops = [float(match[2].replace(",", ".")) for match in found.values() if match[2]]
        low, high = min(*numbers.values(), 1), max(*numbers.values(), *tops)
        if low >= 0 and high > 3:  # The values may not reach the ends of the scale.
            high = next((top for top in (5, 10, 100) if high <= top), high)
        cure = f"Give their scale, as in {as_rating}--rating-scale {math.floor(low)} {high:g}"
        if low >= 0 and high == 10 and all(number.is_integer() for number in numbers.values()):
            cure += f", or {as_rating}--net-promoter if only 9 and 10 are positive"
        return f"{cure}."
    if len(values) < 2:
        return f"Check that {column!r} is the right column, or give --positive and --negative."
    if not as_rating and sum(_plain(value) in _USUAL for value in values) > 1:
        return f"They look like labels, so give --label-column {column!r}."
    ranked = sorted(numbers, key=numbers.__getitem__) if len(numbers) > 1 else values[1::-1]
    return (
        f"Say which is which, as in --positive {ranked[-1]!r} --negative {ranked[0]!r} or the "
        "other way round. Both flags repeat."
    )
