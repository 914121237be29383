"""A checkout of the GUM corpus, whose splits.md says which documents are for training and which for dev."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rstcli.core.errors import RstError, located
from rstcli.corpus.sources import Item, read_documents
from rstcli.formats.base import ReadOptions

SPLITS = "splits.md"


def is_checkout(path: Path) -> bool:
    try:
        return (path / SPLITS).is_file()
    except OSError:  # such as a name too long; reading it will say so
        return False


def read_split(checkout: Path, split: str) -> Iterator[Item | RstError]:
    """The text, sentences, paragraphs and tags come from dep/, and the tree from rst/lisp_binary/."""
    listing = (checkout / SPLITS).read_text(encoding="utf-8-sig", errors="replace")
    section = re.search(rf"^##\s+{re.escape(split)}\s*$(.*?)(?=^#|\Z)", listing, re.MULTILINE | re.DOTALL)
    names = re.findall(r"^\s*[*-]\s+(\w[\w.-]*)", section[1], re.MULTILINE) if section else []
    if not names:
        yield RstError(f"it lists no documents under `## {split}`", source=str(checkout / SPLITS))
    for name in names:
        try:
            yield _read(checkout / "dep" / f"{name}.conllu", checkout / "rst" / "lisp_binary" / f"{name}.dis")
        except RstError as error:
            yield error


def _read(words: Path, tree: Path) -> Item:
    document, annotated = (next(read_documents(path, ReadOptions())) for path in (words, tree))
    with located(str(tree)):
        return Item(str(words), replace(document, tree=annotated.tree))
