import pytest
from documents import read, round_trip, texts

import rstcli
from rstcli.core.errors import RstError


@pytest.fixture
def path(cases):
    return cases.parent / "formats" / "pump.edu.txt.dep"


def test_edus_sentences_and_crossing_arcs_are_read(path):
    [document] = rstcli.read(path)
    assert texts(document) == [
        "We mend pumps ,",
        "because wells run dry .",
        "We test them",
        "as they did in May .",
    ]
    assert ([edu.sentence for edu in document.edus], document.tree) == ([1, 1, 2, 2], None)
    assert [arc[:2] for arc in document.dependencies.arcs] == [
        (None, "ROOT"),
        (2, "exp-reason"),
        (0, "evaluation"),
        (1, "elab-addition"),
    ]
    assert next(rstcli.loads(path.read_text())).dependencies == document.dependencies


def test_an_edu_that_was_never_attached_is_a_root(path):
    document, _ = read("scidtb", path.read_text().replace('"parent": 3', '"parent": -1'))
    assert [arc.head for arc in document.dependencies.arcs] == [None, None, 0, 1]


@pytest.mark.parametrize("format", ["json", "rsd", "dep"])
def test_the_arcs_survive(path, format):
    [document] = rstcli.read(path)
    assert round_trip(format, document).dependencies.arcs == document.dependencies.arcs


@pytest.mark.parametrize("command", [["convert", "--to", "rs3"], ["view"], ["summarize", "--words", "5"]])
def test_what_needs_a_tree_says_why_there_is_none(rst, path, command):
    result = rst(*command, path)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "the arc 4->2 crosses the arc 3->1" in result.stderr


def test_a_parse_replaces_the_dependencies(parser, path):
    [document] = rstcli.read(path)
    parsed = parser.parse(document)
    assert (texts(parsed), parsed.tree.size, parsed.dependencies) == (texts(document), 4, None)
    assert parser.segment(document, resegment=True).dependencies is None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"parent": 3', '"parent": 9', "EDU 2 has the parent 9, which is missing"),
        ('"parent": 3', '"parent": 4', "cycle"),
        ('"id": 4', '"id": 3', "3 follows 3"),
        ("We test them ", " <S>", "EDU 3 has no text"),
        ('"evaluation"', "7", r"root\[3\].relation is wrong"),
    ],
)
def test_a_fault_is_named(path, old, new, message):
    with pytest.raises(RstError, match=message):
        read("scidtb", path.read_text().replace(old, new))
