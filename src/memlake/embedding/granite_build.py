"""Prepare the built-in model from its published weights: a word table, a vocabulary and an 8-bit encoder."""

import json
import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memlake.embedding.granite import from_bfloat16
from memlake.embedding.graph import Graph
from memlake.embedding.hub import download_checked
from memlake.embedding.vocabulary import save_vocabulary

# The release that this file describes, and that the reference vectors in the tests were made with.
_REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
_WEIGHTS = "model.safetensors", "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"
_TOKENIZER = "sentencepiece.bpe.model", "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"

# From the model's config.json.
_LAYERS, _HEADS, _WIDTH, _EPSILON = 6, 12, 384, 1e-12
_FIRST_POSITION = 2  # XLM-RoBERTa counts positions from after its padding token.
_LEVELS = 127  # on each side of zero, in 8 bits

Weights = dict[str, NDArray[np.uint16]]


def install(model: str, downloads: Path, target: Path) -> None:
    tokenizer = download_checked(model, *_TOKENIZER, revision=_REVISION, into=downloads)
    weights = download_checked(model, *_WEIGHTS, revision=_REVISION, into=downloads)
    save_vocabulary(tokenizer.read_bytes(), target)
    _save_network(_read_safetensors(weights), target)
    for path in target.iterdir():  # A power cut after the rename must not leave files of zeros.
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def _save_network(weights: Weights, target: Path) -> None:
    positions = from_bfloat16(weights["embeddings.position_embeddings.weight"][_FIRST_POSITION:])
    token_type = from_bfloat16(weights["embeddings.token_type_embeddings.weight"][0])
    np.save(target / "words.npy", weights["embeddings.word_embeddings.weight"])
    np.save(target / "positions.npy", positions + token_type)
    _Encoder(weights).save(target / "encoder.onnx")


def _read_safetensors(path: Path) -> Weights:
    """The file is the length of a JSON header, that header, and the tensors; here all are bfloat16."""
    content = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header = json.loads(content[8:start].tobytes())
    header.pop("__metadata__", None)
    return {
        name: content[start:][slice(*entry["data_offsets"])].view("<u2").reshape(entry["shape"])
        for name, entry in header.items()
    }


class _Encoder:
    """The transformer as a graph, from summed embeddings to the first token's state.

    It takes no mask, because only texts of one length are batched together.
    """

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._graph = Graph()
        self._quantized: dict[str, tuple[str, str]] = {}
        self._step = self._graph.constant(np.array(1 / _LEVELS, np.float32))
        self._zero = self._graph.constant(np.array(_LEVELS + 1, np.uint8))

    def save(self, path: Path) -> None:
        graph = self._graph
        state = self._norm(graph.input("embedded", "float32", ["batch", "tokens", _WIDTH]), "embeddings")
        for layer in range(_LAYERS - 1):
            state = self._layer(state, state, f"encoder.layer.{layer}")
        # Only the first token is read at the end, so the last layer computes no other.
        first = graph.node("Gather", state, graph.constant(np.array([0], np.int64)), axis=1)
        state = self._layer(first, state, f"encoder.layer.{_LAYERS - 1}")
        graph.save(path, state, ["batch", 1, _WIDTH])

    def _layer(self, state: str, context: str, name: str) -> str:
        attended = self._graph.fused(
            "MultiHeadAttention",
            self._linear(state, f"{name}.attention.self.query"),
            self._linear(context, f"{name}.attention.self.key"),
            self._linear(context, f"{name}.attention.self.value"),
            num_heads=_HEADS,
        )
        state = self._residual(state, attended, f"{name}.attention.output")
        widened = self._graph.fused("Gelu", self._linear(state, f"{name}.intermediate.dense"))
        return self._residual(state, widened, f"{name}.output")

    def _residual(self, state: str, update: str, name: str) -> str:
        return self._norm(self._graph.node("Add", self._linear(update, f"{name}.dense"), state), name)

    def _norm(self, state: str, name: str) -> str:
        scale, bias = self._parameter(f"{name}.LayerNorm.weight"), self._parameter(f"{name}.LayerNorm.bias")
        return self._graph.node("LayerNormalization", state, scale, bias, epsilon=_EPSILON)

    def _linear(self, state: str, name: str) -> str:
        graph = self._graph
        weight = from_bfloat16(self._weights[f"{name}.weight"]).T
        # Without the VNNI instructions, x86 adds the products of two neighbouring weights in 16 bits. With
        # their sum in range too that cannot overflow, and the runtime's slower, wider kernel is not needed.
        steps = np.abs(np.concatenate([weight, weight[::2] + weight[1::2]])).max(axis=0) / _LEVELS
        levels, peak = self._quantize(state)
        product = graph.fused(
            "MatMulIntegerToFloat",
            levels,
            graph.constant(np.round(weight / steps).astype(np.int8)),
            self._step,
            graph.constant(steps),
            self._zero,
        )
        return graph.node("Add", graph.node("Mul", product, peak), self._parameter(f"{name}.bias"))

    def _quantize(self, state: str) -> tuple[str, str]:
        """Each token in 8 bits, with the peak that it was divided by.

        The runtime's own dynamic quantization has one scale for a whole batch. That agrees with the original
        model at cosine 0.993 where this has 0.999, and makes a vector depend on its neighbours in the batch.
        """
        if state not in self._quantized:
            graph = self._graph
            last_axis = graph.constant(np.array([-1], np.int64))
            peak = graph.node("ReduceMax", graph.node("Abs", state), last_axis)
            levels = graph.node("QuantizeLinear", graph.node("Div", state, peak), self._step, self._zero)
            self._quantized[state] = levels, peak
        return self._quantized[state]

    def _parameter(self, name: str) -> str:
        return self._graph.constant(from_bfloat16(self._weights[name]))
