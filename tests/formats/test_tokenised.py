from dataclasses import replace

import pytest
from documents import hostile_documents, read, round_trip, texts, write
from hypothesis import given

import rstcli
from rstcli.core.document import Signal, join_edus
from rstcli.formats.tokenised import tokenised


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“We didn't pay $3.50,” he said.", "“ We didn't pay $ 3.50 , ” he said ."),
        ("我们走了。", "我 们 走 了 。"),
        ("Kim 's dog , a U.S. breed , barked .", "Kim 's dog , a U.S. breed , barked ."),
    ],
)
def test_punctuation_is_set_apart_unless_it_already_is(text, expected):
    assert rstcli.dumps(join_edus([text]), "edus", tokenise=True) == expected + "\n"


def test_the_inputs_own_tokens_are_used(rst, cases):
    result = rst("convert", cases.parent / "formats" / "pipe.conllu", "--tokenise", "--to", "rs4")
    assert texts(read("rs4", result.stdout)[0])[0] == "The pipe did n't hold ,"


def test_a_signal_stays_on_its_words():
    [document] = rstcli.loads("(NS:cause (EDU Well, we left,) (EDU because it rained.))")
    document = replace(document, signals=(Signal((1, 2), "dm", "dm", (4,)),))
    back, _ = read("rs4", write("rs4", document, tokenise=True)[0])
    assert [back.text.split()[token - 1] for token in back.signals[0].tokens] == ["because"]


@given(hostile_documents())
def test_only_spaces_are_added(document):
    spaced = tokenised(document)
    assert [text.replace(" ", "") for text in texts(spaced)] == [t.replace(" ", "") for t in texts(document)]
    assert round_trip("json", spaced) == spaced
