"""A run's reviews and models, as text for a terminal."""

from collections.abc import Iterable, Mapping

from sdams_spark.cli.terminal import echo, echo_table
from sdams_spark.model.names import domain_of
from sdams_spark.stats.shares import stored_share
from sdams_spark.store.manifest import Corpus, DomainCounts, Manifest, ModelRecord

_TOP_TERMS = 10


def tell_models(manifest: Manifest) -> None:
    for name, record in manifest.models.items():
        if record.trained_in == manifest.id:
            echo(f"\n{name} ({record.method}, {record.terms:,} terms)")
            for line in (*_findings(record), *record.notes):
                echo(f"  {line}")
            if share := _share(manifest.models, name):
                has_more = any(domain_of(other) == name != other for other in manifest.models)
                scope = ", in all of its languages" if has_more else ""
                echo(f"  Estimated share of positive reviews{scope}: {share}.")
    if unfinished := [solve.problem for solve in manifest.solves if not solve.converged]:
        echo(
            f"\nThe solver stopped before it had converged for {', '.join(unfinished)}. "
            "Raise sdams.max_iterations."
        )
    for name, check in manifest.checks.items():
        before = "" if check.accuracy_before is None else f" (before: {check.accuracy_before:.3f})"
        echo(f"Balanced accuracy on the check file of {name}: {check.accuracy:.3f}{before}.")
    for note in manifest.notes:
        echo(note)


def _findings(record: ModelRecord) -> Iterable[str]:
    sides = zip(("Positive", "Negative"), record.top_terms, record.top_term_reviews, strict=True)
    for side, terms, counts in sides:
        counted = [f"{term} ({count:,})" for term, count in zip(terms, counts, strict=True)]
        yield f"{side} terms (reviews): {', '.join(counted[:_TOP_TERMS]) or 'none'}"
    if record.themes:
        listed = ", ".join(record.themes[:_TOP_TERMS])
        yield f"Themes, most criticised first: {listed} ({len(record.themes)} in all)."
    if record.new_themes:
        yield f"New themes: {', '.join(record.new_themes)}."
    if record.labels_used == 0:
        yield "It had no labels: it learnt from general seed words and the text alone."
    if record.sources:
        yield record.sources
    if record.user_terms:
        yield f"It follows {len(record.user_terms):,} of your own terms."
    if record.moved is not None:
        yield f"Adapting to this domain changed the label of {record.moved:.1%} of its reviews."
    if record.expected_accuracy:
        low, high = record.expected_accuracy
        caveat = "estimated, not measured; positive and negative reviews count alike"
        yield f"Accuracy to expect: {low:.2f} to {high:.2f} ({caveat})."
    for sentence in record.masked().boilerplate if record.boilerplate else ():
        yield f"Not read, as many reviews repeat it: {sentence}"
    if record.left_out:
        reasons = ", ".join(f"{why} {share:.1%}" for why, share in record.left_out.items())
        yield f"Left out of learning: {sum(record.left_out.values()):.1%} of the texts ({reasons})."
    yield f"Verdict: {record.verdict}"


def _share(models: Mapping[str, ModelRecord], domain: str) -> str:
    """Of all of the domain's languages together."""
    if share := stored_share(each for name, each in models.items() if domain_of(name) == domain):
        return f"{share.value:.0%} ({share.low:.0%} to {share.high:.0%})"
    earlier = models[domain].positive_share if domain in models else None
    return "" if earlier is None else f"{earlier:.0%}"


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
    rows = [_counts(name, domain) for name, domain in corpus.domains.items()]
    for row, name in zip(rows, corpus.domains, strict=True):
        row |= _closest(corpus, name) if models is None else _model(models, name)
    headers = [header for header in rows[0] if any(row[header] not in ("", "0") for row in rows)]
    if all(domain.modelled == ["en"] for domain in corpus.domains.values()):
        headers.remove("language")
    echo_table(([row[header] for header in headers] for row in rows), headers)
    for name, domain in corpus.domains.items():
        if len(domain.languages) > 1:
            echo(f"The reviews of {name}: {domain.mix}.")
    for name, record in (models or {}).items():
        echo(f"The model for {name}: {record.verdict}")


def _counts(name: str, domain: DomainCounts) -> dict[str, str]:
    """A domain's row. The change and the shift in wording are since the refresh before."""
    return {
        "domain": name,
        "language": ", ".join(domain.modelled),
        "reviews": f"{domain.reviews:,}",
        "positive": f"{domain.positive:,}",
        "negative": f"{domain.labeled - domain.positive:,}",
        "neutral": f"{domain.neutral:,}",
        "unlabeled": f"{domain.reviews - domain.labeled - domain.neutral:,}",
        "change": f"{domain.reviews - domain.drift.reviews_before:+,}" if domain.drift else "",
        "shift in wording": f"{domain.drift.terms:.1%}" if domain.drift else "",
    }


def _closest(corpus: Corpus, name: str) -> dict[str, str]:
    others = {each: alike for each, alike in corpus.term_similarity[name].items() if each != name}
    return {"closest in wording": max(others, key=others.__getitem__, default="")}


def _model(models: Mapping[str, ModelRecord], domain: str) -> dict[str, str]:
    record = models.get(domain)
    ends = dict.fromkeys(f"{end:.0%}" for end in (record and record.expected_accuracy) or ())
    return {
        "model": record.method if record else "none yet",
        "accuracy to expect": " to ".join(ends),
        "positive share": _share(models, domain),
    }
