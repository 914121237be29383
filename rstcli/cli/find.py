"""`rst find`"""

import shutil
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rstcli.cli import options as o
from rstcli.cli.inputs import InputFiles
from rstcli.cli.parsed import with_trees
from rstcli.cli.records import Out, json_line
from rstcli.cli.report import reporting
from rstcli.core.document import Document, tree_of
from rstcli.core.errors import UsageError, warn
from rstcli.core.relations import relabel
from rstcli.core.tree import Span
from rstcli.corpus.sources import Item
from rstcli.corpus.targets import Stream, on_terminal
from rstcli.formats.base import ReadOptions

if TYPE_CHECKING:
    from rstcli.uses.find import Instance

Relation = Annotated[
    str,
    typer.Argument(
        metavar="RELATION",
        help="A name (adversative-concession), its class, or its second half (concession).",
    ),
]
MinConfidence = Annotated[
    float,
    typer.Option(metavar="P", min=0, max=1, help="Leave out instances that the parser is less sure of."),
]
OffsetsOnly = Annotated[
    bool, typer.Option("--offsets-only", help="Write JSON Lines without the text.", rich_help_panel=o.OUTPUT)
]


def find(
    context: typer.Context,
    relation: Relation,
    inputs: o.Inputs = None,
    min_confidence: MinConfidence = 0,
    from_: o.From = None,
    encoding: o.Encoding = None,
    text_field: o.TextField = "text",
    paragraphs: o.Paragraphs = "auto",
    algo: o.Algo = None,
    models: o.Models = None,
    device: o.Device = "auto",
    as_json: o.JsonLines = False,
    offsets_only: OffsetsOnly = False,
    output: Out = None,
    relations: o.Relations = "fine",
    quiet: o.Quiet = False,
) -> None:
    """List each instance of a relation, with its nucleus and satellite. Input with no tree is parsed.

    Example: rst find concession corpus/ --min-confidence 0.7
    """
    from rstcli.uses.find import answers_to, find_instances, is_known, nearest_names

    with reporting(quiet) as report:
        files = InputFiles(context, inputs, ReadOptions(from_, encoding, text_field), report, output=output)
        readable = on_terminal(output) and not (as_json or offsets_only)
        items: Iterable[Item]
        if is_known(relation) or models:
            items = with_trees(files, algo=algo, models=models, device=device, paragraphs=paragraphs)
        else:  # the bundled model never gives such a name, so a typing slip need not wait for a parse
            items = (item for item in files if item.document.tree is not None)
        seen: set[str] = set()
        found = 0
        with Stream(output, files.sources) as out:
            for _, original in items:
                document = relabel(original, relations)
                seen.update(node.relation for node in tree_of(document).nodes if not node.artificial)
                for instance in find_instances(tree_of(document), relation):
                    if _sure_enough(instance, min_confidence):
                        found += 1
                        record = _record(document, instance, with_text=not offsets_only)
                        out.write(_for_reader(record) if readable else json_line(record))
            if not is_known(relation) and not any(answers_to(name, relation) for name in seen):
                raise _unknown(relation, nearest_names(relation, seen))
            if not found and not report.errors:
                out.write("")  # so that -o replaces an earlier result
                report.note(f"found no instance of {relation!r}")


def _sure_enough(instance: "Instance", least: float) -> bool:
    confidence = instance.node.confidence
    if confidence is None and least:
        warn("some trees have no confidences, so --min-confidence keeps all their instances")
    return confidence is None or confidence >= least


def _unknown(relation: str, nearest: list[str]) -> UsageError:
    advice = f"did you mean {' or '.join(nearest)}?" if nearest else "try one like concession or causal"
    return UsageError(f"unknown relation {relation!r}; {advice}")


def _record(document: Document, instance: "Instance", with_text: bool) -> dict[str, Any]:
    def place(span: Span) -> dict[str, Any]:
        start, end = document.edus[span[0]].start, document.edus[span[1] - 1].end
        return {"edus": [span[0] + 1, span[1]], "start": start, "end": end}

    def part(span: Span) -> dict[str, Any]:
        return place(span) | {"text": document.text_of(span)} if with_text else place(span)

    node = instance.node
    return {
        "id": document.id,
        "relation": node.relation,
        "nuclearity": node.nuclearity,
        "confidence": node.confidence,
        **place(node.span),
        "nucleus": part(instance.nuclei[0]),
        "satellite": instance.satellite and part(instance.satellite),
        "other_nuclei": [part(span) for span in instance.nuclei[1:]],
    }


def _for_reader(record: dict[str, Any]) -> str:
    confidence = "" if record["confidence"] is None else f"  confidence {record['confidence']:.2f}"
    lines = [f"{record['id']}:{record['start']}-{record['end']}  {record['relation']}{confidence}"]
    parts = [("N", part) for part in (record["nucleus"], *record["other_nuclei"])]
    parts += [("S", record["satellite"])] if record["satellite"] else []
    width = max(20, 2 * (shutil.get_terminal_size().columns - 5))
    for role, part in sorted(parts, key=lambda entry: entry[1]["start"]):
        lines.append(f"  {role}  {_shortened(part['text'], width)}")
    return "\n".join(lines) + "\n\n"


def _shortened(text: str, width: int) -> str:
    """On one line, without its middle if it is long."""
    if len(text) > width:
        half = (width - 3) // 2
        text = f"{text[:half].rsplit(maxsplit=1)[0]} … {text[-half:].split(maxsplit=1)[-1]}"
    return " ".join(text.split())
