from documents import shape, trees
from hypothesis import given

from rstcli.core.dependencies import to_dependencies
from rstcli.core.nary import SPAN, Child, binarise, branches, fully_binary, join_roots, roots
from rstcli.core.tree import Node, Tree


def row(*relations):
    """A child for each EDU; a capital marks a nucleus."""
    return [Child((i, i + 1), name == SPAN or name.istitle(), name) for i, name in enumerate(relations)]


def test_nuclei_branch_to_the_right():
    assert shape(Tree(binarise(row("List", "List", "List")))) == "(NN:List 1 (+NN:List 2 3))"


def test_satellites_attach_nearest_first_and_left_before_right():
    tree = Tree(binarise(row("a", "b", SPAN, "c", "d")))
    assert shape(tree) == "(NS:d (+NS:c (+SN:a 1 (+SN:b 2 3)) 4) 5)"


def test_a_satellite_beside_several_nuclei_attaches_to_them_all():
    assert shape(Tree(binarise(row("a", "List", "List")))) == "(SN:a 1 (NN:List 2 3))"


def test_a_nested_node_is_not_flattened():
    tree = Tree([Node(0, 1, 3, "NN", "list"), Node(1, 2, 3, "NN", "list")])
    assert [len(branch.children) for branch in branches(tree)] == [2, 2]


def test_an_added_node_that_binarising_would_not_make_stays_a_node():
    tree = Tree([Node(0, 1, 3, "SN", "a"), Node(1, 2, 3, "NS", "b", added=True)])
    assert [branch.span for branch in branches(tree)] == [(0, 3), (1, 3)]


def test_roots_are_found_below_the_artificial_nodes():
    spans = [(0, 1), (1, 3), (3, 4)]
    assert roots(Tree([*join_roots(spans), Node(1, 2, 3, "NS", "cause")])) == spans
    assert roots(Tree()) == [(0, 1)]


@given(trees())
def test_binarising_the_branches_gives_the_tree_back(tree):
    nodes = [node for branch in branches(tree) for node in binarise(branch.children, top=branch.artificial)]
    assert Tree(nodes) == tree


def test_right_heavy_attaches_the_right_satellites_first():
    tree = Tree(binarise(row("a", "b", SPAN, "c", "d")))
    assert shape(fully_binary(tree, "right-heavy")) == "(SN:a 1 (SN:b 2 (NS:d (NS:c 3 4) 5)))"
    assert shape(fully_binary(tree, "left-first")) == shape(tree).replace("+", "")


@given(trees())
def test_the_way_of_binarising_changes_no_head(tree):
    left, right = (to_dependencies(fully_binary(tree, way)) for way in ("left-first", "right-heavy"))
    assert [arc[:3] for arc in left] == [arc[:3] for arc in right]
