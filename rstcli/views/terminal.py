"""The tree on its side, with the text in one column that reads from top to bottom.

       ╭────── 1 Although it rained,
       ↓ adversative-concession 93%
    ━━━┷━━━━━━ 2 we went out.

A nucleus's line runs straight on and a satellite's branches off, so each span ends at the EDU that heads it.
Each gap between two EDUs belongs to exactly one node, whose label goes there.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len

from rstcli.core.document import Document, tree_of
from rstcli.core.nary import UNATTACHED
from rstcli.core.tree import Node, Span, Tree
from rstcli.views.markers import Run, link_of, runs_of
from rstcli.views.printable import one_line
from rstcli.views.wording import edge_name, edu_count, is_doubtful, percent, span_name
from rstcli.views.wrapping import wrap, wrap_runs

MIN_WIDTH, MIN_TEXT, MAX_TEXT = 30, 40, 100  # columns
SCREENFUL = 12  # EDUs; a wider node's ends are out of sight, so its label names them

PLAIN, BOLD, DIM, UNDERLINED = "", "1", "2", "4"  # SGR codes
GREEN, YELLOW, MAGENTA, CYAN = "32", "33", "35", "36"
_COLOURS = {"arc": CYAN, "fan": MAGENTA, "edge": GREEN}

# By the weights of the arms that go up, down, left and right: 0 none, 1 light, 2 heavy.
_JUNCTIONS = {
    "0101": "╭", "1001": "╰", "2002": "┗", "2202": "┣",
    "0112": "┮", "1012": "┶", "0212": "┲", "0122": "┯", "1022": "┷", "0222": "┳",
}  # fmt: skip


class Piece(NamedTuple):
    """A stretch of a line in one colour."""

    text: str
    style: str = PLAIN


Line = list[Piece]


@dataclass(frozen=True, slots=True)
class Rail:
    """A node's vertical line, which joins the rows of the two EDUs that head its children."""

    node: Node
    level: int | None  # None: there is no room or no relation to draw
    top: int
    bottom: int

    @property
    def dependent(self) -> int:
        """The row whose line branches off here."""
        return self.top if self.node.nuclearity == "SN" else self.bottom

    @property
    def weight(self) -> int:
        return 2 if self.node.nuclearity == "NN" else 1

    @property
    def style(self) -> str:
        return _COLOURS[link_of(self.node).kind]


def draw_terminal(document: Document, width: int, colour: bool) -> str:
    """The document in lines of at most `width` columns, and a blank line to part it from the next."""
    width = max(width, MIN_WIDTH)
    unparsed = document.tree is None and document.edus
    body = _edus_alone(document, width) if unparsed else _Drawing(document, width).lines()
    return "".join(_paint(line, colour) + "\n" for line in [*_heading(document, width), [], *body, []])


def _heading(document: Document, width: int) -> Iterator[Line]:
    facts = edu_count(len(document.edus)) + ("" if document.tree else ", no tree")
    line = [Piece(facts, DIM)]
    if document.tree and document.tree.nodes:
        key = [Piece("   ━━"), Piece(" nucleus  ", DIM), Piece("──", CYAN), Piece(" satellite", DIM)]
        line += key if _width(line + key) <= width else []
    if document.id:
        names = [Piece(name, BOLD) for name in _wrap(document.id, width)]
        if _width([names[-1], Piece("  "), *line]) <= width:
            line = [names.pop(), Piece("  "), *line]
        yield from ([name] for name in names)
    yield line


def _edus_alone(document: Document, width: int) -> Iterator[Line]:
    column = _TextColumn(document, width)
    for i in range(len(document.edus)):
        yield from column.lines(i, [], [])


class _TextColumn:
    """The numbered EDUs. A secondary edge is written under the last EDU of its source."""

    def __init__(self, document: Document, width: int) -> None:
        self.texts, self.width = runs_of(document), width
        self.digits = len(str(len(document.edus)))
        self.edges: dict[int, list[str]] = defaultdict(list)
        for edge in document.secondary_edges:
            self.edges[edge.source[1] - 1].append(f"↳ {edge.relation} {edge_name(edge)}")

    def lines(self, i: int, first: Line, later: Line) -> Iterator[Line]:
        """One EDU, to the right of `first` on its first line and of `later` on the others."""
        room = min(self.width - _width(first) - self.digits - 2, MAX_TEXT)
        lines = [list(map(_piece, runs)) for runs in wrap_runs(self.texts[i], room, cell_len)]
        lines += [[Piece(line, GREEN)] for edge in self.edges[i] for line in _wrap(edge, room)]
        yield [*first, Piece(f" {i + 1:>{self.digits}} ", DIM), *lines[0]]
        yield from ([*later, Piece(" " * (self.digits + 2)), *line] for line in lines[1:])


def _piece(run: Run) -> Piece:
    return Piece(run.text, f"{UNDERLINED};{_COLOURS[run.marks.kind]}" if run.marks else PLAIN)


