"""The stored reviews, as text for a terminal."""

from collections.abc import Mapping

from sdams_spark.cli.terminal import echo, echo_table
from sdams_spark.store.manifest import Corpus, DomainCounts
from sdams_spark.store.model_record import ModelRecord


def tell_refresh(corpus: Corpus) -> None:
    refresh = corpus.refresh
    aside = "".join(f", {rows:,} set aside ({why})" for why, rows in refresh.set_aside.items())
    echo(f"Read {refresh.read:,} rows: {refresh.kept:,} kept{aside}.")
    total = sum(domain.reviews for domain in corpus.domains.values())
    went = f" {refresh.removed:,} were removed." if refresh.removed else ""
    echo(
        f"The store now has {total:,} reviews: {refresh.added:,} new, and "
        f"{total - refresh.added:,} from before.{went} {refresh.parsed:,} had to be parsed."
    )
    if conflicts := refresh.conflicting_labels:
        echo(f"{conflicts:,} reviews have copies with conflicting labels, and count as unlabeled.")
    echo()
    tell_domains(corpus)
    for note in corpus.notes:
        echo(note)


def tell_domains(corpus: Corpus, models: Mapping[str, ModelRecord] | None = None) -> None:
    """A row for each domain, with its model if `models` is given. Empty columns are left out."""
    rows = [
        {"domain": name}
        | _sizes(domain)
        | _changes(domain)
        | ({"closest in wording": _closest(corpus, name)} if models is None else {})
        | ({} if models is None else _model(models.get(name)))
        for name, domain in corpus.domains.items()
    ]
    headers = [header for header in rows[0] if any(row[header] not in ("", "0") for row in rows)]
    if all(domain.language == "en" for domain in corpus.domains.values()):
        headers.remove("language")
    echo_table(([row[header] for header in headers] for row in rows), headers)


def _sizes(domain: DomainCounts) -> dict[str, str]:
    counts = {
        "reviews": domain.reviews,
        "positive": domain.positive,
        "negative": domain.labeled - domain.positive,
        "neutral": domain.neutral,
        "unlabeled": domain.reviews - domain.labeled - domain.neutral,
    }
    return {"language": domain.language} | {name: f"{n:,}" for name, n in counts.items()}


def _changes(domain: DomainCounts) -> dict[str, str]:
    """Since the refresh before."""
    drift = domain.drift
    return {
        "change": f"{domain.reviews - drift.reviews_before:+,}" if drift else "",
        "shift in wording": f"{drift.terms:.1%}" if drift else "",
    }


def _closest(corpus: Corpus, name: str) -> str:
    others = {
        other: alike for other, alike in corpus.term_similarity[name].items() if other != name
    }
    return max(others, key=others.__getitem__, default="")


def _model(record: ModelRecord | None) -> dict[str, str]:
    ends = dict.fromkeys(f"{end:.0%}" for end in (record and record.expected_accuracy) or ())
    return {
        "model": record.method if record else "none yet",
        "accuracy to expect": " to ".join(ends),
    }
