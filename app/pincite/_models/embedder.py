"""Turns text into unit vectors, with an ONNX model or an OpenAI-compatible endpoint."""

import hashlib
import json
import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from pincite._core.model.errors import SetupError
from pincite._models.embedder_settings import DEFAULT_EMBEDDER, EmbedderSettings

Vector = NDArray[np.float32]

_WINDOW = 256  # tokens; what sentence-transformers models are commonly trained and served with
_ENDPOINT_CHARS = 1_500
_MOST_DIMENSIONS = 16_000  # pgvector's limit
_RETRY_SECONDS = 30
_log = logging.getLogger(__name__)


class NoEmbedder(SetupError):
    """Says why search is keyword-only."""


def cause_of(error: Exception) -> str:
    return " ".join(str(error).split())[:300] or type(error).__name__


class Embedder(ABC):
    patience = 20
    """Seconds that a batch may take, after which another worker takes it over."""

    def __init__(self, settings: EmbedderSettings, identity: str) -> None:
        self.name, self._settings = settings.model, settings
        self.sha256 = hashlib.sha256(f"{identity}\0{settings.passage_prefix}".encode()).hexdigest()
        """Equal for two embedders whose vectors can be compared."""

    def query(self, text: str) -> Vector:
        return self._checked([text], self._settings.query_prefix)[0]

    def passages(self, texts: Sequence[str]) -> list[Vector]:
        return self._checked(texts, self._settings.passage_prefix) if texts else []

    def _checked(self, texts: Sequence[str], prefix: str) -> list[Vector]:
        vectors = [vector.astype(np.float64) for vector in self._embed(texts, prefix)]
        if not all(
            v.ndim == 1 and 0 < len(v) <= _MOST_DIMENSIONS and np.isfinite(v).all() and v.any() for v in vectors
        ):
            raise ValueError("the model gave a vector that is empty, too long or not finite")
        return [np.asarray(vector / np.linalg.norm(vector), dtype=np.float32) for vector in vectors]

    @abstractmethod
    def _embed(self, texts: Sequence[str], prefix: str) -> list[Vector]:
        """A text too long for the model is read in parts, which are added up, so that none of it is cut."""


def _model_file(model: str, *names: str) -> Path | None:
    folder = Path(model).expanduser()
    if folder.is_dir():
        return next((folder / name for name in names if (folder / name).is_file()), None)
    if model.startswith(("/", ".", "~")):
        raise FileNotFoundError(f"there is no folder {folder}")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    for name in names:
        # What is already here, or known to be absent, is not asked for again, so that search needs no network.
        cached = try_to_load_from_cache(model, name)
        if isinstance(cached, str):
            return Path(cached)
        if cached is None:
            _log.info("Downloading %s of %s (once)", name, model)
            try:
                return Path(hf_hub_download(model, name))
            except RemoteEntryNotFoundError:
                continue
    return None


def _required(model: str, *names: str) -> Path:
    if path := _model_file(model, *names):
        return path
    raise FileNotFoundError(f"{model} has no {' or '.join(names)}")


def _configuration(model: str, name: str) -> dict[str, Any]:
    path = None if model == DEFAULT_EMBEDDER else _model_file(model, name)
    return dict(json.loads(path.read_bytes())) if path else {}


