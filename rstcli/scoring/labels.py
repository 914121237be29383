"""The form in which the relation names of several analyses are compared."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from rstcli.core.document import Document
from rstcli.core.errors import RstError, warn
from rstcli.core.relations import Scheme, normal_name, read_table, relation_classes

_Inventory = Literal["GUM's relations", "GUM's classes", "RST-DT's relations", "RST-DT's classes"]


@dataclass(frozen=True, slots=True)
class Labels:
    scheme: Scheme  # the one in force, which is not always the one asked for
    classes: Mapping[str, str]  # of each name as written
    inventories: tuple[_Inventory | None, ...]  # of each side; None where its names do not tell

    def alike(self, side: int, other: int) -> bool:
        """Whether two sides' names can be compared as they are written."""
        return len({self.inventories[side], self.inventories[other]} - {None}) < 2


def names_in(documents: Iterable[Document]) -> set[str]:
    names: set[str] = set()
    for document in documents:
        if document.tree:
            names.update(node.relation for node in document.tree.nodes if not node.artificial)
            names.update(edge.relation for edge in document.secondary_edges)
        elif document.dependencies:
            names.update(arc.relation for arc in document.dependencies.arcs if arc.head is not None)
    return names


def choose_labels(sides: Sequence[set[str]], scheme: Scheme) -> Labels:
    """Classes that all sides can be mapped to: those of `scheme`, or RST-DT's if only these are shared."""
    inventories = _inventories(sides)
    kinds = sorted(filter(None, set(inventories)))
    if len(kinds) > 1:
        mixed = f"the trees mix {' and '.join(kinds)}"
        corpora = {kind.split()[0] for kind in kinds}
        if scheme == "fine":
            warn(f'{mixed}, so few names can match; try `relations="coarse"`')
        elif "GUM's classes" in kinds and len(corpora) > 1:
            warn(f"{mixed}, so few can match; write GUM's relations with `relations=` fine or rstdt")
        elif "GUM's classes" in kinds and scheme == "rstdt":
            raise RstError(
                "GUM's classes cannot be mapped to RST-DT's; score them with `relations=\"coarse\"`"
            )
        elif len(corpora) > 1 and scheme == "coarse":
            warn(f"{mixed}, so they are compared by RST-DT's classes")
            scheme = "rstdt"
    classes = relation_classes(set().union(*sides), scheme)
    return Labels(scheme, {name: normal_name(value) for name, value in classes.items()}, inventories)


def _inventories(sides: Sequence[set[str]]) -> tuple[_Inventory | None, ...]:
    beside_gum = any(_inventory(names, beside_gum=False) == "GUM's relations" for names in sides)
    return tuple(_inventory(names, beside_gum) for names in sides)


def _inventory(names: set[str], beside_gum: bool) -> _Inventory | None:
    gum, rstdt = read_table("gum", "fine", "coarse"), read_table("rstdt", "base", "class")
    gum_classes, rstdt_classes = set(gum.values()), set(rstdt.values())
    in_rstdt = rstdt.keys() | set(map(normal_name, rstdt_classes))
    normal = set(map(normal_name, names)) - {"same-unit"}
    if not normal:
        return None
    if normal & (gum.keys() - in_rstdt):
        return "GUM's relations"
    if names <= rstdt_classes:  # only the capital tells RST-DT's Joint from GUM's
        return "RST-DT's classes"
    if normal <= gum_classes:  # a small tree may have only names like purpose, which most corpora use
        return "GUM's classes" if beside_gum or normal - in_rstdt else None
    foreign = relation_classes(normal - gum.keys() - gum_classes, "rstdt").values()
    if in_rstdt & set(map(normal_name, foreign)):
        return "RST-DT's relations"
    return "GUM's relations" if normal <= gum.keys() else None