class _Drawing:
    """Sweeps down the rows, keeping for each column of the margin the rail that passes through it."""

    def __init__(self, document: Document, width: int) -> None:
        self.document, self.width, self.text = document, width, _TextColumn(document, width)
        room = width * 3 // 8
        rails = _rails(tree_of(document), levels=room - 2)
        levels = 1 + max((rail.level or 0 for rail in rails), default=0)
        self.step = min(3, (room - 2) // levels)
        self.at_cut = {rail.node.cut: rail for rail in rails}
        self.satellites = {rail.dependent for rail in rails if rail.node.nuclearity != "NN"}
        self.at_row: dict[int, list[Rail]] = defaultdict(list)
        for rail in rails:
            if rail.level is not None:
                self.at_row[rail.top].append(rail)
                self.at_row[rail.bottom].append(rail)
        # Labels keep clear of the text if that leaves it room; otherwise they run on between its lines.
        self.margin = 2 + levels * self.step
        clear = max((self._column(rail) + 3 + _width(_label(rail)) for rail in rails), default=0)
        if width - clear - len(str(len(document.edus))) - 2 >= MIN_TEXT:
            self.margin = max(self.margin, clear)
        self.passing = [Piece(" ")] * self.margin

    def _column(self, rail: Rail) -> int:
        return 0 if rail.level is None else 1 + rail.level * self.step

    def lines(self) -> Iterator[Line]:
        for i in range(len(self.document.edus)):
            if i:
                yield from self._label_lines(self.at_cut[i])
            branch = self._branch(i)
            for rail in sorted(self.at_row[i], key=lambda rail: rail.top):
                line = Piece(" │┃"[rail.weight], rail.style)
                self.passing[self._column(rail)] = line if rail.top == i else Piece(" ")
            yield from self.text.lines(i, branch, self.passing)

    def _branch(self, i: int) -> Line:
        """The margin of an EDU's first line: rails that pass by, then the line that leads to the EDU."""
        meeting: dict[int, list[Rail]] = defaultdict(list)
        for rail in self.at_row[i]:  # in preorder, and so from left to right
            meeting[self._column(rail)].append(rail)
        line: Line = []
        weight = 1 if i in self.satellites else 2
        for column, rails in meeting.items():
            up = max(rail.weight * (rail.bottom == i) for rail in rails)
            down = max(rail.weight * (rail.top == i) for rail in rails)
            if not line and rails[0].dependent == i:
                line, weight, onward = self.passing[:column], 0, rails[0].weight
            else:
                line, onward = line + _across(weight, column - len(line)), 2
            style = rails[0].style if not weight or rails[0].weight == 2 else PLAIN
            line.append(Piece(_JUNCTIONS[f"{up}{down}{weight}{onward}"], style))
            weight = onward
        return line + _across(weight, self.margin - len(line))

    def _label_lines(self, rail: Rail) -> Iterator[Line]:
        left = self.passing[: self._column(rail)]
        label, room = _label(rail), self.width - len(left) - 2
        mark = "┆" if rail.level is None else {"SN": "↓", "NS": "↑", "NN": "┃"}[rail.node.nuclearity]
        if _width(label) <= room:
            yield [*left, Piece(f"{mark} ", rail.style), *label]
        else:
            for line in _wrap("".join(piece.text for piece in label), room):
                yield [*left, Piece(f"{mark} {line}", rail.style)]


def _rails(tree: Tree, levels: int) -> list[Rail]:
    """One for each node, in preorder. Only subtrees that fit into `levels` are drawn."""
    nodes = tree.by_span()
    heads = {(i, i + 1): i for i in range(tree.size)}
    heights: dict[Span, int] = defaultdict(int)

    def rise(parent: Node, child: Span) -> int:
        """Nuclei of one flat multinuclear node share a rail."""
        node = nodes.get(child)
        flat = node and node.added and child == parent.right and node.nuclearity == parent.nuclearity == "NN"
        return 0 if flat else 1

    for node in tree.bottom_up():
        heads[node.span] = heads[node.right if node.nuclearity == "SN" else node.left]
        height = max(heights[child] + rise(node, child) for child in (node.left, node.right))
        heights[node.span] = levels + 1 if node.artificial else height

    rails = []
    depths: dict[Span, int] = defaultdict(int)
    for node in tree.nodes:
        level = depths[node.span] if heights[node.span] <= levels else None
        if level is not None:
            depths |= {child: level + rise(node, child) for child in (node.left, node.right)}
        rails.append(Rail(node, level, heads[node.left], heads[node.right]))
    return rails


def _label(rail: Rail) -> Line:
    node = rail.node
    if node.artificial:
        return [Piece(UNATTACHED, DIM)]
    label = [Piece(one_line(node.relation), rail.style)]
    if node.confidence is not None:
        label.append(Piece(f" {percent(node.confidence)}", YELLOW if is_doubtful(node.confidence) else DIM))
    if rail.level is None or (node.end - node.start > SCREENFUL and not node.added):
        sign = {"SN": "→", "NS": "←", "NN": "+"}[node.nuclearity]
        label.append(Piece(f"  {span_name(node.left)} {sign} {span_name(node.right)}", DIM))
    return label


def _across(weight: int, length: int) -> Line:
    return [Piece("━") if weight == 2 else Piece("─", CYAN)] * length


def _wrap(text: str, width: int) -> list[str]:
    return wrap(one_line(text), width, cell_len)


def _width(line: Line) -> int:
    return cell_len("".join(piece.text for piece in line))


def _paint(line: Line, colour: bool) -> str:
    runs = [(style, "".join(p.text for p in pieces)) for style, pieces in groupby(line, lambda p: p.style)]
    return "".join(
        f"\x1b[{style}m{text}\x1b[0m" if colour and style else text for style, text in runs
    ).rstrip()
