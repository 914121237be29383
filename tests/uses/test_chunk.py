from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sketches import analyses, chain, sketch, trees

from rstcli import Document, Edu
from rstcli.core.tree import flatten_chains
from rstcli.uses.chunk import chunk


def texts(document, words):
    return [document.text[piece.start : piece.end] for piece in chunk(document, words=words)]


def test_the_cut_falls_at_the_top_of_the_tree_and_not_where_the_budget_ends():
    document = sketch("(NN:joint (NS:cause [a] [b]) (NS:cause [c] (NS:cause [d] [e])))")
    assert texts(document, 4) == ["a b ", "c d e"]
    assert texts(document, 5) == ["a b c d e"]


def test_a_heading_stays_with_the_start_of_its_section():
    section = "(SN:heading [H] (NS:elaboration (NS:cause [c] [d]) (NS:cause [e] [f])))"
    assert texts(sketch(f"(NN:joint (NS:cause [a] [b]) {section})"), 3) == ["a b ", "H c d ", "e f"]


def test_an_edu_over_the_budget_is_a_chunk_alone():
    assert texts(sketch("(NS:x [a] (NS:x [b c d] [e]))"), 2) == ["a ", "b c d ", "e"]
    assert texts(sketch("[b c d]"), 2) == ["b c d"]


def test_a_mark_between_edus_goes_with_the_next():
    edus = Edu(2, 3, "a"), Edu(6, 7, "b")
    assert texts(Document("- a\n- b\n", edus=edus, tree=sketch("(NN:x [a] [b])").tree), 2) == [
        "- a\n",
        "- b\n",
    ]


@pytest.mark.parametrize("nuclearity", ["NN", "NS", "SN"])
def test_a_deep_chain_gives_full_chunks(nuclearity):
    assert [piece.words for piece in chunk(chain(5000, nuclearity), words=200)] == [200] * 50


@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "b c", "d\ne f"]), st.sampled_from(["", " ", "\r\n\u00a0"])),
        min_size=1,
    ),
    st.data(),
)
def test_chunks_join_up_to_the_text_and_keep_the_budget(pieces, data):
    text, edus = " ", []
    for words, gap in pieces:
        edus.append(Edu(len(text), len(text + words), words))
        text += words + gap
    document = Document(text, edus=tuple(edus), tree=data.draw(trees(len(edus))))
    budget = data.draw(st.integers(1, 8))
    assert "".join(texts(document, budget)) == text
    for piece in chunk(document, words=budget):
        assert piece.words == len(text[piece.start : piece.end].split())
        assert piece.words <= budget or piece.edus[1] - piece.edus[0] == 1


@given(analyses(), st.integers(1, 30))
def test_no_subtree_that_fits_is_cut_and_no_two_neighbours_would_fit_together(document, budget):
    chunks = chunk(document, words=budget)
    cuts = {piece.edus[0] for piece in chunks}
    subtrees = [node for node in flatten_chains(document.tree).nodes if not node.added]  # no tail of a list
    assert all(len(document.text_of(node.span).split()) > budget for node in subtrees if node.cut in cuts)
    assert all(a.words + b.words > budget for a, b in pairwise(chunks))
