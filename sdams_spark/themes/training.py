"""Gives each model its themes: the user's, those of the run before, and any new ones. No Spark."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import pyarrow as pa
from numpy.typing import NDArray

from sdams_spark.learn.domain_text import DomainText
from sdams_spark.learn.themes.discovery import ThemeTask, find_themes
from sdams_spark.learn.themes.keywords import stems_of
from sdams_spark.learn.themes.sample import PairCounter
from sdams_spark.model.themes import GivenTheme, Theme, ThemeList
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.themes.theme_file import ANY_DOMAIN, GivenThemes

CountCorpus = Callable[[str, PairCounter], NDArray]
"""How often two keywords share a clause, in all the reviews of the model of this name."""


def with_themes(
    models: RunModels,
    samples: Sequence[DomainText],
    settings: Settings,
    given: GivenThemes | None = None,
    before: RunModels | None = None,
    count_corpus: CountCorpus | None = None,
) -> RunModels:
    """Each model that has a sample gets its themes from it. The others stay as they are."""
    given, by_domain = given or {}, dict(models.by_domain)
    for sample in (each for each in samples if each.name in by_domain):
        rows = given.get(sample.domain, given.get(ANY_DOMAIN, ()))
        earlier = _themes_before(before, sample)
        task = ThemeTask(
            sample.domain,
            _in_turns(sample.unlabeled, sample.labeled),
            by_domain[sample.name].open(),
            _kept(rows, earlier, sample.language),
            settings.seed,
            sample.reviews,
            earlier.counted if earlier else 0,
            count_corpus and partial(count_corpus, sample.name),
        )
        themes, known = find_themes(task), {theme.name for theme in task.kept}
        new = {theme.name for theme in themes.themes} - known if earlier else ()
        by_domain[sample.name] = by_domain[sample.name].with_themes(themes, new)
    return replace(models, by_domain=by_domain)


def _themes_before(before: RunModels | None, sample: DomainText) -> ThemeList | None:
    """By language, since a model's name changes when its language becomes the main one."""
    if before is None or sample.domain not in before.domains:
        return None
    model = before.languages(sample.domain).get(sample.language)
    return model.open_themes() if model else None


def _kept(rows: Sequence[GivenTheme], earlier: ThemeList | None, language: str) -> list[Theme]:
    """The user's themes, and the earlier ones whose name and first word they have not taken."""
    old: Mapping[str, Theme] = {each.name: each for each in earlier.themes} if earlier else {}
    given: dict[str, Theme] = {}
    for row in (row for row in rows if row.language in (None, language)):
        theme = given.setdefault(row.name, Theme(name=row.name, words=[], is_given=True))
        theme.words, theme.shown = list(dict.fromkeys(theme.words + row.words)), row.shown
    for name in given.keys() & old.keys():
        if given[name].words == old[name].words:
            given[name] = old[name].model_copy(
                update={"is_given": True, "shown": given[name].shown}
            )
    key_of, names = (
        stems_of(current_spec(language).version, language).of_phrase,
        set(map(str.casefold, given)),
    )
    taken = {key_of(w) for theme in given.values() for w in theme.words if not w.startswith("-")}
    found = [
        theme.model_copy(update={"words": [w for w in theme.words if key_of(w) not in taken]})
        for theme in old.values()
        if not (theme.is_given or theme.name.casefold() in names or key_of(theme.words[0]) in taken)
    ]
    return [*given.values(), *found]


def _in_turns(first: pa.Array, second: pa.Array) -> pa.Array:
    """Two samples as one, mixed evenly, so that any start of it is a fair sample too."""
    places = [n / len(each) for each in (first, second) for n in range(len(each))]
    both = pa.concat_arrays([each.cast(pa.string()) for each in (first, second)])
    return both.take(pa.array(sorted(range(len(both)), key=places.__getitem__), pa.int64()))
