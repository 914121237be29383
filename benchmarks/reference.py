"""How many nodes of stored reference trees the float32 torch path reproduces.

python benchmarks/reference.py --gum GUM --expected DIR

DIR holds fast.easy-first.jsonl and fast.top-down.jsonl, made by the code that trained the weights. A line has
`id`, `edus` (start offsets) and `nodes` ([start, cut, end, label]). That code hid no markup and knew only
blank lines, so the model is fed those words and paragraphs here.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

import rstcli
from rstcli import Document
from rstcli.joint.model import JointModel
from rstcli.joint.torch_engine import TorchEngine
from rstcli.layout.passage import CAPITAL, GLUED, PARAGRAPH, SENTENCE, Passage
from rstcli.parsing.analysis import Analysis
from rstcli.store.folder import find_model


def bare_passage(text: str) -> Passage:
    words = list(re.finditer(r"\w+|[^\w\s]", text))
    starts = np.array([word.start() for word in words])
    opens = np.isin(starts, [starts[0], *(gap.end() for gap in re.finditer(r"\n\s*\n\s*", text))])
    capital = np.array([word[0][0].isupper() for word in words])
    glued = np.isin(starts, [word.end() for word in words])
    layout = CAPITAL * capital + GLUED * glued + PARAGRAPH * opens
    marks = SENTENCE * opens, np.full(len(words), SENTENCE)
    return Passage(Document(text), [word[0] for word in words], starts, layout, *marks)


def by_offsets(starts: Sequence[int], nodes: Iterable[Sequence]) -> set[tuple]:
    edges = [*starts, -1]
    return {(edges[start], edges[cut], edges[end], label) for start, cut, end, label in nodes}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("--gum", type=Path, required=True, help="a checkout of GUM v11")
    options.add_argument("--expected", type=Path, required=True)
    arguments = options.parse_args()
    expected = {
        algo: list(map(json.loads, (arguments.expected / f"fast.{algo}.jsonl").read_text().splitlines()))
        for algo in ("easy-first", "top-down")
    }
    folder = find_model("fast")
    model = JointModel.of(folder, TorchEngine.load(folder, "cpu"))
    same, total = Counter[str](), Counter[str]()
    for records in zip(*expected.values(), strict=True):
        text = next(rstcli.read(arguments.gum / "dep" / f"{records[0]['id']}.conllu")).text
        analysis = Analysis(model, [bare_passage(text)])
        for algo, record in zip(expected, records, strict=True):
            (parsed,) = analysis.documents(analysis.decode(algo))
            nodes = [(n.start, n.cut, n.end, f"{n.nuclearity}:{n.relation}") for n in parsed.tree.nodes]
            wanted = by_offsets(record["edus"], record["nodes"])
            same[algo] += len(wanted & by_offsets([edu.start for edu in parsed.edus], nodes))
            total[algo] += len(wanted)
    for algo in expected:
        print(f"{algo}: {same[algo]} of {total[algo]} nodes, {same[algo] / total[algo]:.2%}")


if __name__ == "__main__":
    main()
