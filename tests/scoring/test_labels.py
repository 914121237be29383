import pytest
from sketches import sketch

from rstcli import RstError, RstWarning
from rstcli.scoring.scores import evaluate

pytestmark = pytest.mark.filterwarnings("error")


def score(pred, gold, **options):
    pred, gold = (sketch("(NS:{} [a] (NS:{} [b] [c]))".format(*names.split())) for names in (pred, gold))
    return evaluate([pred], [gold], **options)


@pytest.mark.parametrize(
    ("pred", "gold", "full", "full_fine"),
    [
        ("causal-cause purpose-goal", "causal-result purpose-goal", 100, 50),
        ("causal purpose", "causal-result purpose-goal", 100, None),
        ("Cause Enablement", "consequence-n-e purpose", 100, None),
        ("purpose purpose", "enablement purpose", 100, 50),
        ("evaluation-N sameunit", "Evaluation-n Same-Unit", 100, 100),
        ("comment comment", "comment-topic interpretation", 50, 0),
        ("my-own my-other", "My-Own my-third", 50, 50),
    ],
)
def test_names_are_compared_by_class_and_without_case(pred, gold, full, full_fine):
    parseval = score(pred, gold).parseval
    assert (parseval.full, parseval.full_fine) == (full, full_fine)


@pytest.mark.parametrize("other", ["Temporal Elaboration", "sequence elaboration-object-attribute-e"])
def test_gum_and_rstdt_meet_in_rstdt_classes(other):
    with pytest.warns(RstWarning, match="compared by RST-DT's classes"):
        scores = score(other, "joint-sequence purpose-attribute")
    assert (scores.parseval.full, scores.parseval.full_fine) == (100, None)
    assert "relations:rstdt" in scores.signature


def test_gum_classes_cannot_become_rstdt_classes():
    with pytest.raises(RstError, match='relations="coarse"'):
        score("joint causal", "joint-sequence causal-cause", relations="rstdt")


def test_classes_against_fine_names_as_written_get_a_warning():
    with pytest.warns(RstWarning, match="few names can match"):
        assert score("joint causal", "joint-list causal-cause", relations="fine").parseval.relation == 0
