"""DeBERTa-v3 and mDeBERTa as a classifier of sequences.

Its attention adds two terms to BERT's: a query against how far away a key is, and a key against how far away a query
is. The embeddings of those distances are the same for every text, so they are projected once, here.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pincite._models.graphs.builder import Array, Builder, Value, Weights
from pincite._models.runtime import Session

_EXPECTED = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "type_vocab_size": 0,
}


class Deberta:
    @staticmethod
    def fits(config: dict[str, Any]) -> bool:
        terms = config.get("pos_att_type") or []
        terms = terms.split("|") if isinstance(terms, str) else terms
        return (
            all(config.get(key) == value for key, value in _EXPECTED.items())
            and sorted(terms) == ["c2p", "p2c"]
            and config.get("position_buckets", 0) > 0
            and not config.get("conv_kernel_size")
            and config.get("embedding_size") in (None, config["hidden_size"])
        )

    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        self._weights = weights
        self.most_tokens: int = config["max_position_embeddings"]
        self._rows_by_distance = _rows_by_distance(config)
        self._session = _Graph(weights, config).classifier(config["num_hidden_layers"])

    def logits(self, ids: Sequence[int], type_ids: Sequence[int]) -> Array:
        positions = np.arange(len(ids))
        rows = self._rows_by_distance[positions[:, None] - positions + self.most_tokens - 1]
        # A short text needs only the middle of the table of distances.
        first = rows.min()
        output: Array = self._session.run(
            embedded=self._weights.rows("deberta.embeddings.word_embeddings.weight", ids),
            rows_needed=np.arange(first, rows.max() + 1),
            distances=rows[None] - first,
        )[0]
        return output


def _rows_by_distance(config: dict[str, Any]) -> NDArray[np.int64]:
    """Return the row of the table of distances for each distance, from the most negative. Far ones share a row."""
    buckets, longest = config["position_buckets"], config["max_position_embeddings"]
    farthest = config["max_relative_positions"] if config.get("max_relative_positions", -1) > 0 else longest
    distances, near = np.arange(1 - longest, longest), buckets // 2
    sizes = np.maximum(np.abs(distances), near)
    far = near + np.ceil(np.log(sizes / near) / np.log((farthest - 1) / near) * (near - 1))
    bucketed = np.where(np.abs(distances) <= near, distances, far * np.sign(distances))
    return np.asarray(np.clip(bucketed + buckets, 0, 2 * buckets - 1), dtype=np.int64)


class _Graph(Builder):
    def classifier(self, layers: int) -> Session:
        x = self.input("embedded", np.float32, "tokens", self.width)
        self._rows_needed = self.input("rows_needed", np.int64, "rows")
        distances = self.input("distances", np.int64, 1, "tokens", "tokens")
        by_query = self.op("Expand", distances, self.integers(self.heads, 1, 1))
        by_key = self.op("Transpose", by_query, perm=[0, 2, 1])
        self._distance_embeddings = self._normalized_distances()

        x = self.layer_norm(x, "deberta.embeddings.LayerNorm")
        for number in range(layers - 1):
            x = self._layer(number, x, x, by_query, by_key)
        # Only the first token is classified, so the last layer computes no other.
        by_query, by_key = self.first_token(by_query, axis=1), self.first_token(by_key, axis=2)
        x = self._layer(layers - 1, self.first_token(x), x, by_query, by_key)
        return self.start(self.linear(self.linear(x, "pooler.dense", gelu=True), "classifier"))

    def _normalized_distances(self) -> Array:
        table = self.weights["deberta.encoder.rel_embeddings.weight"]
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + self.epsilon)
        scale, bias = self.weights["deberta.encoder.LayerNorm.weight"], self.weights["deberta.encoder.LayerNorm.bias"]
        return np.asarray(table * scale + bias, dtype=np.float32)

    def _layer(self, number: int, asking: Value, x: Value, by_query: Value, by_key: Value) -> Value:
        """Add a layer in which the tokens `asking` attend to all of `x`."""
        layer = f"deberta.encoder.layer.{number}"
        query, key, value = (f"{layer}.attention.self.{name}_proj" for name in ("query", "key", "value"))
        scale = 1 / math.sqrt(3 * self.head_width)  # 3 for the terms that are added up
        queries, keys = self.by_head(self.linear(asking, query, scale)), self.by_head(self.linear(x, key))
        to_position = self.op("GatherElements", self.dot_products(queries, self._distances(key, 1)), by_query, axis=2)
        from_position = self.op(
            "GatherElements", self.dot_products(keys, self._distances(query, scale)), by_key, axis=2
        )
        from_position = self.op("Transpose", from_position, perm=[0, 2, 1])
        scores = self.op("Sum", self.dot_products(queries, keys), to_position, from_position)
        return self.finish_layer(layer, asking, scores, self.by_head(self.linear(x, value)))

    def _distances(self, projection: str, scale: float) -> Value:
        """Return the rows that the text needs of the projected table of distances, as (heads, rows, a head's width)."""
        table = self.weights.linear(projection, self._distance_embeddings) * scale
        by_head = table.reshape(-1, self.heads, self.head_width).transpose(1, 0, 2)
        return self.op("Gather", self.constant(by_head), self._rows_needed, axis=1)
