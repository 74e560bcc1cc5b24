"""Runs a local model on ONNX Runtime."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from numpy.typing import NDArray

from pincite._models.files import ModelFiles

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Session:
    """Safe to share between threads. A run takes one core, so give several texts to `side_by_side`."""

    def __init__(self, graph: Path | bytes, weights: Mapping[str, NDArray[Any]] | None = None) -> None:
        """`weights` are those that the graph names as external data."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Quicker in bulk than splitting each text over the cores, and a single query leaves PostgreSQL a core.
        options.intra_op_num_threads = 1
        if weights:
            values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
            options.add_external_initializers(list(weights), values)
        source = graph if isinstance(graph, bytes) else str(graph)
        self._session = onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])
        self._inputs = [tensor.name for tensor in self._session.get_inputs()]

    def run(self, **inputs: NDArray[Any]) -> NDArray[Any]:
        """Return the graph's first output. Inputs that it does not take are passed over."""
        output: NDArray[Any] = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        return output


def side_by_side(run: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """Run a model on each item, one to a core, and keep the order."""
    if len(items) < 2:
        return [run(item) for item in items]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ThreadPoolExecutor(cores) as pool:
        return list(pool.map(run, items))


def load_tokenizer(files: ModelFiles) -> "Tokenizer":
    """Return the model's tokenizer, set to neither pad nor cut."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(files.require("tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
