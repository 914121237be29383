"""The XML of RSTTool and rstWeb. `rs4` is `rs3` with secondary edges and signals."""

import re

from rstcli.core.document import Document
from rstcli.formats.base import ANNOTATIONS, Format, ReadOptions, WriteOptions

_START = re.compile(r"(\s|<\?[^>]*>|<!--((?!-->).)*-->|<!DOCTYPE[^>]*[>\[])*+<rst\b[^>]*>\s*<", re.DOTALL)


# These load lxml, which other formats should not wait for.
def read(text: str, options: ReadOptions) -> Document:
    from rstcli.formats.rs3.reading import read_xml

    return read_xml(text)


def write_rs3(document: Document, options: WriteOptions) -> str:
    from rstcli.formats.rs3.writing import write_xml

    return write_xml(document, annotations=False)


def write_rs4(document: Document, options: WriteOptions) -> str:
    from rstcli.formats.rs3.writing import write_xml

    return write_xml(document, annotations=True)


RS3 = Format("rs3", (".rs3",), read, write_rs3, recognise=lambda start: bool(_START.match(start)))
RS4 = Format("rs4", (".rs4",), read, write_rs4, keeps=ANNOTATIONS)
