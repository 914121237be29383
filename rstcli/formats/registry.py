"""The one list of formats, which drives `--from`, `--to`, suffixes, detection and help."""

from pathlib import PurePath

from rstcli.core.document import Document
from rstcli.core.errors import RstError, UsageError, warn
from rstcli.core.markers import binarised
from rstcli.formats import (
    brackets,
    conllu,
    dis,
    edus,
    html,
    json,
    rels,
    rs3,
    rsd,
    scidtb,
    subtitles,
    tables,
    text,
    tree,
    word,
)
from rstcli.formats.base import Format, WriteOptions

# A folder yields the files of these unasked, and an id loses their suffixes.
OWN = (
    text.TEXT,
    edus.EDUS,
    scidtb.SCIDTB,  # before json, which would claim its content; and before dep, which takes the suffix
    json.JSON,
    brackets.BRACKETS,
    dis.DIS,
    rs3.RS3,
    rs3.RS4,
    rsd.RSD,
    rsd.DEP,
    conllu.CONLLU,
    tree.TREE,
)
# These are only read. They often lie beside a corpus without being part of it.
IMPORTED = (html.HTML, word.DOCX, subtitles.SRT, subtitles.VTT, tables.CSV, tables.TSV, tables.PARQUET)
# These repeat the text of the CoNLL-U file that they lie beside.
DISRPT = (conllu.TOK, rels.RELS)
FORMATS = {format.name: format for format in (*OWN, *DISRPT, *IMPORTED)}
READABLE = [name for name, format in FORMATS.items() if format.read or format.read_bytes]
WRITABLE = [name for name, format in FORMATS.items() if format.write]
BY_SUFFIX = {suffix: format for format in FORMATS.values() for suffix in format.suffixes}


def readable(name: str) -> Format:
    if name not in READABLE:
        raise UsageError(f"cannot read the format {name!r}; choose from {', '.join(READABLE)}")
    return FORMATS[name]


def writable(name: str) -> Format:
    if name not in WRITABLE:
        raise UsageError(f"cannot write the format {name!r}; choose from {', '.join(WRITABLE)}")
    return FORMATS[name]


def by_suffix(path: PurePath) -> Format | None:
    return BY_SUFFIX.get(path.suffix.lower())


def by_content(start: str) -> Format:
    """The format of a file that begins with `start`; plain text if nothing else claims it."""
    found = next((each for each in FORMATS.values() if each.recognise and each.recognise(start)), text.TEXT)
    if found.refusal:
        raise RstError(found.refusal)
    return found


def render(document: Document, format: Format, options: WriteOptions) -> str:
    """Write one document, with a warning for annotation that the format drops."""
    assert format.write
    if options.binarise:
        document = binarised(document, options.binarise)
    if options.tokenise and format not in (conllu.CONLLU, conllu.TOK):  # they have a row for each token
        from rstcli.formats.tokenised import tokenised  # loads regex, which other runs should not wait for

        document = tokenised(document)
    written = format.write(document, options)
    present = {"secondary edges": document.secondary_edges, "signals": document.signals}
    if any(items and name not in format.keeps for name, items in present.items()):
        # The same words for every document, so that a batch says them once.
        dropped = " and ".join(name for name in present if name not in format.keeps)
        warn(f"the {format.name} format leaves out {dropped}; json and rs4 keep them")
    return written
