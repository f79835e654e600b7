"""Says how an input was read."""

from sdams_spark.common.progress import log
from sdams_spark.store.manifest import InputCounts
from sdams_spark.text.markup import MAX_REVIEW_CHARS

FILTERED = "filtered out"
"""Why a row is set aside that does not meet `--where`."""


def describe_columns(columns: dict[str, str]) -> str:
    return ", ".join(f"{role} from {name!r}" for role, name in columns.items())


def describe_rows(counts: InputCounts) -> str:
    """The number of rows, and the parts that add up to it."""
    parts = {"positive": counts.positive, "negative": counts.negative}
    aside = sum(counts.set_aside.values())
    parts |= {"unlabeled": counts.rows - sum(parts.values()) - aside}
    parts |= {"set aside": aside} if aside else {}
    return f"{counts.rows:,} ({', '.join(f'{count:,} {name}' for name, count in parts.items())})"


def warnings_about(counts: InputCounts, fate: str = "set aside") -> list[str]:
    """A sentence for each kind of row that was not read as it stood."""
    remarks = {
        "left out by --where" if reason == FILTERED else f"{fate}: {reason}": count
        for reason, count in counts.set_aside.items()
    } | {
        "with a stray label, kept as unlabeled": counts.stray_labels,
        "with undecodable bytes, which were replaced; check --encoding": counts.undecodable,
        f"cut to {MAX_REVIEW_CHARS:,} characters": counts.cut,
        "read without a reply, quoted mail, signature, e-mail address or what follows --cut-at": (
            counts.others_words
        ),
    }
    return [
        f"{count:,} {'row' if count == 1 else 'rows'} {remark}."
        for remark, count in remarks.items()
        if count
    ]


def log_reading(counts: InputCounts, fate: str = "set aside") -> None:
    columns = describe_columns(counts.columns)
    log.info("%s: %s rows of %s; %s", counts.path, f"{counts.rows:,}", counts.format, columns)
    for warning in warnings_about(counts, fate):
        log.warning("%s: %s", counts.path, warning)
