from dataclasses import astuple, replace

import pytest

import rstcli
from rstcli.core.document import SecondaryEdge, Signal


def read(brackets, *signals, edges=()):
    [document] = rstcli.loads(brackets)
    markers = tuple(Signal(source, "dm", "dm", tuple(tokens)) for source, *tokens in signals)
    return replace(
        document, id="a", signals=markers, secondary_edges=tuple(SecondaryEdge(*each) for each in edges)
    )


TOKENISED = """(NS:causal-result (EDU It rained .)
    (NS:contingency-condition (EDU As a result , we stay) (EDU if we can .)))"""
PLAIN = "(NS:causal-cause (EDU It rained. As a result, we stay) (EDU if we can.))"
GOLD = read(TOKENISED, ((1, 3), 4, 5, 6), ((2, 3), 10))


def test_markers_match_by_their_characters_whatever_the_tokens_and_edus():
    pred = read(PLAIN, ((1, 2), 4, 5), ((1, 2), 8), ((1, 2), 6))  # "a result,", "if" and "we", all causal
    scores = rstcli.evaluate([pred], [GOLD]).markers
    assert astuple(scores) == (75, 50)


def test_secondary_edges_are_scored_by_four_criteria():
    gold = read(TOKENISED, edges=[((0, 1), (1, 2), "causal-cause"), ((2, 3), (0, 1), "joint-list")])
    pred = read(TOKENISED, edges=[((1, 2), (0, 1), "causal-result"), ((2, 3), (1, 2), "joint-list")])
    assert astuple(rstcli.evaluate([pred], [gold]).secondary_edges) == (50, 0, 50, 0)


def test_what_only_gold_has_is_not_scored_and_is_named_once():
    gold = replace(GOLD, secondary_edges=(SecondaryEdge((0, 1), (1, 2), "causal-cause"),))
    with pytest.warns(rstcli.RstWarning, match="not scored.*markers.*secondary edges") as heard:
        scores = rstcli.evaluate(
            [replace(read(PLAIN), id=id) for id in "ab"], [replace(gold, id=id) for id in "ab"]
        )
    assert (len(heard), scores.markers.words, scores.secondary_edges.full) == (1, None, None)


def test_the_table_has_their_rows_only_where_they_are_scored(rst, tmp_path):
    rstcli.write(GOLD, tmp_path / "gold.json")
    rstcli.write(read(PLAIN), tmp_path / "pred.json")
    assert "Markers" in rst("eval", tmp_path / "gold.json", tmp_path / "gold.json").stdout
    result = rst("eval", tmp_path / "pred.json", tmp_path / "gold.json")
    assert "Markers" not in result.stdout and "--signals predicts them" in result.stderr
