import time
import timeit
from functools import partial

import pytest
from documents import over
from drawn import chain, document, ferry, ferry_gold, numbered, random_document

from rstcli.core.errors import RstError
from rstcli.core.nary import join_roots
from rstcli.core.tree import Node, Tree
from rstcli.scoring.pairing import make_pair
from rstcli.scoring.parseval import matches, node_constituents
from rstcli.views.comparison import compare, legend
from rstcli.views.diagram import diagram_of


def marks(diagram):
    return {unit.name: unit.differences for unit in diagram.units.values() if unit.differences}


def test_each_satellite_has_its_own_relation_and_confidence():
    nodes = [
        Node(0, 3, 4, "NS", "concession", confidence=0.3),
        Node(0, 2, 3, "NS", "purpose", added=True, confidence=0.2),
        Node(0, 1, 2, "SN", "circumstance", added=True, confidence=0.1),
    ]
    diagram = diagram_of(numbered(4, nodes))
    assert [(unit.relation, unit.confidence) for unit in diagram.children(diagram.root)] == [
        ("circumstance", "10%"),
        ("", ""),
        ("purpose", "20%"),
        ("concession", "30%"),
    ]
    assert diagram.root.head == 1


def test_the_nuclei_of_one_node_are_siblings_and_each_keeps_its_relation():
    assert len(diagram_of(chain(9, "flat")).root.children) == 9
    mixed = diagram_of(
        numbered(3, [Node(0, 1, 3, "NN", "list"), Node(1, 2, 3, "NN", "contrast", added=True)])
    )
    assert [unit.relation for unit in mixed.children(mixed.root)] == ["list", "list", "contrast"]


def test_differences_are_marked_across_tokenisation_and_case():
    pred, gold = diagrams = compare(ferry(), ferry_gold())
    assert marks(pred) == {"1–5": ("nuclearity",), "4–5": ("relation",), "5": ("span",)}
    assert marks(gold) == {"1–6": ("nuclearity",), "4–6": ("relation",)} | dict.fromkeys(
        ["5–6", "5", "6"], ("span",)
    )
    assert [entry.caption for entry in legend(diagrams)] == [
        "EDU: 1 predicted, 2 gold",
        "span: 0 predicted, 1 gold",
        "nuclearity: 1",
        "relation: 1",
    ]


def test_boundaries_that_one_side_lacks_keep_the_order_of_the_text():
    pred = document(["a", "b c", "d"], chain(3, "left").tree.nodes)
    gold = document(["a b", "c d"], chain(2, "left").tree.nodes)
    extents = [[u.extent for u in d.units.values() if not u.children] for d in compare(pred, gold)]
    assert extents == [[(0, 1), (1, 3), (3, 4)], [(0, 2), (2, 4)]]


def test_nodes_that_only_join_roots_are_not_compared():
    pred, gold = compare(chain(2, "left"), numbered(2, join_roots([(0, 1), (1, 2)])))
    assert (marks(pred), marks(gold)) == ({"1–2": ("span",)}, {})


@pytest.mark.parametrize("seed", range(10))
def test_marks_are_what_parseval_counts(seed):
    pred, gold = random_document(12, seed), random_document(12, seed + 100)
    names = {name: name for name in ("list", "contrast", "cause", "purpose")}
    expected = {}
    for match in matches(make_pair("doc", pred, gold), node_constituents, names):
        if match.pred:
            wrong = [
                k
                for k, ok in zip(("span", "nuclearity", "relation"), match.verdict(), strict=False)
                if not ok
            ]
            expected[match.pred.span] = ("span",) if "span" in wrong else tuple(wrong)
    assert {u.span: u.differences for u in compare(pred, gold)[0].units.values() if u.children} == expected


def test_analyses_of_different_texts_are_refused():
    with pytest.raises(RstError, match="the texts differ"):
        compare(ferry(), chain(5, "left"))


def test_satellites_cost_the_same_on_either_side_of_their_nucleus():
    size, seconds = 6000, []
    before = [Node(edu, edu + 1, size, "SN", "cause", added=edu > 0) for edu in range(size - 1)]
    after = [Node(0, edu, edu + 1, "NS", "cause", added=edu < size - 1) for edu in range(1, size)]
    for nodes in (before, after):
        document = over(Tree(nodes))
        assert len(diagram_of(document).root.children) == size
        # timeit turns off the garbage collector, whose pauses depend on what earlier tests left in memory.
        seconds.append(min(timeit.repeat(partial(diagram_of, document), timer=time.process_time, number=1)))
    assert seconds[0] < 4 * seconds[1]
