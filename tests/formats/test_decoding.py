import gzip
import io

import pytest

from rstcli.core.errors import RstError, RstWarning
from rstcli.formats.decoding import TextStream

TEXT = "The café’s “piñata” fell.\r\n"


def decoded(data, encoding=None):
    stream = TextStream(io.BytesIO(data), encoding)
    return stream.mend(stream.lines.read())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_needs_no_naming(encoding):
    assert decoded(TEXT.encode(encoding)) == TEXT


def test_what_is_not_utf8_is_guessed_to_be_windows_1252():
    with pytest.warns(RstWarning, match="guessed"):
        assert decoded(TEXT.encode("cp1252")) == TEXT
    with pytest.warns(RstWarning, match="guessed"):
        assert decoded(TEXT.encode() + b"\xe9") == TEXT + "é"


def test_an_xml_declaration_or_a_named_encoding_is_obeyed():
    text = '<?xml version="1.0" encoding="koi8-r"?><rst>да</rst>'
    assert decoded(text.encode("koi8-r")) == text
    assert decoded("да".encode("cp1251"), "cp1251") == "да"
    with pytest.raises(RstError, match="line 2: it is not valid utf-8"):
        decoded(b"a\n\xe9", "utf-8")


@pytest.mark.parametrize(
    ("data", "message"), [(b"%PDF-1.7", "PDF"), (gzip.compress(b"a"), "zcat"), (bytes(range(256)), "binary")]
)
def test_other_files_are_named_for_what_they_are(data, message):
    with pytest.raises(RstError, match=message):
        decoded(data)
