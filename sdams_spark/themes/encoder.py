"""A small sentence encoder, run by onnxruntime on the driver. Only training uses it."""

import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from sdams_spark.common.errors import InputError
from sdams_spark.settings.sections import DEFAULT_ENCODER, NO_ENCODER, EncoderSettings

_TOKENISER = "tokenizer.json"
_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx")
"""Where publishers put a model's ONNX file, the quickest first."""
_MAX_TOKENS, _BATCH_TOKENS, _BUCKETS, _MAX_THREADS = 48, 1024, 16, 8


class Encoder:
    """Gives each text the mean of its tokens' vectors, at unit length."""

    def __init__(self, graph: Path, tokeniser: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokeniser = Tokenizer.from_file(str(tokeniser))
        self._tokeniser.no_padding()
        self._tokeniser.enable_truncation(_MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(graph), options)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, dimensions), for at least one text."""
        ids = {text: self._tokeniser.encode(text).ids for text in sorted(set(texts))}
        # A quantised model rounds by the range of its batch. With batches chosen by a hash, one
        # more text leaves nearly all other vectors as they were.
        buckets = defaultdict[tuple[int, int], list[str]](list)
        for text, own in ids.items():
            buckets[len(own), crc32(text.encode()) % _BUCKETS].append(text)
        batches = [
            bucket[start : start + _BATCH_TOKENS // length]
            for (length, _), bucket in buckets.items()
            for start in range(0, len(bucket), _BATCH_TOKENS // length)
        ]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as threads:
            means = threads.map(lambda batch: self._run([ids[text] for text in batch]), batches)
            pairs = (zip(*each, strict=True) for each in zip(batches, means, strict=True))
            vectors = {text: vector for pair in pairs for text, vector in pair}
        return np.array([vectors[text] for text in texts], np.float32)

    def _run(self, batch: list[list[int]]) -> NDArray[np.float32]:
        ids = np.array(batch, np.int64)
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        inputs = {each.name: given[each.name] for each in self._session.get_inputs()}
        means = self._session.run(None, inputs)[0].mean(axis=1)
        return means / np.linalg.norm(means, axis=1, keepdims=True)


def encoder_for(language: str, settings: EncoderSettings) -> Encoder | None:
    """None if it is turned off, does not know the language, or is the default and is not here."""
    if not settings.knows(language):
        return None
    if encoder := _opened(settings.model):
        return encoder
    if settings.model == DEFAULT_ENCODER:
        return None
    raise InputError(
        f"The encoder '{settings.model}' is not on this machine. Fetch it with `sdams download "
        f"--set encoder.model={settings.model}`, or name a folder with {_TOKENISER} and "
        f"{_GRAPHS[-1]}."
    )


def without_encoder(language: str, settings: EncoderSettings) -> str:
    """Why a language's themes were learned with no encoder, and the cure."""
    if settings.model == NO_ENCODER:
        return "encoder.model is none"
    if not settings.knows(language):
        return "the encoder does not know its language. encoder.model can name a multilingual one"
    return "the encoder is not on this machine. `sdams download` fetches it"


def download(model: str) -> Path:
    """Fetch a model from the Hugging Face Hub into its cache, and return its folder."""
    from huggingface_hub import snapshot_download

    for graph in _GRAPHS:
        folder = Path(snapshot_download(model, allow_patterns=[graph, _TOKENISER]))
        if (folder / graph).exists():
            _opened.cache_clear()
            return folder
    raise InputError(f"The model '{model}' has none of the files {', '.join(_GRAPHS)}.")


def files_to_pack(model: str) -> dict[Path, Path]:
    """Each of the model's files that is here, by its place in a packed environment."""
    names = (_TOKENISER, *_GRAPHS)
    return {_packed(model, name): file for name in names if (file := _find(model, name))}


def _packed(model: str, name: str) -> Path:
    return Path("share/sdams", model.replace("/", "--"), name)


@cache
def _opened(model: str) -> Encoder | None:
    if (tokeniser := _find(model, _TOKENISER)) is None:
        return None
    graph = next(filter(None, (_find(model, name) for name in _GRAPHS)), None)
    return Encoder(graph, tokeniser) if graph else None


def _find(model: str, name: str) -> Path | None:
    """In the folder of that name, the packed environment or the Hub's cache. Never the network."""
    from huggingface_hub import try_to_load_from_cache

    if (folder := Path(model).expanduser()).is_dir():
        return folder / name if (folder / name).exists() else None
    if (packed := sys.prefix / _packed(model, name)).exists():
        return packed
    found = try_to_load_from_cache(model, name) if model.count("/") == 1 else None
    return Path(found) if isinstance(found, str) else None
