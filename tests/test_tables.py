import csv
import io
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talkspot import TalkspotError
from talkspot.formats.tables import read_rows

COLUMNS = ("time", "x", "y")


def numbers(path, content, **options):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [[row.number(column) for column in COLUMNS] for row in read_rows(path, COLUMNS, **options)]


@pytest.mark.parametrize(
    "content",
    [
        "time,x,y\n0.5,1200.25,3\n",
        "\ufefftime,x,y\r\n0.5,1200.25,3\r\n\r\n,,\r\n",
        "time,x,y\r0.5,1200.25,3",
        "time\tx\ty\r\n0.5\t1200.25\t3\r\n".encode("utf-16"),
        "sep=;\nTime ;X;Y;\n0,5;1200,25;3;\n",
        'time,x,y\n"0,5","1200,25",3\n',
        'Take 3, day 2\n\ny\tnote\tx\ttime\n3\t"a\nb"\t1200.25\t5e-1\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert numbers(tmp_path / "a.csv", content) == [[0.5, 1200.25, 3]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "a.csv: is empty"),
        ("time,x,y\n", "has no rows"),
        ("time,x\n1,2\n", "no column y"),
        ("time,x,x,y\n1,2,3,4\n", "two columns are called x"),
        ("title\n\ntime,x,y\n1,2,3\n\n1,#REF!,3\n", "a.csv, line 6: x is '#REF!'"),
        ("time,x,y\n1,inf,3\n", "line 2: x is 'inf'"),
        ("time,x,y\n1,2\n", "line 2: y is empty"),
        ("time,x,y\n0,5,12,3\n", "line 2: 4 values for 3 columns"),
        ("time;x;y\n0,5;1.200;3\n", "line 2: x is '1.200'"),
        ("time\tx\ty\n0.5\t1,200\t3\n", "line 2: x is '1,200'"),
        (bytes(range(256)), "is not text"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(TalkspotError, match=cause):
        numbers(tmp_path / "a.csv", content)


@pytest.mark.parametrize("content", ["0.5,2,3,more\n", "0,5;2,0;3,0\n", "y,x,time\n3,2,0.5\n"])
def test_a_header_can_be_optional(tmp_path, content):
    assert numbers(tmp_path / "a.csv", content, headerless=True) == [[0.5, 2, 3]]


def test_a_number_can_be_optional(tmp_path):
    (path := tmp_path / "a.csv").write_text("time,x,y\n1,,NA\n")
    (row,) = read_rows(path, COLUMNS)
    assert row.number("x", empty=-1) == -1 and math.isnan(row.number("y", empty=math.nan))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.lists(st.floats(-1e9, 1e9), min_size=3, max_size=3), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(".,"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_dialect_reads_back_exactly(tmp_path_factory, rows, separator, mark, quoting):
    text = io.StringIO()
    cells = [[repr(value).replace(".", mark) for value in row] for row in rows]
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([COLUMNS, *cells])
    assert numbers(tmp_path_factory.getbasetemp() / "dialect.csv", text.getvalue()) == rows
