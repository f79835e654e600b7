"""A Hugging Face classifier reads the rows on which our model is unsure, and the two are added."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.util import find_spec

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sdams_spark.common.errors import InputError
from sdams_spark.settings.sections import ScoreSettings

_POSITIVE_PART = {"positive": 1, "pos": 1, "neutral": 0.5, "neu": 0.5, "negative": 0, "neg": 0}
_INTENSITY = r"^(very|somewhat|slightly|strongly)[ _-]"
_STARS = r"(\d+)(?:[ _-]?stars?)?"
_LEAST_DOUBT = 1e-3
"""No classifier is right more than 999 times in 1,000, whatever it says."""


def with_second_opinion(
    log_odds: NDArray[np.float64], texts: pa.Array, settings: ScoreSettings
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """A batch's log-odds after the second opinion, and which rows it read. NaN marks no text."""
    rows = doubtful_rows(log_odds, settings)
    combined, was_read = log_odds.copy(), np.zeros(len(log_odds), bool)
    if len(rows):
        combined[rows] += classifier_for(settings).log_odds(texts.take(rows).to_pylist())
        was_read[rows] = True
    return combined, was_read


def doubtful_rows(log_odds: NDArray[np.float64], settings: ScoreSettings) -> NDArray:
    """The least sure first. Rounding each batch's share down keeps the whole job within it."""
    confidence = 1 / (1 + np.exp(-np.abs(log_odds)))
    least_sure = np.argsort(confidence, kind="stable")
    rows = least_sure[: int(settings.second_opinion_share * len(log_odds))]
    return rows[confidence[rows] < settings.second_opinion_below]


def check_classifier(name: str) -> NDArray[np.float64]:
    """Each class's `positive_parts`. It reads no weights, so the driver can fail early with it."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            "A second opinion needs PyTorch and transformers, on the driver and the executors: "
            'run `pip install ".[second-opinion]"` in the folder of sdams.'
        )
    from transformers import AutoConfig, AutoTokenizer

    with _loading(name):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        parts = positive_parts([label for _, label in sorted(config.id2label.items())], name)
        tokeniser = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    # Without its files, transformers makes a tokeniser that has only the special tokens.
    least = max(len(tokeniser.all_special_ids) + 2, getattr(config, "vocab_size", 0) / 2)
    if len(tokeniser) < least:
        raise InputError(
            f"'{name}' has no tokenizer files, so every word would be unknown to it. "
            "Save the model's tokenizer into the same folder, with its save_pretrained."
        )
    return parts


def positive_parts(labels: Sequence[str], name: str) -> NDArray[np.float64]:
    """How much of each class counts as positive: all, none, or half of a middle one."""
    words = [re.sub(_INTENSITY, "", str(label).strip().lower()) for label in labels]
    stars = np.array([int(found[1]) for word in words if (found := re.fullmatch(_STARS, word))])
    # Numbers that start from 0 may be mere indices, which say nothing of the order.
    if len(stars) == len(labels) > 2 and stars.min() == 1:
        return (1 + np.sign(stars - (stars.min() + stars.max()) / 2)) / 2
    parts = np.array([_POSITIVE_PART.get(word, np.nan) for word in words], float)
    if np.isnan(parts).any() or not {0, 1} <= set(parts):
        raise InputError(
            f"The classes of '{name}' are named {', '.join(map(repr, labels[:10]))}, which does "
            "not say which are positive. Choose a model whose classes are positive, negative and "
            "perhaps neutral, or stars; or name them so under id2label in its config.json."
        )
    return parts


class Classifier:
    """A sequence classifier on the CPU."""

    def __init__(self, name: str, tokens: int, int8: bool) -> None:
        self._positive_parts = check_classifier(name)
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        with _loading(name):
            self._tokeniser = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model, found = AutoModelForSequenceClassification.from_pretrained(
                name, trust_remote_code=False, output_loading_info=True
            )
            self._model = model.float().eval()
            if int8:
                # PyTorch has deprecated this, and has no engine for it on some processors.
                with suppress(AttributeError, ImportError, RuntimeError):
                    self._model = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear})
        if missing := sorted(found["missing_keys"]):
            raise InputError(
                f"'{name}' has no weights for {missing[0]}, so its answers would be random. "
                "Choose a model that was fine-tuned to classify sentiment."
            )
        # RoBERTa keeps two positions for itself. A model with no limit reports none, or -1.
        positions = (getattr(model.config, "max_position_embeddings", None) or 0) - 2
        self._half = (min(tokens, positions) if positions > 0 else tokens) // 2

    def log_odds(self, texts: Sequence[str]) -> NDArray[np.float64]:
        probabilities = np.array([self.probabilities(text) for text in texts], float)
        positive = np.clip(probabilities @ self._positive_parts, _LEAST_DOUBT, 1 - _LEAST_DOUBT)
        return np.log(positive / (1 - positive))

    def probabilities(self, text: str) -> NDArray[np.float32]:
        """One text at a time: nothing is padded, and int8's scale depends on no other text."""
        import torch

        ids = self._tokeniser(text, verbose=False)["input_ids"]
        if len(ids) > 2 * self._half:  # A review's verdict is at its start or its end.
            ids = ids[: self._half] + ids[-self._half :]
        with torch.inference_mode():
            return self._model(input_ids=torch.tensor([ids])).logits[0].softmax(0).numpy()


def classifier_for(settings: ScoreSettings) -> Classifier:
    """Loaded once for each process."""
    name, tokens = settings.second_opinion, settings.second_opinion_tokens
    return _loaded(name, tokens, settings.second_opinion_int8)


_loaded = lru_cache(maxsize=1)(Classifier)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"'{name}' cannot be loaded as a Hugging Face classifier that needs no code of its "
            f"own. Give a model's name, or a folder that every executor can see. ({cause})"
        ) from error
