"""Runs the benchmarks, and prints and saves their figures."""

import json
from pathlib import Path

import click

from benchmarks import parsing, scale, scoring, solver
from benchmarks.measuring import Bench

BENCHMARKS = {
    "parse": parsing.against_stock_spacy,
    "recall": parsing.against_the_full_parse,
    "train": parsing.training_against_the_refresh,
    "solver": solver.against_cvxpy,
    "score": scoring.against_mllib,
    "scale": scale.a_million_reviews,
}


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--work", type=click.Path(path_type=Path), default="artifacts/benchmarks")
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
def main(data: Path, work: Path, names: tuple[str, ...]) -> None:
    work.mkdir(parents=True, exist_ok=True)
    bench = Bench(data.resolve(), work.resolve())
    for name in names or BENCHMARKS:
        figures = json.dumps({name: BENCHMARKS[name](bench)}, indent=2)
        (work / f"{name}.json").write_text(figures)
        click.echo(figures)


main()
