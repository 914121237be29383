"""Dependencies in GUM's ten columns: `rsd` holds one document, `dep` several under CoNLL-style headers."""

from rstcli.formats.base import ANNOTATIONS, Format
from rstcli.formats.rsd.rows import read, recognise_dep, recognise_rsd, split, write_dep, write_rsd
from rstcli.formats.scidtb import SCIDTB

RSD = Format("rsd", (".rsd",), read, write_rsd, recognise=recognise_rsd, keeps=ANNOTATIONS)
DEP = Format(
    "dep",
    (".dep",),
    read,
    write_dep,
    split,
    recognise_dep,
    holds_many=True,
    keeps=ANNOTATIONS,
    namesake=lambda start: SCIDTB if start.lstrip().startswith("{") else None,
)
