"""The trees to learn from and to score on, read and checked before the first step."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rstcli.core.document import Document, tree_of
from rstcli.core.errors import RstError, UsageError, warn
from rstcli.core.relations import Scheme, relation_classes
from rstcli.core.tree import Node, Span, Tree, rename_relations
from rstcli.formats.base import ReadOptions
from rstcli.formats.sources import Item, find_sources, read_source
from rstcli.training.gum import is_checkout, read_split

_MASKED = re.compile(r"[_\s]*")
_NAMED_FAULTS = 5


@dataclass(frozen=True)
class Corpus:
    """Each training tree has two EDUs or more and no artificial node. Dev trees are whole, and may be none."""

    train: Sequence[Document]
    dev: Sequence[Document] = ()
    train_name: str = "the training trees"
    dev_name: str = "the dev trees"

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({label_of(node) for document in self.train for node in tree_of(document).nodes}))

    def digest(self) -> str:
        """Changes with anything that a run could learn from."""
        digest = hashlib.sha256()
        for document in (*self.train, *self.dev):
            digest.update(ascii((document.text, document.edus, document.tree)).encode())
        return f"{len(self.train)}+{len(self.dev)}:{digest.hexdigest()}"


def label_of(node: Node) -> str:
    return f"{node.nuclearity}:{node.relation}"


def load_corpus(
    train: str, dev: str | None = None, relations: Scheme = "fine", options: ReadOptions | None = None
) -> Corpus:
    """Each path is a file, a folder or a GUM checkout. A checkout to train on is also the default dev."""
    if train == dev == "-":
        raise UsageError("stdin can be read only once; give the other trees as files")
    dev = dev or (train if is_checkout(Path(train)) else None)
    learned = read_trees(train, "train", options)
    scored = read_trees(dev, "dev", options) if dev else []
    _refuse_overlap(learned, scored)
    documents = _relabelled([item.document for item in (*learned, *scored)], relations)
    corpus = Corpus(
        _whole_trees(documents[: len(learned)]),
        documents[len(learned) :],
        _name(train, "train"),
        _name(dev, "dev") if dev else "",
    )
    if not corpus.train:
        raise RstError("none of its trees has two EDUs or more, so there is nothing to learn", source=train)
    if dev and not _whole_trees(corpus.dev, quiet=True):
        raise RstError("none of its trees has two EDUs or more, so there is nothing to score", source=dev)
    return corpus


def read_trees(path: str, split: str, options: ReadOptions | None = None) -> list[Item]:
    """The documents at `path`, or of that split if it is a GUM checkout. One bad file stops everything."""
    options = options or ReadOptions()
    found = list(read_split(Path(path), split) if is_checkout(Path(path)) else _read_all(path, options))
    items = [item for item in found if isinstance(item, Item)]
    faults = [item for item in found if isinstance(item, RstError)]
    faults += [RstError("it has no tree", source=place) for place, document in items if not document.tree]
    if len(faults) == 1:
        raise faults[0]
    if faults:
        listed = "; ".join(f"({number}) {fault}" for number, fault in enumerate(faults[:_NAMED_FAULTS], 1))
        raise RstError(f"{len(faults)} documents are bad; mend or remove them: {listed}", source=path)
    readable = [item for item in items if not _MASKED.fullmatch(item.document.text)]
    if masked := len(items) - len(readable):
        warn(
            f"{_name(path, split)}: left out {masked} document(s) whose text is masked, as GUM's from Reddit is"
        )
    return _without_repeats(readable, path)


def _read_all(path: str, options: ReadOptions) -> Iterator[Item | RstError]:
    for source in find_sources([path], options, trees_only=True):
        yield from [source] if isinstance(source, RstError) else read_source(source, options)


def _name(path: str, split: str) -> str:
    return (
        f"GUM {split}" if is_checkout(Path(path)) else "stdin" if path == "-" else Path(path).resolve().name
    )


def _bare_text(item: Item) -> str:
    return "".join(item.document.text.split())


def _without_repeats(items: list[Item], path: str) -> list[Item]:
    """A folder often holds each tree in several formats. Two different trees of one text are both kept."""
    distinct: dict[object, Item] = {}
    for item in items:
        shape = tuple((node.start, node.cut, label_of(node)) for node in tree_of(item.document).nodes)
        distinct.setdefault((_bare_text(item), shape), item)
    if repeats := len(items) - len(distinct):
        warn(f"{path}: left out {repeats} document(s) that repeat another's text and tree")
    return list(distinct.values())


def _refuse_overlap(train: list[Item], dev: list[Item]) -> None:
    places = {_bare_text(item): item.place for item in train}
    for item in dev:
        if place := places.get(_bare_text(item)):
            raise RstError(
                f"its text is also trained on ({place}), so dev scores would flatter; remove it from one side",
                source=item.place,
            )


def _relabelled(documents: list[Document], scheme: Scheme) -> list[Document]:
    """All together, because the class of a name can depend on the inventory that it is in."""
    names = {
        node.relation for document in documents for node in tree_of(document).nodes if not node.artificial
    }
    classes = relation_classes(names, scheme)
    return [
        replace(document, tree=rename_relations(tree_of(document), classes), secondary_edges=(), signals=())
        for document in documents
    ]


def _whole_trees(documents: Sequence[Document], *, quiet: bool = False) -> list[Document]:
    """Nobody chose the nodes that join a document's several roots, so each root is learned apart."""
    whole, rooted = [], 0
    for document in documents:
        nodes = tree_of(document).nodes
        if nodes and not any(node.artificial for node in nodes):
            whole.append(document)
        elif nodes:
            rooted += 1
            whole += [_excerpt(document, span) for span in _real_subtrees(tree_of(document))]
    if rooted and not quiet:
        warn(f"{rooted} training document(s) have several roots; each root's tree is learned apart")
    return whole


def _real_subtrees(tree: Tree) -> Iterator[Span]:
    """The widest spans with no artificial node inside."""
    tainted: set[Span] = set()
    for node in tree.bottom_up():
        if node.artificial or node.left in tainted or node.right in tainted:
            tainted.add(node.span)
    for node in tree.nodes:
        if node.span in tainted:
            yield from (
                half for half in (node.left, node.right) if half not in tainted and half[1] - half[0] > 1
            )


def _excerpt(document: Document, span: Span) -> Document:
    first, limit = span
    start, end = document.edus[first].start, document.edus[limit - 1].end
    return Document(
        document.text[start:end],
        f"{document.id}:{first + 1}-{limit}",
        tuple(
            replace(edu, start=edu.start - start, end=edu.end - start) for edu in document.edus[first:limit]
        ),
        Tree(
            replace(node, start=node.start - first, cut=node.cut - first, end=node.end - first)
            for node in tree_of(document).nodes
            if first <= node.start and node.end <= limit
        ),
        tuple(
            replace(token, start=token.start - start, end=token.end - start)
            for token in document.tokens
            if start <= token.start < end
        ),
    )
