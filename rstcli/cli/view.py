"""`rst view`"""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path, PurePath
from typing import Annotated, Literal

import typer

from rstcli.cli import options as o
from rstcli.cli.inputs import InputFiles
from rstcli.cli.parsed import with_trees
from rstcli.cli.report import Report, reporting
from rstcli.core.document import Document
from rstcli.core.errors import RstError, UsageError, located
from rstcli.core.files import write_whole
from rstcli.core.relations import Scheme, relabel
from rstcli.corpus.sources import Item, Source, find_sources
from rstcli.corpus.targets import Folder, Stream, encode, is_folder, on_terminal
from rstcli.formats.base import ReadOptions

Kind = Literal["html", "svg"]
_SUFFIXES: dict[str, Kind] = {".html": "html", ".htm": "html", ".svg": "svg"}

Gold = Annotated[
    str | None,
    typer.Option(
        "--gold",
        metavar="GOLD",
        help="Another analysis of the same text, or a folder of them. Shows both and marks the differences.",
    ),
]
To = Annotated[
    Kind | None,
    typer.Option(
        "--to",
        help="An interactive page or a picture. Default: the suffix of -o, else html.",
        rich_help_panel=o.OUTPUT,
    ),
]


def view(
    context: typer.Context,
    inputs: o.Inputs = None,
    gold: Gold = None,
    from_: o.From = None,
    encoding: o.Encoding = None,
    text_field: o.TextField = "text",
    paragraphs: o.Paragraphs = "auto",
    algo: o.Algo = None,
    models: o.Models = None,
    device: o.Device = "auto",
    to: To = None,
    output: o.Out = None,
    relations: o.Relations = "fine",
    quiet: o.Quiet = False,
) -> None:
    """Draw a tree as an HTML page or an SVG picture, parsing the input if it has none.

    On a terminal and without -o, it writes ID.html into the current folder and opens it in a browser.

    Example: rst view doc.txt --gold doc.rs3 -o doc.html
    """
    with reporting(quiet) as report:
        kind = to or _kind_for(output)
        files = InputFiles(context, inputs, ReadOptions(from_, encoding, text_field), report, output=output)
        with _saving(files, gold, output, kind) as save:
            items = with_trees(files, algo=algo, models=models, device=device, paragraphs=paragraphs)
            if not is_folder(output):
                items = _at_most_one(items, files)
            pairs = _with_gold(list(items), gold, files) if gold else ((item, None) for item in items)
            for (place, document), truth in pairs:
                with report.going_on(place), located(place):
                    save(document.id, _draw(document, truth, kind, relations))


def _kind_for(output: str | None) -> Kind:
    suffix = PurePath(output).suffix.lower() if output and not is_folder(output) else ""
    if suffix and suffix not in _SUFFIXES:
        raise UsageError(f"cannot draw a {suffix} file; end the name with .html or .svg")
    return _SUFFIXES.get(suffix, "html")


def _at_most_one(items: Iterable[Item], files: InputFiles) -> Iterator[Item]:
    if len(files.sources) > 1 or len(first := list(islice(items, 2))) > 1:
        raise UsageError("a view shows one document, but there are several; add -o DIR/")
    return iter(first)


def _with_gold(items: list[Item], gold: str, files: InputFiles) -> Iterator[tuple[Item, Document | None]]:
    """Documents pair by id, and two single ones with each other."""
    from rstcli.cli.sides import SideReader
    from rstcli.scoring.pairing import Side

    reader = SideReader(ReadOptions(encoding=files.options.encoding), files.report)
    truths = reader.gold(gold, [Side("", [item.document for item in items])]).documents
    by_id: dict[str, list[Document]] = {}
    for truth in truths:
        by_id.setdefault(truth.id, []).append(truth)
    for item in items if truths else []:  # if there are none, the reader has said why
        id = item.document.id
        found = truths if len(items) == len(truths) == 1 else by_id.get(id, [])
        if len(found) != 1:
            cause = f"{gold} has {len(found) or 'no'} documents with the id {id!r}; give one file as --gold"
            files.report.error(RstError(cause, source=item.place))
        elif found[0].tree is None:
            files.report.error(RstError("it has no tree; give an annotated tree as --gold", source=gold))
        else:
            yield item, found[0]


def _draw(document: Document, gold: Document | None, kind: Kind, relations: Scheme) -> str:
    from rstcli.views.page import draw_page
    from rstcli.views.svg import draw_svg

    draw = draw_svg if kind == "svg" else draw_page
    return draw(relabel(document, relations), gold and relabel(gold, relations))


@contextmanager
def _saving(
    files: InputFiles, gold: str | None, output: str | None, kind: Kind
) -> Iterator[Callable[[str, str], None]]:
    """Gives a function that takes a document's id and its drawing."""
    if output and is_folder(output):
        folder = Folder(output, f".{kind}", files.sources, files.options)
        yield lambda id, drawing: folder.write(folder.claim(id), encode(drawing))
    elif output is None and on_terminal(output):
        yield lambda id, drawing: _show(id, kind, encode(drawing), files.report)
    else:
        golds = find_sources([gold] if gold else [], ReadOptions(), trees_only=True)
        with Stream(output, [*files.sources, *(s for s in golds if isinstance(s, Source))]) as stream:
            yield lambda id, drawing: stream.write(drawing)


def _show(id: str, kind: Kind, drawing: bytes, report: Report) -> None:
    """Write into the current folder, since sandboxed browsers cannot read the temporary one."""
    stem = re.sub(r"[^\w.-]+", "_", id).strip("._-")[:60] or "tree"
    for number in count(1):
        path = Path(f"{stem}-{number}.{kind}" if number > 1 else f"{stem}.{kind}")
        if not os.path.lexists(path):
            write_whole(path, drawing)
            break
        if path.is_file() and path.stat().st_size == len(drawing) and path.read_bytes() == drawing:
            break
    report.note(f"wrote {path}")
    # Without a screen, Python would start a text browser, which cannot draw the tree.
    if sys.platform in ("darwin", "win32") or {"BROWSER", "DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        import webbrowser

        webbrowser.open(path.resolve().as_uri())