class OnnxEmbedder(Embedder):
    def __init__(self, settings: EmbedderSettings) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        model = settings.model
        weights = _required(model, "onnx/model.onnx", "model.onnx")
        self._first_token = bool(_configuration(model, "1_Pooling/config.json").get("pooling_mode_cls_token"))
        self._window = min(_WINDOW, _configuration(model, "sentence_bert_config.json").get("max_seq_length") or _WINDOW)
        with weights.open("rb") as file:
            super().__init__(settings, f"{hashlib.file_digest(file, 'sha256').hexdigest()} {self._first_token}")
        self._tokenizer = Tokenizer.from_file(str(_required(model, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._frame = self._tokenizer.encode("").ids
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # One thread for each text, and texts side by side: quicker in bulk, and a query leaves PostgreSQL a core.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        self._inputs = [tensor.name for tensor in self._session.get_inputs()]

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _embed(self, texts: Sequence[str], prefix: str) -> list[Vector]:
        opening, closing = self._frame[:-1] + self.tokens(prefix), self._frame[-1:]
        room = self._window - len(opening) - len(closing)

        def embed(text: str) -> Vector:
            ids = np.array(self.tokens(text), dtype=np.int64)
            parts = np.array_split(ids, max(1, -(-len(ids) // room)))
            return np.asarray(np.sum([self._pool(opening + part.tolist() + closing) for part in parts], axis=0))

        if len(texts) == 1:
            return [embed(texts[0])]
        with ThreadPoolExecutor(psutil.cpu_count()) as pool:
            return list(pool.map(embed, texts))

    def _pool(self, ids: list[int]) -> Vector:
        row = np.array([ids], dtype=np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        output = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        pooled = output if output.ndim == 1 else output[0] if self._first_token else output.sum(axis=0)
        return np.asarray(pooled, dtype=np.float32)


class EndpointEmbedder(Embedder):
    patience = 60

    def __init__(self, settings: EmbedderSettings) -> None:
        import httpx2

        super().__init__(settings, f"endpoint {settings.model}")
        if settings.key and not (settings.key.isascii() and settings.key.isprintable()):
            raise ValueError("PINCITE_EMBEDDER_KEY holds a line end or another character that a header cannot")
        self._url = (settings.url or "").rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {settings.key}"} if settings.key else {}, timeout=30
        )

    def _embed(self, texts: Sequence[str], prefix: str) -> list[Vector]:
        parts = [
            [prefix + text[at : at + _ENDPOINT_CHARS] for at in range(0, len(text), _ENDPOINT_CHARS)] for text in texts
        ]
        inputs = [part for own in parts for part in own]
        response = self._client.post(self._url, json={"model": self.name, "input": inputs, "encoding_format": "float"})
        if response.status_code in (429, 503):
            raise NoEmbedder(f"the endpoint of {self.name} is busy ({response.status_code})")
        if response.is_error:
            # Its own words may repeat the key.
            raise ValueError(f"the endpoint answered {response.status_code} {response.reason_phrase}")
        rows = sorted(response.json()["data"], key=lambda row: row["index"])
        if len(rows) != len(inputs):
            raise ValueError(f"the endpoint gave {len(rows)} vectors for {len(inputs)} texts")
        found = (np.array(row["embedding"], dtype=np.float32) for row in rows)
        return [np.sum([next(found) * len(part) for part in own], axis=0) for own in parts]


class LazyEmbedder:
    """Loads the model on first use. After a failure it answers at once for a while, and then tries again."""

    def __init__(self, settings: EmbedderSettings | None) -> None:
        self.settings = settings
        self._lock = threading.Lock()
        self._loaded: Embedder | None = None
        self._failure, self._retry_at = "", 0.0

    def get(self) -> Embedder:
        settings = self.settings
        if settings is None:
            raise NoEmbedder("PINCITE_EMBEDDER is none")
        if self._loaded:
            return self._loaded
        # A first download is worth a short wait; a retry of one that failed is not.
        if not self._lock.acquire(timeout=0 if self._failure else 20):
            raise NoEmbedder(self._failure or f"the model {settings.model} is still loading")
        try:
            if self._loaded is None and time.monotonic() >= self._retry_at:
                try:
                    self._loaded = EndpointEmbedder(settings) if settings.url else OnnxEmbedder(settings)
                except Exception as error:  # the hub, the tokenizer and onnxruntime each have their own
                    self._failure = f"the model {settings.model} could not be loaded ({cause_of(error)})"
                    self._retry_at = time.monotonic() + _RETRY_SECONDS
            if self._loaded is None:
                raise NoEmbedder(self._failure)
            return self._loaded
        finally:
            self._lock.release()
