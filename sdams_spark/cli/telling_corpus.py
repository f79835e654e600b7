"""The stored reviews, as text for a terminal."""

from sdams_spark.cli.terminal import echo, echo_table
from sdams_spark.store.manifest import Corpus

_MAX_MATRIX = 8


def tell_refresh(corpus: Corpus) -> None:
    refresh = corpus.refresh
    aside = "".join(f", {rows:,} set aside ({why})" for why, rows in refresh.set_aside.items())
    echo(f"Read {refresh.read:,} rows: {refresh.kept:,} kept{aside}.")
    echo(
        f"{refresh.added:,} reviews came, {refresh.removed:,} went, {refresh.parsed:,} were parsed."
    )
    if conflicts := refresh.conflicting_labels:
        echo(f"{conflicts:,} reviews have copies with conflicting labels, and count as unlabeled.")
    echo()
    tell_domains(corpus)
    if 1 < len(corpus.domains) <= _MAX_MATRIX:
        echo()
        rows = [
            [m, *(f"{value:.2f} / {corpus.term_similarity[m][n]:.2f}" for n, value in row.items())]
            for m, row in corpus.sentiment_similarity.items()
        ]
        echo_table(rows, ["SentiSim / TermSim", *corpus.sentiment_similarity])
    for note in corpus.notes:
        echo(note)


def tell_domains(corpus: Corpus) -> None:
    rows = []
    for name, domain in corpus.domains.items():
        row = [
            name,
            *(f"{n:,}" for n in (domain.reviews, domain.labeled, domain.positive, domain.edges)),
        ]
        if drift := domain.drift:
            change = domain.reviews - drift.reviews_before
            row += [f"{change:+,}", f"{drift.terms:.3f}", f"{drift.graph:.3f}"]
        rows.append(row)
    headers = [
        "domain",
        "reviews",
        "labeled",
        "positive",
        "edges",
        "change",
        "term drift",
        "graph drift",
    ]
    echo_table(rows, headers[: max(map(len, rows))])
