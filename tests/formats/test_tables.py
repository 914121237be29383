import csv
import datetime
import io
import sys

import pyarrow
import pyarrow.parquet
import pytest
from files import outcome_of
from hypothesis import given, settings
from hypothesis import strategies as st

import rstcli

TABLE = 'id,text,stars\nr1,"Cold, so we left.",1\nr2,"She said ""go""\nand went.",5\n'
ROWS = [("r1", "Cold, so we left.", {"stars": "1"}), ("r2", 'She said "go"\nand went.', {"stars": "5"})]


def rows(outcome):
    return [(document.id, document.text, document.meta) for document in outcome.documents]


def parquet(columns, **options):
    pyarrow.parquet.write_table(pyarrow.table(columns), file := io.BytesIO(), **options)
    return file.getvalue()


def test_each_row_is_a_document_and_an_empty_one_is_reported(cases):
    outcome = outcome_of(cases / "reviews.csv", id_field="review_id")
    assert outcome.ids == ["r1", "r2", "r4"]
    assert [document.meta["stars"] for document in outcome.documents] == ["1", "5", "4"]
    assert [(error.line, "'text' is empty" in error.message) for error in outcome.errors] == [(4, True)]


@pytest.mark.parametrize(
    "data",
    [
        TABLE,
        TABLE.encode("utf-8-sig"),
        TABLE.encode("utf-16"),
        TABLE.replace(",", ";").replace("; ", ", "),
        TABLE.replace(",", "\t").replace("\t ", ", "),
        TABLE.replace(",", ", ").replace(",  ", ", "),
        TABLE.replace("id,text", "ID,Text "),
        "Reviews of May,,\n\n" + TABLE,
        "sep=,\n" + TABLE + ",,\n\n",
        TABLE.replace("stars", "stars,,").replace("1\n", "1,,\n"),
        TABLE.replace("r2", "\ufeffid,text,stars\nr2"),
    ],
    ids=range(11),
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, data):
    outcome = outcome_of(tmp_path / "a.csv", data)
    assert (rows(outcome), outcome.errors) == (ROWS, [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [("r0,Hot, dry,3", "more cells"), ("r0,Hot", "fewer cells"), ('r0,"Hot,3', "quotes do not pair up")],
)
def test_a_broken_row_costs_no_other(tmp_path, row, cause):
    outcome = outcome_of(tmp_path / "a.csv", TABLE.replace("r1", row + "\nr1"))
    assert rows(outcome) == ROWS
    assert [(error.line, cause in error.message) for error in outcome.errors] == [(2, True)]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (TABLE, {"text_field": "body"}, "no column 'body', only 'id', 'text' and 'stars'; name the one with"),
        (TABLE, {"id_field": "key"}, "`id_field=`"),
        ("text,text\na,b\n", {}, "2 columns named 'text'"),
        ("id,text\n", {}, "it is empty"),
    ],
)
def test_a_wrong_header_is_one_error(tmp_path, data, options, message):
    outcome = outcome_of(tmp_path / "a.csv", data, **options)
    assert [message in error.message for error in outcome.errors] == [True]


def test_tabs_and_single_columns_need_no_quoting(tmp_path):
    texts = ['"Great" food.', '"Never closed', "Hot, dry."]
    assert outcome_of(tmp_path / "a.tsv", "n\ttext\n" + "".join(f"1\t{t}\n" for t in texts)).texts == texts
    outcome = outcome_of(tmp_path / "a.csv", "\n".join(["text", *texts]))
    assert (outcome.ids, outcome.texts) == (["a.csv-1", "a.csv-2", "a.csv-3"], texts)


def test_no_column_is_lost_for_its_name(tmp_path):
    (document,) = outcome_of(tmp_path / "a.csv", ",text,edus,n,n\n7,Go.,1,2,3\n").documents
    assert document.meta == {"column_1": "7", "edus": "1", "n": "2", "n_5": "3"}


def test_dependencies_in_a_file_named_tsv_are_still_a_tree(tmp_path):
    assert outcome_of(tmp_path / "a.tsv", "1\tGo\t0\t_\t_\t_\t0\tROOT\t_\t_\n").documents[0].tree


@settings(max_examples=60)
@given(st.lists(st.text('a é,;\t"\r\n').map("x{}".format), min_size=1), st.sampled_from(",;\t|"))
def test_any_text_survives_a_table(texts, separator):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows([("n", "text"), *enumerate(texts)])
    assert [document.text for document in rstcli.loads(file.getvalue(), "csv")] == texts


def test_parquet_keeps_its_types(tmp_path):
    day, nan = datetime.date(2024, 5, 1), float("nan")
    columns = {"id": [7, 8, 9], "Text": ["Go.", None, "Stay."], "day": [day] * 3, "x": [[1.5], [], [nan]]}
    outcome = outcome_of(tmp_path / "a.parquet", parquet(columns, row_group_size=2))
    assert rows(outcome) == [
        ("7", "Go.", {"id": 7, "day": "2024-05-01", "x": [1.5]}),
        ("9", "Stay.", {"id": 9, "day": "2024-05-01", "x": [None]}),
    ]
    assert [error.line for error in outcome.errors] == [2]


@pytest.mark.parametrize("group", [1, 3])
def test_a_parquet_row_over_the_limit_costs_no_other(tmp_path, group):
    data = parquet({"text": ["Go.", "a" * 1_500_000, "Stay."]}, row_group_size=group)
    outcome = outcome_of(tmp_path / "a.parquet", data, max_bytes=400_000)
    assert outcome.texts == ["Go.", "Stay."]
    assert [(error.line, "`max_bytes=`" in error.message) for error in outcome.errors] == [(2, True)]


def test_parquet_says_what_to_install(tmp_path, monkeypatch):
    data = parquet({"text": ["Go."]})
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install pyarrow" in outcome_of(tmp_path / "a.parquet", data).errors[0].message
