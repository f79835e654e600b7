"""Those that need PyTorch run in the environment that `make test` sets up for them."""

import json
from importlib.util import find_spec

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdams_spark import api
from sdams_spark.common.errors import InputError
from sdams_spark.serving import second_opinion
from sdams_spark.serving.second_opinion import doubtful_rows, positive_parts, with_second_opinion
from sdams_spark.settings.sections import ScoreSettings
from tests.helpers import ROOT, write_jsonl

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "splendid", "dire"]


def tiny_model(folder, labels=("POSITIVE", "NEGATIVE"), head=True):
    """A BERT with set weights, which weighs "splendid" for its first class against "dire"."""
    import torch
    import transformers

    config = transformers.BertConfig(
        vocab_size=len(WORDS),
        hidden_size=4,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=4,
        max_position_embeddings=34,
        id2label=dict(enumerate(labels)),
    )
    model = transformers.BertForSequenceClassification(config)
    attention, side = model.bert.encoder.layer[0].attention, torch.tensor([1.0, -1, 0, 0])
    with torch.no_grad():
        for name, weights in model.named_parameters():
            weights.fill_(name.endswith("LayerNorm.weight"))
        model.bert.embeddings.word_embeddings.weight[5:] = torch.stack([side, -side])
        for layer in (attention.self.value, attention.output.dense, model.bert.pooler.dense):
            layer.weight.copy_(torch.eye(4))
        model.classifier.weight[0], model.classifier.weight[-1] = side, -side
    (model if head else model.bert).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    return str(folder)


@pytest.mark.parametrize(
    ("labels", "parts"),
    [
        (["POSITIVE", "NEGATIVE"], [1, 0]),
        (["NEG", "NEU", "POS"], [0, 0.5, 1]),
        (["5 stars", "1 star", "2 stars", "3 stars", "4 stars"], [1, 0, 0, 0.5, 1]),
        (["Very Negative", "Negative", "Neutral", "Positive", "Very Positive"], [0, 0, 0.5, 1, 1]),
    ],
)
def test_classes_are_read_by_their_names(labels, parts):
    assert positive_parts(labels, "model").tolist() == parts


@pytest.mark.parametrize(
    "labels",
    ["LABEL_0,LABEL_1", "0,1,2", "1,2", "joy,anger", "positive,neutral", "positive,not positive"],
)
def test_names_that_say_nothing_are_refused(labels):
    with pytest.raises(InputError, match=f"named '{labels[0]}.*id2label"):
        positive_parts(labels.split(","), "model")


@given(st.lists(st.floats(-6, 6) | st.just(np.nan), max_size=30), st.floats(0, 1))
def test_only_the_least_sure_are_read_and_no_more_than_the_share(log_odds, share):
    settings = ScoreSettings(second_opinion_share=share, second_opinion_below=0.8)
    unsure = sorted(abs(each) for each in log_odds if abs(each) < np.log(4))
    read = [abs(log_odds[row]) for row in doubtful_rows(np.array(log_odds), settings)]
    assert read == pytest.approx(unsure[: int(share * len(log_odds))], abs=1e-9)


def test_without_the_extra_the_cure_is_named(monkeypatch):
    monkeypatch.setattr(second_opinion, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install .*\[second-opinion\]"):
        second_opinion.check_classifier("model")


@pytest.mark.skipif(not find_spec("transformers"), reason="needs the second-opinion extra")
class TestWithATransformer:
    @pytest.mark.parametrize(
        ("labels", "sign"), [(["pos", "neg"], 1), (["1 star", "2 stars", "3 stars"], -1)]
    )
    def test_it_decides_the_doubtful_rows_and_loads_once(self, tmp_path, labels, sign):
        settings = ScoreSettings(
            second_opinion=tiny_model(tmp_path, labels), second_opinion_share=1
        )
        ours = np.array([-0.1 * sign, 0.1 * sign, 5, np.nan])
        texts = pa.array(["splendid", "so " * 500 + "dire", "dire", None])
        combined, was_read = with_second_opinion(ours, texts, settings)
        assert was_read.tolist() == [True, True, False, False]
        assert sign * combined[0] > 1 and sign * combined[1] < -1 and combined[2] == 5
        (tmp_path / "model.safetensors").unlink()
        assert with_second_opinion(ours, texts, settings)[0][0] == combined[0]

    def test_an_untrained_head_is_refused(self, tmp_path):
        with pytest.raises(InputError, match="no weights for classifier"):
            second_opinion.Classifier(tiny_model(tmp_path, head=False), 32, True)

    def test_a_folder_with_no_tokenizer_is_refused(self, tmp_path):
        tiny_model(tmp_path)
        (tmp_path / "vocab.txt").unlink()
        with pytest.raises(InputError, match="tokenizer"):
            second_opinion.check_classifier(str(tmp_path))

    def test_without_an_int8_engine_it_reads_in_floats(self, tmp_path, monkeypatch):
        def no_engine(*arguments):
            raise RuntimeError("Didn't find engine for operation quantized::linear_prepack")

        monkeypatch.setattr("torch.ao.quantization.quantize_dynamic", no_engine)
        asked, floats = (second_opinion.Classifier(tiny_model(tmp_path), 32, b) for b in (1, 0))
        assert asked.log_odds(["dire"]) == floats.log_odds(["dire"]) < -1

    def test_a_model_with_no_limit_reads_only_the_ends(self, tmp_path):
        import transformers

        tiny_model(tmp_path)
        transformers.AutoTokenizer.from_pretrained(tmp_path).save_pretrained(tmp_path)
        sizes = {"vocab_size": len(WORDS), "d_model": 4, "n_layer": 1, "n_head": 1, "d_inner": 4}
        config = transformers.XLNetConfig(**sizes, id2label={0: "pos", 1: "neg"})
        transformers.XLNetForSequenceClassification(config).save_pretrained(tmp_path)
        classifier, lengths = second_opinion.Classifier(str(tmp_path), 32, False), []
        classifier._model.register_forward_pre_hook(
            lambda _, __, given: lengths.append(given["input_ids"].shape[1]), with_kwargs=True
        )
        classifier.log_odds(["dire " * 500, "dire"])
        assert lengths == [32, 3]

    def test_a_models_own_code_is_never_run(self, tmp_path):
        config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
        (tmp_path / "config.json").write_text(json.dumps(config))
        (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
        with pytest.raises(InputError, match="no code of its own"):
            second_opinion.check_classifier(str(tmp_path))
        assert not (tmp_path / "ran").exists()

    def test_score_asks_it_on_the_executors(self, sdams, tmp_path):
        store = ROOT / "tests/store/format-1"
        domain = api.load(store).domains[0]
        texts = ["splendid", "dire", "dire, " + "wonderful excellent great lovely " * 3, ""]
        reviews = write_jsonl(tmp_path / "new.jsonl", [{"text": text} for text in texts])
        sdams(
            *("score", "--store", store, f"--input={domain}={reviews}"),
            *("--output", tmp_path / "out", "--second-opinion", tiny_model(tmp_path / "model")),
            "--set=score.second_opinion_share=0.5",
        )
        scored = pq.read_table(tmp_path / "out").to_pydict()
        assert scored["sentiment_second_opinion"] == [True, True, False, False]
        assert scored["sentiment_label"] == ["positive", "negative", "positive", None]
        assert scored["sentiment_score"][2] == api.load(store).score(domain, texts)[2].score
