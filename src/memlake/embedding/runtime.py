"""Run ONNX graphs so that they start quickly, waste no work on padding and cost nothing when idle."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memlake.embedding.protocol import Vectors

# The runtime reports its use to its maker unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

# Throughput levels off at a few hundred tokens a batch, while memory keeps growing.
_BATCH_TOKENS = 256
# Bulk work runs in the background of someone's editor, so it leaves a large machine's other cores alone.
_MAX_THREADS = 4
_FATAL_ONLY = 4
# The fused kernel takes four times as long as the two that it replaces, and a fifth of the whole run.
_SLOWER_FUSIONS = ["SkipLayerNormFusion"]


def open_session(graph: Path | bytes) -> Any:
    """A session with no threads of its own. Batches run side by side instead, which scales better."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for every shape of input.
    options.log_severity_level = _FATAL_ONLY  # Errors are raised as well, and reported in one line.
    # Without this, 8-bit products overflow on x86 processors that lack the VNNI instructions.
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(
        graph, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSIONS
    )


def run_batched(run: Callable[[NDArray[np.int64]], Vectors], sequences: Sequence[Sequence[int]]) -> Vectors:
    """Apply `run` to matrices of equally long token sequences, and return the rows in the given order."""
    batches = list(_batches(sequences))
    inputs = [np.array([sequences[row] for row in batch], dtype=np.int64) for batch in batches]
    if len(inputs) == 1:
        return run(inputs[0])

    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
        vectors = np.concatenate(list(pool.map(run, inputs)))
    return vectors[np.argsort(np.concatenate(batches))]


def _batches(sequences: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    by_length = defaultdict(list)
    for row, sequence in enumerate(sequences):
        by_length[len(sequence)].append(row)
    for length, rows in sorted(by_length.items(), reverse=True):
        size = max(1, _BATCH_TOKENS // max(1, length))
        for start in range(0, len(rows), size):
            yield rows[start : start + size]
