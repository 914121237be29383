"""Tables with a document in each row. A row is restated as a JSON document, and read as one."""

from rstcli.formats import json
from rstcli.formats.base import Format
from rstcli.formats.tables import delimited, parquet

CSV = Format("csv", (".csv",), json.read, holds_tree=False, split_rows=delimited.split_csv)
TSV = Format("tsv", (".tsv",), json.read, holds_tree=False, split_rows=delimited.split_tsv)
PARQUET = Format("parquet", (".parquet",), json.read, holds_tree=False, split_file=parquet.split)
