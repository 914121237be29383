import random
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rstcli import RstError, RstWarning
from rstcli.core.document import join_edus
from rstcli.core.errors import listening
from rstcli.scoring.alignment import WithheldError, align

pytestmark = pytest.mark.filterwarnings("error")

TEXT = (
    "The ferry stops|soon after dusk, at a pier near the café,|where nobody has waited for many years,"
    "|although the timetable still promises a bus|that meets every boat in summer."
)


def aligned(pred, gold=TEXT):
    return align(join_edus(pred.split("|")), join_edus(gold.split("|")))


def test_white_space_and_unicode_form_do_not_matter():
    assert aligned(unicodedata.normalize("NFD", TEXT.replace(",", " ,\n\u00a0"))) == [0, 1, 2, 3, 4, 5]


def test_boundaries_that_gold_lacks_are_negative_and_distinct():
    assert aligned("a|b|c|d e", "a b c|d|e") == [0, -1, -2, 1, 3]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ferry", "fery"),
        ("The", "the"),
        ("stops|", "stop|"),
        ("|soon", "|ssoon"),
        ("café,|", "café|"),
        ("|where", "|\u200bwhere"),
        ("summer.", "summer"),
        ("The", "# The"),
    ],
)
def test_a_slip_keeps_every_boundary(old, new):
    for pred, gold in ((TEXT.replace(old, new), TEXT), (TEXT, TEXT.replace(old, new))):
        with pytest.warns(RstWarning, match="the texts differ"):
            assert aligned(pred, gold) == [0, 1, 2, 3, 4, 5]


def test_treebank_punctuation_is_no_difference():
    with pytest.warns(RstWarning, match="form of punctuation"):
        assert aligned("`` Go '' --|-LRB- now -RRB-", "“Go”—|(now)") == [0, 1, 2]


@pytest.mark.parametrize(
    ("pred", "gold"),
    [
        ("a|b", "c|d"),
        ("It rained.|We left.", "It snowed.|We left."),
        (TEXT * 50, TEXT * 50 + "One more sentence ends the text."),
        (TEXT.replace("e", "o"), TEXT),
    ],
    ids=["other", "short", "missing sentence", "many slips"],
)
def test_different_texts_are_refused_with_a_quotation(pred, gold):
    with pytest.raises(RstError, match=r"the texts differ: the prediction has '.*' where gold has '.*'"):
        aligned(pred, gold)


@given(st.integers(0, 10**6))
@example(11013)  # a letter is lost from a run that crosses a boundary
def test_scattered_slips_keep_every_boundary(seed):
    rng = random.Random(seed)
    gold = ["".join(rng.choices("abcdefghijklmnop", k=30)) for _ in range(40)]
    pred = list(gold)
    for i in rng.sample(range(0, 40, 2), 6):
        at = rng.randrange(30)
        pred[i] = pred[i][:at] + rng.choice(["", "x", "xy"]) + pred[i][at + 1 :]
    with listening(lambda message: None):
        assert aligned("|".join(pred), "|".join(gold)) == list(range(41))


def test_masks_of_slightly_different_length_match_by_order():
    with pytest.warns(RstWarning, match="withheld"):
        assert aligned("___|__ _|_____", "___|__ ____|_____") == [0, 1, 2, 3]


def test_restored_text_aligns_with_its_mask():
    with pytest.warns(RstWarning, match="withheld"):
        assert aligned("We|left|early.", "__ ____|_____ _") == [0, -1, 1, 2]


def test_a_segmentation_of_the_mask_itself_cannot_be_scored():
    with pytest.raises(WithheldError):
        aligned("__|____|_____ _", "__ ____|_____ _")
