"""What a store has counted, and the same counts made without Spark."""

from collections import Counter
from operator import add

import pyarrow as pa

from sdams_spark.corpus.counts.tops import aggregates
from sdams_spark.corpus.warehouse import LAYOUTS
from sdams_spark.parse.graph.relations import extract_relations
from sdams_spark.settings.sections import ParseSettings
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.vocabulary import count_words
from tests.helpers import open_store


def stored_counts(path):
    """The live run's members, pairs and word counts, in a form that can be compared."""
    store = open_store(path)
    corpus, tables = store.manifest().corpus, {}
    for name, (_, keys, values, _) in LAYOUTS.items():
        rows, values = {}, [each for each in values if each != "language"]
        for row in (row for part in store.read_table(corpus, name) for row in part.to_pylist()):
            key, found = tuple(row[each] for each in keys), [row.get(v) or 0 for v in values]
            earlier = rows.get(key, [0] * len(found))
            rows[key] = list(map(add if name == "words" else max, found, earlier))
        tables[name] = sorted((*key, *found) for key, found in rows.items())
    return tables


def assert_equals_a_plain_python_count(path, rows, with_graph=None, max_words=None, max_edges=None):
    ratings, relations, words = {}, Counter(), Counter()
    parse = ParseSettings(**open_store(path).manifest().settings["parse"])
    for row in rows:
        ratings.setdefault((row["domain"], row["text"]), set()).add(row["rating"])
    for domain, text in ratings:
        if with_graph is None or domain in with_graph:
            for found in extract_relations(pa.array([text]), parse).to_pylist()[0]:
                relations[domain, *found.values()] += 1
        for word, count in zip(*count_words(current_spec(), pa.array([text])), strict=True):
            words[domain, word.as_py()] += int(count)
    pairs = {(*k[:3], relations[*k[:3], True], relations[*k[:3], False]) for k in relations}
    flags = [(d, bool(s & {4, 5}), bool(s & {1, 2}), 3 in s) for (d, _), s in ratings.items()]

    stored = stored_counts(path)
    assert stored["pairs"] == sorted(pairs)
    assert stored["words"] == sorted((*key, count) for key, count in words.items())
    assert sorted((domain, *rest) for domain, _, *rest in stored["members"]) == sorted(flags)

    store = open_store(path)
    corpus = store.manifest().corpus
    assert corpus.refresh.conflicting_labels == sum(p and n for _, p, n, _ in flags)
    assert set(corpus.domains) == {domain for domain, _ in ratings}
    for top in aggregates(store, corpus):
        own, said = [rest for d, *rest in flags if d == top.name], corpus.domains[top.name]
        assert (said.reviews, said.labeled, said.positive, said.neutral) == (
            len(own),
            sum(p != n for p, n, _ in own),
            sum(p and not n for p, n, _ in own),
            own.count([False, False, True]),
        )
        for table, name, limit in (
            (top.pairs, "pairs", max_edges),
            (top.words, "words", max_words),
        ):
            counted = [tuple(rest) for domain, *rest in stored[name] if domain == top.name]
            counted.sort(key=lambda row: -sum(each for each in row if isinstance(each, int)))
            assert [tuple(row.values()) for row in table.to_pylist()] == sorted(counted[:limit])
