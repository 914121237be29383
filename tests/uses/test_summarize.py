from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st
from sketches import analyses, chain, sketch

from rstcli import Document, Edu
from rstcli.uses.summarize import choose_edus, summary_text

STORY = sketch(
    "(SN:concession [Although it rained,] (NS:purpose"
    " (NN:same-unit (NS:attribute [the crew,] [who were tired,]) [sailed on]) [to reach port.]))"
)


def summary(document, words):
    return summary_text(document, choose_edus(document, words))


def test_the_nucleus_comes_first_and_a_same_unit_comes_whole():
    assert summary(STORY, 3) == ""
    assert summary(STORY, 4) == summary(STORY, 6) == "the crew, sailed on"
    assert summary(STORY, 13) == STORY.text


def test_a_short_satellite_does_not_stand_in_for_its_long_nucleus():
    document = sketch("(NN:list (NS:cause [one two three four] [so]) [five six])")
    assert summary(document, 3) == "five six"


def test_edus_that_touch_in_the_text_still_touch():
    edus = Edu(0, 5, "Wait—"), Edu(5, 12, "no,\ngo.")
    document = replace(Document("Wait—no,\ngo."), edus=edus, tree=sketch("(NN:list [a] [b])").tree)
    assert summary(document, 9) == "Wait—no, go."


def test_one_edu_and_deep_chains():
    assert summary(sketch("[Hello there.]"), 2) == "Hello there."
    assert summary(chain(5000), 4) == summary(chain(5000, "NS"), 4) == "item 0 item 1"
    assert summary(chain(5000, "SN"), 2) == "item 4999"


@given(analyses(), st.integers(1, 30))
def test_every_summary_keeps_the_promises(document, words):
    chosen = choose_edus(document, words)
    assert chosen == sorted(set(chosen))
    assert len(summary_text(document, chosen).split()) <= words
    assert words < 30 or len(chosen) == len(document.edus)
    for node in document.tree.nodes:
        left, right = (any(start <= edu < end for edu in chosen) for start, end in (node.left, node.right))
        if node.relation == "same-unit":
            assert left == right
        elif node.nuclearity != "NN":
            nucleus, satellite = (left, right) if node.nuclearity == "NS" else (right, left)
            assert nucleus or not satellite
