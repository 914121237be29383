import pytest
from sketches import sketch
from tiny import DEV, TREES, write_trees

from rstcli.core.document import join_edus
from rstcli.core.errors import RstError, UsageError
from rstcli.training.recipe import Treebank
from rstcli.training.tokenised import as_written
from rstcli.training.treebanks import check_relation_maps, load_treebanks

GERMAN = [sketch("(NS:Grund [Sie fiel ,] (NN:Liste [weil es ( oft ) regnete] [und fror .]))", "g1")]
TO_ENGLISH = {"Grund": ("context", "cause"), "Liste": ("joint",)}


@pytest.fixture
def load(tmp_path):
    held_out = [sketch("(NS:Grund [Er ging ,] [weil es schneite .])", "g2")]
    for name, trees in {"en": TREES, "en-dev": DEV, "de": GERMAN, "de-dev": held_out}.items():
        write_trees(tmp_path / f"{name}.json", trees)

    def load(**changes):
        german = {"train": "de.json", "dev": "de-dev.json", "tokenised": True, "relations": TO_ENGLISH}
        treebanks = {"en": Treebank("en.json", "en-dev.json"), "de": Treebank(**german | changes)}
        return load_treebanks(tmp_path, treebanks)

    return load


@pytest.mark.parametrize(
    ("tokens", "written"),
    [
        (["Er kam ( spät ) ,", "weil es regnete ."], "Er kam (spät), weil es regnete."),
        (["Он сказал : « да »", ", и ушёл ."], "Он сказал: «да», и ушёл."),
        (["او آمد ،", "چرا ؟"], "او آمد، چرا؟"),
        (["他 写 的", "“ 书 ” 。", "-LSB- 3 -RSB-", "（ Lord Byron ）"], "他写的“书”。[3]（Lord Byron）"),
        (["It rose by .5 %", "-LRB- a lot -RRB- ."], "It rose by .5% (a lot)."),
    ],
)
def test_tokens_are_joined_as_people_write_them(tokens, written):
    document = as_written(join_edus(tokens))
    assert document.text == written
    assert [written[edu.start : edu.end] for edu in document.edus] == [edu.text for edu in document.edus]
    assert len(document.edus) == len(tokens)


def test_joining_keeps_paragraphs():
    assert as_written(join_edus(["一 。", "二 。"], [1, 2])).text == "一。\n\n二。"


def test_a_mapped_treebank_adds_no_labels_and_an_unmapped_one_does(load):
    assert set(load(relations={}).labels) - set(load().labels) == {"NS:Grund", "NN:Liste"}


def test_only_a_tokenised_treebank_is_joined(load):
    assert load().train[-1].text == "Sie fiel, weil es (oft) regnete und fror."
    assert load(tokenised=False).train[-1].text == GERMAN[0].text


def test_dev_is_scored_by_the_first_name_that_has_the_nodes_nuclearity(load):
    dev = load().dev
    assert (len(dev), dev[-1].tree.nodes[0].relation) == (3, "cause")


def test_one_treebanks_dev_may_not_be_in_anothers_training_trees(load):
    with pytest.raises(RstError, match="also trained on"):
        load(dev="en.json")


def test_a_missing_treebank_says_how_to_do_without_it(load):
    with pytest.raises(UsageError, match=r"fr\.json is missing.*--set treebanks\.de="):
        load(train="fr.json")


@pytest.mark.parametrize(
    ("relations", "name"), [({"Grund": ("cause",)}, "Liste"), (TO_ENGLISH | {"Grund": ("cuase",)}, "cuase")]
)
def test_a_name_that_leads_to_no_relation_of_the_model_is_refused(load, relations, name):
    corpus = load(relations=relations)
    with pytest.raises(UsageError, match=f"no relation {name},"):
        check_relation_maps(corpus, corpus.labels)
