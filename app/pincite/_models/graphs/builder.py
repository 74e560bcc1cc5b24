"""The layers that transformer encoders are made of."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from pincite._models.graphs.quantization import ACTIVATION_STEP, BLOCK, ZERO_LEVEL, quantize_weights, rotation
from pincite._models.runtime import Session

Array = NDArray[np.float32]
Value = str
"""The name of a tensor in the graph."""

_OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
_IR_VERSION = 8
_LEAST_FOR_INTEGERS = 256  # inputs and outputs of a matrix. A smaller one is no quicker in integers.


class Weights:
    """A safetensors file. It is mapped, so only what is read takes memory."""

    def __init__(self, path: Path) -> None:
        self._file: Any = safe_open(path, "numpy")

    def __getitem__(self, name: str) -> Array:
        return np.asarray(self._file.get_tensor(name), dtype=np.float32)

    def rows(self, name: str, numbers: Sequence[int]) -> Array:
        """Look up embeddings. The table is over half of a model, and a text needs a few dozen of its rows."""
        table = self._file.get_slice(name)
        return np.concatenate([table[number : number + 1] for number in numbers], dtype=np.float32)

    def linear(self, name: str, x: Array) -> Array:
        return x @ self[f"{name}.weight"].T + self[f"{name}.bias"]


class Builder:
    """Activations are matrices with a row for each token."""

    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        self.weights = weights
        self.heads: int = config["num_attention_heads"]
        self.width: int = config["hidden_size"]
        self.head_width = self.width // self.heads
        self.epsilon: float = config["layer_norm_eps"]
        self._nodes: list[NodeProto] = []
        self._inputs: list[Any] = []
        self._initializers: list[TensorProto] = []
        self._quantized: dict[Value, tuple[Value, Value]] = {}
        self._external: dict[str, NDArray[Any]] = {}

    def input(self, name: str, kind: type[np.generic], *shape: int | str) -> Value:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._inputs.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def op(self, kind: str, *inputs: Value, **attributes: Any) -> Value:
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def integers(self, *values: int) -> Value:
        return self._inline(np.array(values, dtype=np.int64))

    def scalar(self, value: np.generic) -> Value:
        return self._inline(np.array(value))

    def _inline(self, array: NDArray[Any]) -> Value:
        name = f"inline_{len(self._initializers)}"
        self._initializers.append(numpy_helper.from_array(array, name))
        return name

    def constant(self, array: NDArray[Any]) -> Value:
        """Add an array that is handed to the session beside the graph, and so is not copied into it."""
        name = f"weight_{len(self._initializers)}"
        element = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, data_type=element, dims=array.shape, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value=name)
        self._initializers.append(tensor)
        self._external[name] = np.ascontiguousarray(array)
        return name

    def linear(self, x: Value, name: str, scale: float = 1, gelu: bool = False) -> Value:
        matrix, bias = self.weights[f"{name}.weight"] * scale, self.constant(self.weights[f"{name}.bias"] * scale)
        product = self._product(x, matrix)
        return self.op("BiasGelu", product, bias, domain="com.microsoft") if gelu else self.op("Add", product, bias)

    def _product(self, x: Value, matrix: Array) -> Value:
        """Multiply by a matrix that has a row for each output: in integers, if it is large."""
        inputs = matrix.shape[1]
        if min(matrix.shape) < _LEAST_FOR_INTEGERS or inputs % BLOCK:
            return self.op("MatMul", x, self.constant(matrix.T))
        if x not in self._quantized:
            self._quantized[x] = self._quantize(x, inputs)
        x_levels, x_steps = self._quantized[x]
        levels, steps = quantize_weights(matrix)
        operands = x_levels, self.constant(levels), self.scalar(np.float32(1)), self.constant(steps)
        product = self.op("MatMulIntegerToFloat", *operands, self.scalar(ZERO_LEVEL), domain="com.microsoft")
        return self.op("Mul", product, x_steps)

    def _quantize(self, x: Value, width: int) -> tuple[Value, Value]:
        """Return each token's activations as bytes, and the size of one step for that token. See `quantization`."""
        blocks = self.op("MatMul", self.op("Reshape", x, self.integers(-1, BLOCK)), self.constant(rotation()))
        rotated = self.op("Reshape", blocks, self.integers(-1, width))
        largest = self.op("ReduceMax", self.op("Abs", rotated), axes=[1])
        step = self.scalar(ACTIVATION_STEP)
        levels = self.op("QuantizeLinear", self.op("Div", rotated, largest), step, self.scalar(ZERO_LEVEL))
        return levels, self.op("Mul", largest, step)

    def layer_norm(self, x: Value, name: str) -> Value:
        scale, bias = self.constant(self.weights[f"{name}.weight"]), self.constant(self.weights[f"{name}.bias"])
        return self.op("LayerNormalization", x, scale, bias, epsilon=self.epsilon)

    def first_token(self, x: Value, axis: int = 0) -> Value:
        return self.op("Slice", x, self.integers(0), self.integers(1), self.integers(axis))

    def by_head(self, x: Value) -> Value:
        """Turn (tokens, width) into (heads, tokens, a head's width)."""
        return self.op(
            "Transpose", self.op("Reshape", x, self.integers(-1, self.heads, self.head_width)), perm=[1, 0, 2]
        )

    def dot_products(self, rows: Value, columns: Value) -> Value:
        return self.op("FusedMatMul", rows, columns, transB=1, domain="com.microsoft")

    def finish_layer(self, layer: str, x: Value, scores: Value, values: Value) -> Value:
        """Add what follows a layer's attention scores, which is the same in BERT and in its descendants."""
        attended = self.op("MatMul", self.op("Softmax", scores), values)
        joined = self.op("Reshape", self.op("Transpose", attended, perm=[1, 0, 2]), self.integers(-1, self.width))
        x = self.op("Add", x, self.linear(joined, f"{layer}.attention.output.dense"))
        x = self.layer_norm(x, f"{layer}.attention.output.LayerNorm")
        wide = self.linear(x, f"{layer}.intermediate.dense", gelu=True)
        x = self.op("Add", x, self.linear(wide, f"{layer}.output.dense"))
        return self.layer_norm(x, f"{layer}.output.LayerNorm")

    def start(self, output: Value) -> Session:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", self._inputs, outputs, self._initializers)
        model = helper.make_model(graph, opset_imports=_OPSETS, ir_version=_IR_VERSION)
        return Session(model.SerializeToString(), self._external)
