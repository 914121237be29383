from dataclasses import astuple

import pytest

from rstcli.core.errors import listening
from rstcli.formats.base import ReadOptions
from rstcli.formats.sources import read_documents
from rstcli.scoring.scores import evaluate


def read(folder):
    with listening(lambda message: None):
        return list(read_documents(folder, ReadOptions(), trees_only=True))


@pytest.fixture(scope="module")
def source_trees(gum):
    return read(gum / "rst" / "rstweb")


@pytest.mark.filterwarnings("ignore::rstcli.RstWarning")
@pytest.mark.parametrize("form", ["lisp_nary", "lisp_binary", "dependencies"])
def test_the_forms_of_gum_score_100_against_each_other(gum, source_trees, form):
    scores = evaluate(read(gum / "rst" / form), source_trees)
    groups = scores.parseval, scores.rst_parseval, scores.dependencies
    assert (scores.documents, scores.segmentation, scores.bias) == (
        len(list((gum / "rst" / form).iterdir())),
        100,
        0,
    )
    assert {value for group in groups for value in astuple(group)} == {100}
