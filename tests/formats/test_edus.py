from documents import read, texts, write


def test_each_line_is_one_edu_and_is_not_split(cases):
    document, _ = read("edus", (cases / "15_given_edus.txt").read_text())
    assert texts(document)[:2] == ["I stayed in because it was cold. Nobody called.", "The cat,"]
    assert [edu.paragraph for edu in document.edus] == [None] * 4


def test_blank_lines_end_a_paragraph_whatever_the_line_endings():
    document, _ = read("edus", "\r\n a \rb\r\n \t\r\n\nc")
    assert (document.text, [edu.paragraph for edu in document.edus]) == ("a b\n\nc", [1, 1, 2])
    assert write("edus", document)[0] == "a\nb\n\nc\n"
