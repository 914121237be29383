"""Stand-ins that export as single operators of ONNX Runtime. They describe a computation and cannot run it.

Their buffers are empty: each is named for the form of a weight that `onnx_engine.weight_in_form` makes.
"""

from typing import Any

import torch
from torch import Tensor, nn

from rstcli.joint.bert import Attention, Bert
from rstcli.joint.network import JointNetwork


def fuse(network: JointNetwork) -> None:
    """Put the stand-ins in place of the encoder's heavy parts."""
    encoder = network.encoder
    assert isinstance(encoder, Bert)
    encoder.add_module("subwords", _Int8Embedding(encoder.subwords))
    for layer in encoder.layers:
        for name, child in layer.named_children():
            if isinstance(child, nn.Linear):
                layer.add_module(name, _Int8Linear(child))
            elif isinstance(child, Attention):
                layer.add_module(name, _FusedAttention(child.heads))


def _forms(**buffers: Tensor) -> Any:
    holder = nn.Module()
    for name, buffer in buffers.items():
        holder.register_buffer(name, buffer)
    return holder


def _operator(name: str, inputs: list[Tensor | None], shape: list[int], **attributes: int) -> Tensor:
    return torch.onnx.ops.symbolic(
        f"com.microsoft::{name}", inputs, dict(attributes), dtype=torch.float32, shape=shape, version=1
    )


class _Int8Embedding(nn.Module):
    """Widens only the rows that are looked up."""

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        rows, width = embedding.weight.shape
        self.weight = _forms(int8=torch.zeros(rows, width, dtype=torch.int8), int8_scale=torch.zeros(rows, 1))

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight.int8).float() * nn.functional.embedding(
            ids, self.weight.int8_scale
        )


class _Int8Linear(nn.Module):
    """Rounds its input to 8 bits on the fly."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        rows, columns = linear.weight.shape
        self.weight = _forms(
            int7_transposed=torch.zeros(columns, rows, dtype=torch.int8), int7_scale=torch.zeros(rows)
        )
        self.bias = linear.bias

    def forward(self, x: Tensor) -> Tensor:
        inputs = [x, self.weight.int7_transposed, self.weight.int7_scale, None, self.bias]
        return _operator("DynamicQuantizeMatMul", inputs, [*x.shape[:-1], len(self.bias)])


class _FusedAttention(nn.Module):
    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, query: Tensor, key: Tensor, value: Tensor, mask: None) -> Tensor:
        return _operator("MultiHeadAttention", [query, key, value], list(query.shape), num_heads=self.heads)
