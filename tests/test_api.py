import doctest
import pickle
from pathlib import Path

import pytest

import rstcli

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_in_the_docs_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (ROOT / page).read_text("utf-8").replace("```", "")
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    failed, tried = runner.run(doctest.DocTestParser().get_doctest(text, {}, page, page, 0))
    assert tried and not failed


def test_every_public_name_exists():
    assert all(getattr(rstcli, name).__name__ == name for name in rstcli.__all__)


def test_parse_many_is_lazy_and_keeps_what_came_before_a_bad_text(parser):
    results = parser.parse_many(iter(["We left.", " ", "We stayed."]))
    assert next(results).text == "We left."
    with pytest.raises(rstcli.RstError, match="text 2: it is empty"):
        next(results)


def test_a_batch_is_not_lost_when_reading_the_next_text_fails(parser, cases, monkeypatch):
    monkeypatch.setattr(parser._pipeline, "batch_words", 1000)
    results = parser.parse_many(rstcli.read(cases / "02_batch"))
    assert [next(results).id, next(results).id] == ["a_good", "b_one_word"]
    with pytest.raises(rstcli.RstError, match="c_blank"):
        next(results)


def test_wrong_arguments_are_named(parser):
    with pytest.raises(rstcli.RstError, match="unknown algo 'bottom-up'"):
        parser.parse("We left.", algo="bottom-up")
    with pytest.raises(TypeError, match="several texts"):
        parser.parse_many("We left.")
    with pytest.raises(TypeError, match=r"rstcli\.read opens files"):
        parser.parse(Path("doc.txt"))


def test_warnings_are_pythons_own(parser):
    with pytest.warns(rstcli.RstWarning, match="English"):
        parser.parse("Поезд опоздал, потому что путь был закрыт.")


def test_a_document_pickles_hashes_and_draws_itself(parser):
    document = parser.parse("We stayed in because it rained.")
    assert {pickle.loads(pickle.dumps(document))} == {document}
    assert document._repr_svg_().startswith("<svg")


def test_stanza_users_get_a_tree_over_their_own_sentences(tmp_path):
    import stanza

    import rstcli.stanza  # noqa: F401

    (tmp_path / "resources.json").write_text(
        '{"en": {"tokenize": {"default": {}}, "packages": {"default": {}}}}'
    )
    nlp = stanza.Pipeline(
        "en",
        dir=str(tmp_path),
        processors={"tokenize": "default", "rst": "default"},
        tokenize_pretokenized=True,
        download_method=None,
        rst_algo="top-down",
    )
    doc = nlp("We stayed in\nbecause it rained . Nobody called .")
    assert [(edu.text, edu.sentence) for edu in doc.rst.edus] == [
        ("We stayed in", 1),
        ("because it rained .", 2),
        ("Nobody called .", 2),
    ]
    assert doc.rst.tree.nodes[0].cut == 1
