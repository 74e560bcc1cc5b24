"""Turns text into unit vectors, with an ONNX model or an OpenAI-compatible endpoint."""

import hashlib
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pincite._core.model.errors import SetupError
from pincite._models.embedder_settings import DEFAULT_EMBEDDER, EmbedderSettings
from pincite._models.files import ModelFiles, cause_of
from pincite._models.runtime import Session, load_tokenizer, side_by_side

Vector = NDArray[np.float32]

_WINDOW = 256  # tokens; what sentence-transformers models are commonly trained and served with
_ENDPOINT_CHARS = 1_500
_MOST_DIMENSIONS = 16_000  # pgvector's limit
_RETRY_SECONDS = 30


class NoEmbedder(SetupError):
    """Says why search is keyword-only."""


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


class OnnxEmbedder(Embedder):
    def __init__(self, settings: EmbedderSettings) -> None:
        files = ModelFiles(settings.model)
        weights = files.require("onnx/model.onnx", "model.onnx")
        self._first_token, self._window = False, _WINDOW
        if settings.model != DEFAULT_EMBEDDER:
            self._first_token = bool(files.read_json("1_Pooling/config.json").get("pooling_mode_cls_token"))
            self._window = min(_WINDOW, files.read_json("sentence_bert_config.json").get("max_seq_length") or _WINDOW)
        with weights.open("rb") as file:
            super().__init__(settings, f"{hashlib.file_digest(file, 'sha256').hexdigest()} {self._first_token}")
        self._tokenizer = load_tokenizer(files)
        self._frame = self._tokenizer.encode("").ids
        self._session = Session(weights)

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _embed(self, texts: Sequence[str], prefix: str) -> list[Vector]:
        opening, closing = self._frame[:-1] + self.tokens(prefix), self._frame[-1:]
        room = self._window - len(opening) - len(closing)

        def embed(text: str) -> Vector:
            ids = np.array(self.tokens(text), dtype=np.int64)
            parts = np.array_split(ids, max(1, -(-len(ids) // room)))
            return np.asarray(np.sum([self._pool(opening + part.tolist() + closing) for part in parts], axis=0))

        return side_by_side(embed, texts)

    def _pool(self, ids: list[int]) -> Vector:
        row = np.array([ids], dtype=np.int64)
        output = self._session.run(input_ids=row, attention_mask=np.ones_like(row), token_type_ids=np.zeros_like(row))[
            0
        ]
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
