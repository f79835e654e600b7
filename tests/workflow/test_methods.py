import shutil

import numpy as np

from sdams_spark import api
from sdams_spark.learn.method import DomainFit, Fit, Needs
from sdams_spark.model.linear import LinearModel
from sdams_spark.settings.methods import METHODS
from tests.helpers import open_store, write_jsonl


class LongWordsAreGood:
    needs = Needs(labels=False)

    def fit(self, task):
        terms = task.vocabulary.terms.to_list()
        weights = np.array([len(term.spelling) - 4.5 for term in terms])
        model = LinearModel(weights, 0 * weights, 0 * weights)
        return Fit({target.name: DomainFit(model) for target in task.targets}, model)


def test_a_method_needs_only_a_line_in_the_registry(sdams, trained, tmp_path, monkeypatch):
    store, before = shutil.copytree(trained, tmp_path / "store"), open_store(trained).manifest()
    sdams("train", "--store", store, "--method", "toy", code=2)
    monkeypatch.setitem(METHODS, "toy", f"{__name__}:LongWordsAreGood")
    told = sdams("train", "--store", store, "--method", "toy", "--target", "kitchen", "--force")
    assert "Verdict: Weak: it reverses 100% of the plainly negative reviews" in told.out
    scores = api.load(store).score("kitchen", ["terrible", "good"])
    assert [each.score for each in scores] == [3.5, -0.5]
    path = write_jsonl(tmp_path / "in.jsonl", [{"text": "terrible"}])
    flags = [f"--input=kitchen={path}", "--output", tmp_path / "out"]
    assert "1 positive" in sdams("score", "--store", store, *flags).out

    after = open_store(store).manifest()
    assert after.models["kitchen"].method == "toy"
    assert (after.global_model, after.models["films"]) == (
        before.global_model,
        before.models["films"],
    )
