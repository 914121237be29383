import pytest

from rstcli.corpus.sources import find_sources, read_documents
from rstcli.formats.base import ReadOptions


def test_a_folder_is_searched_in_depth_and_ids_lose_only_known_suffixes(tmp_path):
    for name in "b/a.out.dis", "a.txt.json", "v1.2 b.RS3", ".hidden.dis", "notes.txt", "a.pdf":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [source.id for source in find_sources([tmp_path], ReadOptions(), trees_only=True)] == [
        "a",
        "b/a",
        "v1.2 b",
    ]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("(EDU a)\n", ["doc"]),
        ("(EDU a)\n(EDU b)\n", ["doc-1", "doc-2"]),
        ('{"text": "a", "id": "x"}\n{"text": "b"}', ["x", "doc-2"]),
    ],
)
def test_documents_without_ids_are_named_after_their_file(tmp_path, text, ids):
    (tmp_path / "doc").write_text(text)
    assert [document.id for document in read_documents(tmp_path / "doc", ReadOptions())] == ids
