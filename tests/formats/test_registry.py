import pytest

from rstcli.formats.registry import by_content


@pytest.mark.parametrize(
    "start",
    [
        "# A heading\n\nText.",
        "# id = 7 is the row we want\n\nText.",
        "#" * 60_000,
        "# a\n" * 15_000,
        "(Reuters) - Shares fell.",
        "(Root causes) are many.",
        "( Root (span of life) )",
        "(EDU stands for elementary discourse unit) and so on.",
        "(NN: a noun (singular)) is a tag.",
        "[1] A note.",
        "[A link](https://example.org) opens it.",
        "[]",
        "{Braces} open this.",
        "{{Infobox person}}\nShe was born.",
        '{"a": 1} is an object.',
        '{"a": 1}\n\nThat was an object.',
        '{"Stop": he said, and left.',
        "<p>A paragraph.</p>",
        "<!-- A comment -->\n# Title",
        "<rst> is the root element.",
        "1\tFirst item\n2\tSecond item",
        "\n" * 60_000 + "Late.",
    ],
    ids=lambda start: start[:20],
)
def test_prose_is_never_taken_for_another_format(start):
    assert by_content(start).name == "text"


@pytest.mark.parametrize(
    ("start", "name"),
    [
        ('\n[\n  {\n    "body": "Cut sh', "json"),
        ('{"body": "a"}\r\n{"body": "b"}', "json"),
        ('{"text": "a"}\noops', "json"),
        ('{"text": "a",}\n{"text": "b"}', "json"),
        ('<?xml version="1.0"?>\n<!-- saved -->\n<rst>\n<header>', "rs3"),
        ("(Root (span 1 2)", "dis"),
        ("1\tGo\t0\t_\t_\t_\t0\tROOT\t_\t_\r\n", "rsd"),
        ("# text = Go\r\n1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\r\n", "conllu"),
        ("1\t7\t7\tNUM\tCD\t_\t0\tROOT\t_\t_\n", "conllu"),
    ],
)
def test_a_format_is_told_by_its_start(start, name):
    assert by_content(start).name == name
