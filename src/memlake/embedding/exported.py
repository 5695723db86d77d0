"""Run any other sentence-embedding model that was exported to ONNX, following its own settings files."""

import json
import shutil
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memlake.embedding.protocol import Vectors
from memlake.embedding.runtime import open_session, run_batched
from memlake.errors import ModelError

_GRAPHS = ("model.onnx", "onnx/model.onnx")
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_LENGTH = "sentence_bert_config.json"
_PROMPTS = "config_sentence_transformers.json"
_MODULES = "modules.json"
# What BERT-like models can read. A passage is shorter, so longer-sighted models lose nothing.
_MAX_TOKENS = 512

_POOLS: dict[str, Callable[[Vectors], Vectors]] = {
    "cls": lambda states: states[:, 0],
    "mean": lambda states: states.mean(axis=1),
    "max": lambda states: states.max(axis=1),
    "lasttoken": lambda states: states[:, -1],
}


def install(model: str, downloads: Path, target: Path) -> None:
    from memlake.embedding import hub

    _import_tokenizers()  # Better to fail before the download than after it.
    files = hub.list_files(model)
    graph = _choose_graph(files, model)
    weights = [file for file in files if file.startswith(graph)]  # Large ones add model.onnx_data.
    settings = [file for file in (_TOKENIZER, _POOLING, _LENGTH, _PROMPTS, _MODULES) if file in files]
    fetched = {file: hub.download(model, file, into=downloads) for file in settings + weights}
    for file, path in fetched.items():
        (target / file).parent.mkdir(exist_ok=True)
        shutil.move(path, target / file)


class ExportedModel:
    def __init__(self, folder: Path) -> None:
        files = [path.relative_to(folder).as_posix() for path in folder.glob("**/*.onnx")]
        self._session = open_session(folder / _choose_graph(files, str(folder)))
        self._output = self._choose_output(folder)
        self._pool = _pooling(_settings(folder / _POOLING), folder)
        self._prompts = _settings(folder / _PROMPTS).get("prompts") or {}
        length = _settings(folder / _LENGTH).get("max_seq_length") or _MAX_TOKENS
        self._tokenizer = _open_tokenizer(folder / _TOKENIZER, min(length, _MAX_TOKENS))

    def encode(self, texts: Sequence[str], *, query: bool) -> Vectors:
        roles = ("query",) if query else ("document", "passage")
        prompt = next(filter(None, map(self._prompts.get, roles)), "")
        return run_batched(self._run, [self._tokenizer.encode(prompt + text).ids for text in texts])

    def _run(self, tokens: NDArray[np.int64]) -> Vectors:
        known = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
            "position_ids": np.ones_like(tokens).cumsum(axis=1) - 1,
        }
        wanted = {value.name for value in self._session.get_inputs()}
        inputs = {name: value for name, value in known.items() if name in wanted}
        states: Vectors = self._session.run([self._output], inputs)[0].astype(np.float32)
        return states if states.ndim == 2 else self._pool(states)

    def _choose_output(self, folder: Path) -> str:
        names: list[str] = [value.name for value in self._session.get_outputs()]
        if "sentence_embedding" in names:
            return "sentence_embedding"
        if any(module["type"].endswith("Dense") for module in _settings(folder / _MODULES)):
            raise ModelError(
                f"The model in {folder} has a Dense layer that its ONNX graph lacks. "
                "Export it with a sentence_embedding output."
            )
        return names[0]


def _choose_graph(files: Collection[str], model: str) -> str:
    graphs = [file for file in files if file.endswith(".onnx")]
    usual = [file for file in _GRAPHS if file in graphs]
    if usual or len(graphs) == 1:
        return (usual or graphs)[0]
    raise ModelError(f"{model} has no model.onnx or onnx/model.onnx. Name a model that has an ONNX export.")


def _pooling(settings: dict[str, Any], folder: Path) -> Callable[[Vectors], Vectors]:
    """Older files have a flag for each mode, newer ones name it. Like their library, we default to mean."""
    flags = [key for key, value in settings.items() if key.startswith("pooling_mode_") and value]
    flagged = [
        flag.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token") for flag in flags
    ]
    mode = str(settings.get("pooling_mode") or "+".join(flagged) or "mean")
    if mode not in _POOLS:
        raise ModelError(f"The model in {folder} pools by {mode}. Use one that pools by {', '.join(_POOLS)}.")
    return _POOLS[mode]


def _settings(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _open_tokenizer(path: Path, max_tokens: int) -> Any:
    tokenizers = _import_tokenizers()
    tokenizer = tokenizers.Tokenizer.from_str(path.read_text(encoding="utf-8"))
    tokenizer.padding = None
    tokenizer.truncation = tokenizers.Truncation(max_length=max_tokens)
    return tokenizer.compile()


def _import_tokenizers() -> Any:
    try:
        import tokenizers
    except ImportError as error:
        message = "Other local models need the `tokenizers` package. Install memlake's `models` extra."
        raise ModelError(message) from error
    return tokenizers
