"""Turns text into unit vectors with an ONNX model."""

import hashlib
import logging
import threading
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pincite._core.errors import SetupError

Vector = NDArray[np.float32]

_WINDOW = 256  # tokens; what sentence-transformers models are commonly trained and served with
_RETRY_SECONDS = 60
_log = logging.getLogger(__name__)


def _model_file(model: str, *names: str) -> Path:
    folder = Path(model).expanduser()
    if folder.is_dir():
        for name in names:
            if (folder / name).is_file():
                return folder / name
        raise FileNotFoundError(f"{folder} has no {' or '.join(names)}")
    if model.startswith(("/", ".", "~")):
        raise FileNotFoundError(f"there is no folder {folder}")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # A model that is already here is used as it is, so that search needs no network.
    cached = try_to_load_from_cache(model, names[0])
    if not isinstance(cached, str):
        _log.info("Downloading %s of %s (once)", names[0], model)
    return Path(cached if isinstance(cached, str) else hf_hub_download(model, names[0]))


class Embedder:
    def __init__(self, model: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.name = model
        weights = _model_file(model, "onnx/model.onnx", "model.onnx")
        with weights.open("rb") as file:
            self.sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        self._tokenizer = Tokenizer.from_file(str(_model_file(model, "tokenizer.json"))).compile()
        frame = self._tokenizer.encode("", padding=None, truncation=None).ids
        self._opening, self._closing = frame[:-1], frame[-1:]
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Spinning threads would take the processor from PostgreSQL between two texts.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        self._inputs = [tensor.name for tensor in self._session.get_inputs()]

    def embed(self, text: str) -> Vector:
        """Text longer than the model's window is read in equal parts and averaged, so none of it is cut."""
        ids = self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids
        room = _WINDOW - len(self._opening) - len(self._closing)
        parts = np.array_split(np.array(ids, dtype=np.int64), max(1, -(-len(ids) // room)))
        total = np.sum([self._pool(part.tolist()) for part in parts], axis=0)
        return np.asarray(total / (np.linalg.norm(total) or 1), dtype=np.float32)

    def _pool(self, ids: list[int]) -> Vector:
        row = np.array([self._opening + ids + self._closing], dtype=np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        output = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return np.asarray(output.sum(axis=0) if output.ndim == 2 else output, dtype=np.float32)


class NoEmbedder(SetupError):
    """Says why search is keyword-only."""


class LazyEmbedder:
    """Loads the model on first use. After a failure it answers at once for a while, and then tries again."""

    def __init__(self, model: str | None) -> None:
        self.model = model
        self._lock = threading.Lock()
        self._loaded: Embedder | None = None
        self._failure, self._retry_at = "", 0.0

    def get(self) -> Embedder:
        if self.model is None:
            raise NoEmbedder("PINCITE_EMBEDDER is none")
        if self._loaded:
            return self._loaded
        # A first download is worth a short wait; a retry of one that failed is not.
        if not self._lock.acquire(timeout=0 if self._failure else 20):
            raise NoEmbedder(self._failure or f"the model {self.model} is still loading")
        try:
            if self._loaded is None and time.monotonic() >= self._retry_at:
                try:
                    self._loaded = Embedder(self.model)
                except Exception as error:  # the hub, the tokenizer and onnxruntime each have their own
                    cause = " ".join(str(error).split())[:300]
                    self._failure = f"the model {self.model} could not be loaded ({cause})"
                    self._retry_at = time.monotonic() + _RETRY_SECONDS
            if self._loaded is None:
                raise NoEmbedder(self._failure)
            return self._loaded
        finally:
            self._lock.release()
