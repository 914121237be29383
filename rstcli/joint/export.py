"""The joint network's stages as ONNX graphs without weights: `python -m rstcli.joint.export FOLDER`."""

import copy
import json
import logging
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import onnx
import onnxscript.optimizer
import torch
from torch import Tensor, nn

from rstcli.core.files import write_whole
from rstcli.joint.bert import Bert
from rstcli.joint.building import load_joint
from rstcli.joint.fused import fuse
from rstcli.joint.network import ROLES, JointNetwork
from rstcli.joint.onnx_engine import GRAPH_WEIGHTS
from rstcli.joint.spans import Table
from rstcli.store.folder import GRAPHS, open_folder

_OPSET, _IR_VERSION = 21, 10


class _Stage(NamedTuple):
    run: Callable[..., Any]
    inputs: dict[str, Tensor]  # examples, whose lengths do not matter
    outputs: Sequence[str] = ("output",)


class _Traced(nn.Module):
    def __init__(self, network: JointNetwork, run: Callable[..., Any]) -> None:
        super().__init__()
        self.network, self.run = network, run

    def forward(self, *inputs: Tensor) -> Any:
        return self.run(*inputs)


def can_export(network: JointNetwork) -> bool:
    return isinstance(network.encoder, Bert)


def export_graphs(network: JointNetwork, path: Path, like: Path | None = None) -> None:
    """Write the graphs into the model folder `path`. They depend on the network's shape, not on its weights.

    `like` is a model of the same shape but for its labels. Copying its other graphs saves a minute.
    """
    network = copy.deepcopy(network).cpu().eval().requires_grad_(False)
    fuse(network)
    needs = {}
    for name, stage in _stages(network).items():
        if like and name != "label":
            graph = onnx.load(like / GRAPHS / f"{name}.onnx", load_external_data=False)
        else:
            graph = _export(network, stage)
        needs[name] = [weight.name for weight in graph.graph.initializer if weight.external_data]
        write_whole(path / GRAPHS / f"{name}.onnx", graph.SerializeToString())
    write_whole(path / GRAPHS / GRAPH_WEIGHTS, json.dumps(needs, indent=1).encode() + b"\n")


def _stages(network: JointNetwork) -> dict[str, _Stage]:
    width, size = network.encoder.width, len(network.biaffine)

    def integers(*shape: int) -> Tensor:
        return torch.ones(shape, dtype=torch.int64)

    def tables(roles: Sequence[str]) -> dict[str, Tensor]:
        parts = {role: network.tables(torch.zeros(6, size))[role]._asdict() for role in roles}
        return {f"{role}_{part}": tensor.clone() for role in roles for part, tensor in parts[role].items()}

    def head(name: str, method: Callable[..., Tensor], columns: int) -> _Stage:
        roles = [role for role in ROLES if role.startswith(name)]

        def run(rows: Tensor, boundaries: Tensor, *parts: Tensor) -> Tensor:
            return method(
                {role: Table(*parts[3 * i : 3 * i + 3]) for i, role in enumerate(roles)}, boundaries, rows
            )

        return _Stage(run, {"rows": integers(9, columns), "boundaries": integers(7, 4)} | tables(roles))

    return {
        "words": _Stage(network.words, {"ids": integers(1, 9), "bits": integers(1, 9), "read": integers(5)}),
        "marks": _Stage(
            network.mark_scores, {"previous": torch.zeros(9, width), "words": torch.zeros(9, width)}
        ),
        "edus": _Stage(
            network.edus, {"words": torch.zeros(9, width), "cuts": integers(7), "boundaries": integers(7, 4)}
        ),
        "states": _Stage(network.states, {"edus": torch.zeros(6, size)}),
        "tables": _Stage(
            lambda states: [part for table in network.tables(states).values() for part in table],
            {"states": torch.zeros(6, size)},
            list(tables(ROLES)),
        ),
        "split": head("split", network.split_scores, 3),
        "merge": head("merge", network.merge_scores, 5),
        "label": head("label", network.label_scores, 3),
    }


def _export(network: JointNetwork, stage: _Stage) -> onnx.ModelProto:
    free = tuple({int(name in ("ids", "bits")): torch.export.Dim.DYNAMIC} for name in stage.inputs)
    with _silence():
        program = torch.onnx.export(
            _Traced(network, stage.run).eval(),
            tuple(stage.inputs.values()),
            input_names=list(stage.inputs),
            output_names=list(stage.outputs),
            dynamic_shapes=(free,),
            opset_version=_OPSET,
            optimize=False,
            verbose=False,
        )
        assert program
        # As inputs, the weights keep their names and cannot be folded into constants.
        graph, stored = program.model.graph, {f"network.{name}" for name in network.state_dict()}
        for name in sorted(stored & set(graph.initializers)):
            weight = graph.initializers.pop(name)
            weight.const_value, weight.name = None, name.removeprefix("network.")
            if weight.uses():
                graph.inputs.append(weight)
        onnxscript.optimizer.optimize(program.model)
    model = program.model_proto
    weights = list(model.graph.input[len(stage.inputs) :])
    model.graph.initializer.extend(map(_placeholder, weights))
    del model.graph.input[len(stage.inputs) :]
    _strip(model)
    return model


def _placeholder(weight: onnx.ValueInfoProto) -> onnx.TensorProto:
    kind = weight.type.tensor_type
    return onnx.TensorProto(
        name=weight.name,
        data_type=kind.elem_type,
        dims=[dimension.dim_value for dimension in kind.shape.dim],
        data_location=onnx.TensorProto.EXTERNAL,
        external_data=[onnx.StringStringEntryProto(key="location", value="given-at-load")],
    )


def _strip(model: onnx.ModelProto) -> None:
    """Drop the exporter's notes, which hold local paths, and the shapes that it inferred."""
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    graph.ClearField("value_info")
    model.ir_version = _IR_VERSION


@contextmanager
def _silence() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)


if __name__ == "__main__":
    export_graphs(load_joint(open_folder(Path(sys.argv[1]))), Path(sys.argv[1]))
