"""spaCy's small convolutional encoder, evaluated for inference alone.

The weights and the arithmetic are the pipeline's own. It is faster because a word's embedding is
computed once, the blocks fit the processor's cache, and nothing is kept for back-propagation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d
from spacy.attrs import IDS
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokens import Doc
from thinc.api import Model

Vectors = NDArray[np.float32]

_BLOCK_ROWS = 512
_MIN_ROWS = 64
_ATTRIBUTES: list[int | str] = ["NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"]


@dataclass(frozen=True)
class _Layer:
    """A maxout followed by layer normalisation."""

    W: Vectors
    """(inputs, pieces * width), so that each piece is a contiguous run of columns."""
    b: Vectors
    gain: Vectors
    shift: Vectors

    @classmethod
    def of(cls, maxout: Model, norm: Model) -> "_Layer":
        W = np.asarray(maxout.get_param("W")).transpose(2, 1, 0)
        b = np.asarray(maxout.get_param("b")).T
        gain, shift = (np.asarray(norm.get_param(name)) for name in "Gb")
        return cls(np.ascontiguousarray(W).reshape(len(W), -1), b.ravel(), gain, shift)

    def __call__(self, X: Vectors) -> Vectors:
        # BLAS sums a small product in another order; its last bits would depend on the batch.
        padded = X if len(X) >= _MIN_ROWS else np.pad(X, ((0, _MIN_ROWS), (0, 0)))
        Z, width = (padded @ self.W)[: len(X)], len(self.gain)
        Z += self.b
        Y = Z[:, :width].copy()
        for start in range(width, Z.shape[1], width):
            np.maximum(Y, Z[:, start : start + width], out=Y)
        Y -= np.einsum("ij->i", Y)[:, None] / width
        Y *= (np.einsum("ij,ij->i", Y, Y)[:, None] / width + 1e-8) ** -0.5
        Y *= self.gain
        Y += self.shift
        return Y


class Tok2Vec:
    """Stands in for a pipeline's `tok2vec` component."""

    def __init__(self, nlp: Language) -> None:
        model = nlp.get_pipe("tok2vec").model  # type: ignore[attr-defined]
        embed, encode = model.layers
        self._getters = nlp.vocab.lex_attr_getters  # type: ignore[attr-defined]
        self._hash_tables = embed.layers[2].layers[0]
        (self._mix,), self._convolutions = _layers(embed), _layers(encode)
        self._rows: dict[bytes, int] = {}
        self._embeddings = np.empty((1024, len(self._mix.gain)), np.float32)

    @staticmethod
    def fits(nlp: Language) -> bool:
        """Whether the pipeline is built like `en_core_web_sm`."""
        if nlp.pipe_names != ["tok2vec", "tagger", "parser"]:
            return False
        model = nlp.get_pipe_config("tok2vec")["model"]
        embed, encode = model.get("embed", {}), model.get("encode", {})
        return (
            embed.get("@architectures") == "spacy.MultiHashEmbed.v2"
            and embed["attrs"] == _ATTRIBUTES
            and not embed["include_static_vectors"]
            and encode.get("@architectures") == "spacy.MaxoutWindowEncoder.v2"
            and encode["window_size"] == 1
        )

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Set each `doc.tensor`, which the tagger and the parser read."""
        padding = len(self._convolutions)
        lengths = np.array([len(doc) for doc in docs])
        rows = np.arange(lengths.sum()) + padding * np.repeat(np.arange(len(docs)) + 1, lengths)
        X = np.zeros((lengths.sum() + padding * (len(docs) + 1), len(self._mix.gain)), np.float32)
        X[rows] = self._embed_cached(docs)
        is_token = np.bincount(rows, minlength=len(X))
        for done, layer in enumerate(self._convolutions, 1):
            # A row of padding matters only while the layers to come can carry it to a token.
            matters = maximum_filter1d(is_token, 2 * (padding - done) + 1)
            X = _convolve(layer, X, np.flatnonzero(matters))
        for doc, end in zip(docs, np.cumsum(lengths + padding), strict=True):
            doc.tensor = X[end - len(doc) : end]

    def substitute(self, words: Sequence[str], frames: Sequence[tuple[Doc, int]]) -> list[Vectors]:
        """For each frame, roughly the vector that each word would get in place of one token.

        The neighbours keep the activations that they have in the frame, so a word costs one row.
        """
        getters = [self._getters[IDS[str(name)]] for name in _ATTRIBUTES[:4]]
        features = [[*(get_string_id(get(word)) for get in getters), 1, 0] for word in words]
        embedded = self._embed(np.array(features, np.uint64))
        padding, width = len(self._convolutions), embedded.shape[1]
        vectors = []
        for frame, slot in frames:
            X = np.pad(self._embed_cached([frame]), ((padding, padding), (0, 0)))
            at, Y = slot + padding, embedded
            for layer in self._convolutions:
                left, centre, right = layer.W.reshape(3, width, -1)
                bias = layer.b + X[at - 1] @ left + X[at + 1] @ right
                Y = Y + replace(layer, W=centre, b=bias)(Y)
                X = _convolve(layer, X, np.arange(1, len(X) - 1))
            vectors.append(Y)
        return vectors

    def _embed(self, features: NDArray) -> Vectors:
        return self._mix(self._hash_tables.predict(features))

    def _embed_cached(self, docs: Sequence[Doc]) -> Vectors:
        features = np.concatenate([doc.to_array(_ATTRIBUTES) for doc in docs])
        known = len(self._rows)
        keys = features.view(f"V{features.strides[0]}").ravel().tolist()
        rows = np.array([self._rows.setdefault(key, len(self._rows)) for key in keys])
        if len(self._rows) > len(self._embeddings):
            self._embeddings = np.pad(self._embeddings, ((0, len(self._rows)), (0, 0)))
        is_new = rows >= known
        if is_new.any():
            self._embeddings[rows[is_new]] = self._embed(features[is_new])
        return self._embeddings[rows]


def _layers(model: Model) -> list[_Layer]:
    nodes = list(model.walk(order="dfs_pre"))
    maxouts = [node for node in nodes if node.name == "maxout"]
    norms = [node for node in nodes if node.name == "layernorm"]
    return [_Layer.of(maxout, norm) for maxout, norm in zip(maxouts, norms, strict=True)]


def _convolve(layer: _Layer, X: Vectors, rows: NDArray) -> Vectors:
    """One residual layer over each of the `rows` with its two neighbours."""
    Y = X.copy()
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = rows[start : start + _BLOCK_ROWS]
        windows = X.take(block[:, None] + (-1, 0, 1), axis=0)
        Y[block] += layer(windows.reshape(len(block), -1))
    return Y
