"""The joint network on ONNX Runtime, with int8 matrix products in the encoder.

The graphs hold no weights. `graphs/weights.json` lists the ones that each needs, and in which form; they are
made from the model's one weights file as the graph loads.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from rstcli.core.arrays import Floats, Ints
from rstcli.core.errors import RstError
from rstcli.joint.model import Head, Heads
from rstcli.parsing.windows import Window
from rstcli.store.folder import GRAPHS, WEIGHTS, ModelFolder
from rstcli.store.weights import Weights

GRAPH_WEIGHTS = "weights.json"

# The fast int8 kernels for AVX2 add two products in 16 bits, which overflows unless weights stay within ±64.
_NARROWING = 64 / 127
_NARROWED = (np.arange(256, dtype=np.uint8).view(np.int8) * _NARROWING).round().astype(np.int8).tobytes()


def weight_in_form(weights: Weights, name: str) -> np.ndarray:
    """A graph asks for a parameter by its name, or for one of these forms of it by a further suffix."""
    parameter, _, form = name.rpartition(".")
    match form:
        case "int8":
            return weights.integers(parameter)[0]
        case "int8_scale":
            return weights.integers(parameter)[1]
        case "int7_transposed":
            matrix = weights.integers(parameter)[0].T
            return np.frombuffer(matrix.tobytes().translate(_NARROWED), np.int8).reshape(matrix.shape)
        case "int7_scale":
            return np.asarray(weights.integers(parameter)[1][:, 0] / np.float32(_NARROWING))
    return weights.floats(name)


class Graph:
    def __init__(self, path: Path, weights: dict[str, np.ndarray], threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # The graphs are fused where it pays; the runtime's further fusions are slower to make and to run.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.enable_mem_pattern = False  # it would keep a plan for every length of input ever seen
        options.enable_cpu_mem_arena = path.stem == "words"  # only its needs have a bound
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
        options.add_external_initializers(list(weights), values)
        try:
            self._session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
        except Exception as error:  # the runtime's errors share no narrower class
            cause = str(error).splitlines()[0]
            raise RstError(
                f"the graph does not load ({cause}); copy the model again", source=str(path)
            ) from None
        self.inputs = [input.name for input in self._session.get_inputs()]
        self.outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, **inputs: np.ndarray) -> list[np.ndarray]:
        outputs: list[np.ndarray] = self._session.run(self.outputs, inputs)
        return outputs


class OnnxEngine:
    rows_at_once = 2_048

    def __init__(self, folder: ModelFolder, threads: int) -> None:
        """Only the encoder uses the threads. Its sums are exact or kept within one thread, so their number
        never changes a tree."""
        weights, listing = Weights(folder.file(WEIGHTS)), folder.file(f"{GRAPHS}/{GRAPH_WEIGHTS}")
        try:
            needs = json.loads(listing.read_bytes())
        except ValueError:
            raise RstError("it is damaged; copy the model again", source=str(listing)) from None
        self._graphs = {
            graph: Graph(
                folder.file(f"{GRAPHS}/{graph}.onnx"),
                {name: weight_in_form(weights, name) for name in names},
                threads if graph == "words" else 1,
            )
            for graph, names in needs.items()
        }

    def words(self, windows: Sequence[Window]) -> Floats:
        """One window at a time: there is no padding, and no window's rounding depends on another's."""
        vectors, filled = np.empty(0, dtype=np.float32), 0
        for window in windows:
            (encoded,) = self._graphs["words"](
                ids=window.ids[None], bits=window.layout[None], read=window.read
            )
            if not filled:
                vectors = np.empty((sum(len(each.read) for each in windows), encoded.shape[1]), np.float32)
            vectors[filled : filled + len(encoded)] = encoded
            filled += len(encoded)
        return vectors

    def mark_scores(self, previous: Floats, words: Floats) -> Floats:
        return self._graphs["marks"](previous=previous, words=words)[0]

    def edus(self, words: Floats, cuts: Ints, boundaries: Ints) -> Floats:
        return self._graphs["edus"](words=words, cuts=cuts, boundaries=boundaries)[0]

    def heads(self, edus: Sequence[Floats], sizes: Sequence[int], boundaries: Ints) -> Heads:
        documents = np.split(np.concatenate(edus), np.cumsum(sizes[:-1], dtype=np.int64))
        states = np.concatenate([self._graphs["states"](edus=document)[0] for document in documents])
        graph = self._graphs["tables"]
        known = dict(zip(graph.outputs, graph(states=states), strict=True), boundaries=boundaries)

        def scores(head: Head, rows: Ints) -> Floats:
            graph = self._graphs[head]
            return graph(rows=rows, **{name: known[name] for name in graph.inputs if name != "rows"})[0]

        return scores
