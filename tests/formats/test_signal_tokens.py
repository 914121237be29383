from dataclasses import replace

import pytest
from documents import bracketed, read, round_trip, write

from rstcli.core.document import Signal
from rstcli.core.errors import RstError


def marker(document):
    return [document.text.split()[token - 1] for token in document.signals[0].tokens]


@pytest.fixture
def sample(cases):
    return (cases / "nbsp_signal.rs4").read_text("utf-8")


@pytest.mark.parametrize("format", ["json", "rs4", "rsd", "dep"])
@pytest.mark.parametrize("space", ["\xa0", "\u202f", "\u3000", "\t", "\n"])
def test_only_a_plain_space_parts_a_files_tokens(sample, format, space):
    document, heard = read("rs4", sample.replace("\xa0", space))
    assert (marker(document), marker(round_trip(format, document)), heard) == (["because"], ["because"], [])


def test_rsd_counts_and_names_the_marker_so_too(sample):
    rows = write("rsd", read("rs4", sample)[0])[0]
    assert "dm-because-6-_" in rows
    assert marker(read("rsd", rows.replace("10 000", "10\xa0000").replace("-6-", "-5-"))[0]) == ["because"]


def test_two_spaces_have_an_empty_token_between_them(sample):
    document, _ = read("rs4", sample.replace("It cost", "It  cost").replace('"5"', '"2,4,6"'))
    assert marker(document) == ["10", "000", "because"]


@pytest.mark.parametrize("format", ["rs4", "rsd"])
def test_an_edu_boundary_inside_a_word_shifts_no_signal(format):
    document, _ = read(
        "json", '{"text": "We left—all because of rain", "edus": ["We left—", "all because of rain"]}'
    )
    tree, signal = bracketed("(NS:cause 1 2)").tree, Signal((1, 2), "dm", "dm", (3, 4))
    assert marker(round_trip(format, replace(document, tree=tree, signals=(signal,)))) == ["because", "of"]


def test_one_token_of_many_words_cannot_ask_for_millions(sample):
    with pytest.raises(RstError, match="too many for its text"):
        read("rs4", sample.replace("\xa0", "\xa0a" * 1000).replace('"5"', f'"{"3," * 1000}3"'))
