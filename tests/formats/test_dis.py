import pytest
from documents import bracketed, read, shape, texts, write

from rstcli.core.errors import RstError
from rstcli.core.relations import relabel


def leaf(role, number, relation, text="a"):
    return f"( {role} (leaf {number}) (rel2par {relation}) (text _!{text}_!) )"


def root(*children, span="1 2"):
    return f"( Root (span {span})\n" + "\n".join(children) + "\n)\n"


FIRST, SECOND = leaf("Nucleus", 1, "span"), leaf("Satellite", 2, "cause")


def test_it_is_written_as_gum_lays_it_out():
    assert write("dis", bracketed("(SN:cause 1 (NN:list 2 3))"))[0] == (
        "( Root (span 1 3)\n"
        "  ( Satellite (leaf 1) (rel2par cause) (text _!unit 1_!) )\n"
        "  ( Nucleus (span 2 3) (rel2par span)\n"
        "    ( Nucleus (leaf 2) (rel2par list) (text _!unit 2_!) )\n"
        "    ( Nucleus (leaf 3) (rel2par list) (text _!unit 3_!) )\n"
        "  )\n"
        ")\n"
    )


def test_a_nucleus_may_have_several_satellites(cases):
    document, _ = read("dis", (cases / "03_two_satellites.dis").read_text())
    assert shape(document.tree) == "(NS:concession (+NS:purpose (+SN:circumstance 1 2) 3) 4)"


def test_the_root_keeps_its_relation(cases):
    document, _ = read("dis", (cases / "08_root_children.dis").read_text())
    assert shape(document.tree) == "(NS:purpose (NN:Sequence 1 2) 3)"


def test_the_treebanks_dialect(cases):
    document, heard = read("dis", (cases / "treebank_style.dis").read_text())
    assert ([edu.paragraph for edu in document.edus], heard) == ([1, 1, 1, 2, 2], [])
    assert document.text == (
        "The old mill (built of flint) will reopen in May.\n\na) Flour will be sold, and b) tours will run!"
    )
    expected = "(NS:Cause (NN:Same-Unit (NS:Elaboration 1 2) 3) (NN:Joint 4 5))"
    assert shape(relabel(document, "coarse").tree) == expected


def test_the_delimiter_may_be_in_the_text(cases):
    document, _ = read("dis", (cases / "delimiter_in_text.dis").read_text())
    assert texts(document) == [
        "Type _! to open the text ,",
        "! is fine at the start :-)",
        "and so is a blank ___",
    ]


@pytest.mark.parametrize("text", ["( ( a", "Stop!", "___", "&amp;"])
def test_text_is_taken_literally(text):
    assert texts(read("dis", root(leaf("Nucleus", 1, "span", text), SECOND))[0]) == [text, "a"]


def test_a_wrong_range_gives_way_to_the_leaves():
    children = leaf("Satellite", 1, "cause"), leaf("Nucleus", 2, "list"), leaf("Nucleus", 3, "list")
    document, heard = read("dis", root(*children, span="2 3"))
    assert shape(document.tree) == "(SN:cause 1 (NN:list 2 3))"
    assert heard == ["line 1: its range disagrees with the leaves, which were followed"]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (root(SECOND, SECOND), 1, "only satellites"),
        (root(FIRST, SECOND, FIRST), 1, "between nuclei"),
        (root(FIRST, "( Satellite (leaf 2) (text _!a_!) )"), 3, "no relation"),
        (root(FIRST, leaf("Satellite", 2, "cause", " ")), 3, "no text"),
        (root(FIRST.replace("a_!)", "a)"), SECOND), 2, "one text"),
        (root(FIRST, "( Stallite (leaf 2) )"), 3, "is not a node"),
        (root(FIRST, SECOND) * 2, 5, "holds one tree"),
        (root(FIRST, SECOND)[:-2], 3, "cut short"),
    ],
)
def test_a_broken_file_names_its_line_and_cause(text, line, message):
    with pytest.raises(RstError, match=message) as caught:
        read("dis", text)
    assert caught.value.line == line
