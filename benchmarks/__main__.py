"""Runs the benchmarks, and prints and saves their figures."""

import json
from pathlib import Path

import click

from benchmarks import (
    accuracy,
    alerts,
    bertopic,
    edges,
    insights,
    insights_speed,
    junk,
    mixed_text,
    nights,
    parsing,
    privacy,
    scale,
    scoring,
    second_opinion,
    shares,
    sides,
    solver,
    texts,
    themes,
)
from benchmarks.measuring import Bench

BENCHMARKS = {
    "unseen": accuracy.unseen_domains,
    "languages": accuracy.other_languages,
    "sentences": accuracy.hard_sentences,
    "more-languages": texts.more_languages,
    "mixed": mixed_text.mixed_against_split,
    "short": mixed_text.short_reviews,
    "detection": mixed_text.cost_of_detection,
    "texts": texts.hard_texts,
    "columns": texts.two_columns,
    "suggest": accuracy.suggested_labels,
    "imdb": accuracy.films,
    "privacy": privacy.planted_and_untouched,
    "junk": junk.cost_of_junk,
    "shares": shares.coverage,
    "parse": parsing.against_stock_spacy,
    "recall": parsing.against_the_full_parse,
    "edges": edges.against_labels,
    "train": scale.ten_domains_against_one,
    "solver": solver.against_cvxpy,
    "score": scoring.against_mllib,
    "scale": scale.a_million_reviews,
    "eleven-million": scale.ten_times_the_papers_size,
    "appends": scale.thirty_more_appends,
    "aspects": insights.aspects_against_annotations,
    "airlines": insights.airlines_from_text_alone,
    "simulated": insights.on_simulated_counts,
    "shuffled": insights.with_shuffled_dates,
    "insights-small": insights_speed.small_against_a_copy,
    "insights-million": insights_speed.a_million_against_score,
    "sides": sides.against_coded_opinions,
    "themes": themes.taught_themes,
    "estimates": themes.estimates,
    "stable-themes": themes.stability,
    "themes-to-read": themes.for_a_reader,
    "alerts": alerts.on_real_reviews,
    "alerts-speed": alerts.against_score,
    "nights": nights.ordinary_and_bad,
}
NEEDING_THEIR_OWN_ENVIRONMENT = {
    "second-opinion": second_opinion.against_each_alone,
    "bertopic": bertopic.against_found_themes,
}
EVERY = BENCHMARKS | NEEDING_THEIR_OWN_ENVIRONMENT


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--work", type=click.Path(path_type=Path), default="artifacts/benchmarks")
@click.argument("names", nargs=-1, type=click.Choice(list(EVERY)))
def main(data: Path, work: Path, names: tuple[str, ...]) -> None:
    work.mkdir(parents=True, exist_ok=True)
    bench = Bench(data.resolve(), work.resolve())
    for name in names or BENCHMARKS:
        figures = json.dumps({name: EVERY[name](bench)}, indent=2)
        (work / f"{name}.json").write_text(figures)
        click.echo(figures)


if __name__ == "__main__":
    main()
