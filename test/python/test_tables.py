from datetime import date, datetime
from decimal import Decimal

import duckdb
import esplanade
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

SALES = {
    "k": ["a", "a text that is not inline", "a", None],
    "v": [1, 2, None, 4],
    "x": [0.5, None, 1.5, 2.5],
    "d": [date(2024, 2, 29)] * 4,
    "t": [datetime(2024, 1, 2, 3, 4, 5)] * 4,
    "m": [Decimal("1.10"), None, Decimal("2.25"), Decimal("-3.00")],
    "l": [[1], [], None, [2, 3]],
    "r": [{"a": 1}, {"a": 2}, None, {"a": 4}],
}
ARROW = pa.table(SALES)
FRAMES = {
    "pyarrow": lambda: ARROW,
    "chunks": lambda: pa.concat_tables([ARROW.slice(0, 1), ARROW.slice(1, 0), ARROW.slice(1)]),
    "dictionary": lambda: ARROW.set_column(0, "k", ARROW["k"].dictionary_encode()),
    "polars": lambda: pl.DataFrame(ARROW),
    "pandas": lambda: ARROW.to_pandas(types_mapper=pd.ArrowDtype),
    "duckdb": lambda: duckdb.from_arrow(ARROW),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_a_table_goes_in_and_comes_out(kind):
    assert pa.table(esplanade.eval("t", t=FRAMES[kind]())).to_pydict() == SALES
    grouped = esplanade.eval("t.groups(k;sum(v):s,sum(r.a):a)", t=FRAMES[kind]())
    assert [tuple(row.values()) for row in grouped] == [(None, 4, 4), ("a", 1, 1), (SALES["k"][1], 2, 2)]


@pytest.mark.parametrize("ending", ["", ".cursor()"])
def test_each_library_takes_a_result(ending):
    def result():
        return esplanade.eval(f'to(3).new(~:n,"x"/~:s){ending}')

    rows = [(1, "x1"), (2, "x2"), (3, "x3")]
    assert pl.DataFrame(result()).rows() == rows
    assert list(pd.DataFrame.from_arrow(result()).itertuples(index=False)) == rows
    found = result()  # noqa: F841 (DuckDB finds it by name.)
    assert duckdb.sql("from found").fetchall() == rows


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("t.sum(#2)", 7),
        ('t.sum(~.field("v"))', 7),
        ('t.sum(eval("v"))', 7),
        ('t.sum(${"v"})', 7),
        ("t.maxp(x).v", 4),
        ("t.select(x>2)(1).array()(2)", 4),
        ("t.top(-1;x)(1).array()(2)", 4),
        ("t.groups(d;maxp(x):p)(1).p.array()(2)", 4),
        ("t.groups(d;top(-1;x):q)(1).q(1).array()(2)", 4),
        ("t.groups(d;~:p)(1).p.array()(2)", 1),
        ("t.groups(d;#2:p)(1).p", 1),
        ('t.field("v").sum()', 7),
        ("t.group(d).(~.m(-1).array()(2))", [4]),
    ],
)
def test_columns_that_the_text_does_not_name_are_there(expression, expected):
    assert esplanade.eval(expression, t=ARROW) == expected


def test_a_column_that_cannot_be_read_fails_only_if_it_is_wanted():
    table = pa.table({"v": [1], "odd": pa.array([(1, 2, 3)], pa.month_day_nano_interval())})
    assert esplanade.eval("t.sum(v)", t=table) == 1
    with pytest.raises(esplanade.Error, match="odd"):
        esplanade.eval("t", t=table)


def test_numbers_are_shared_but_never_written():
    column = pa.array(range(100_000)).slice(0, 50_000)
    for count in range(49_000, 49_100, 50):  # Near the end of a page they are copied.
        table = pa.table({"n": column.slice(0, count)})
        back = pa.table(esplanade.eval("t", t=table))["n"].chunk(0)
        if back.buffers()[1].address == column.buffers()[1].address:
            break
    else:
        pytest.fail("the column was copied")
    assert esplanade.eval("t.run(n=0),t(1).n=5,t.sum(n)", t=table) == 5
    assert column[:3].to_pylist() == [0, 1, 2]


def test_an_empty_table_keeps_its_columns():
    assert pa.table(esplanade.eval("t", t=ARROW.slice(0, 0))).column_names == list(SALES)
    assert pa.table(esplanade.eval("create(a,b).cursor()")).column_names == ["a", "b"]


def test_a_cursor_is_an_iterator_of_batches(engine):
    engine.eval('file("n.ctx").create(#n).append(to(1000000).new(~:n).cursor())')
    with engine.eval('file("n.ctx").open().cursor().select(n%3==0).derive(#:i)') as cursor:
        assert cursor.fetch(2)["n"] == [3, 6]
        batches = [pl.DataFrame(batch) for batch in cursor]
    assert len(batches) > 1
    assert pl.concat(batches).rows() == [(n, n // 3) for n in range(9, 1000001, 3)]
    with pytest.raises(esplanade.UsageError, match="closed"):
        cursor.fetch()


def test_a_stream_widens_integers_but_refuses_other_late_changes():
    late = "to(700000).cursor().new(if(~<700000,1,?1):v)"
    assert pa.table(esplanade.eval(late, 2**40))["v"][-1].as_py() == 2**40
    with pytest.raises(OSError, match="field v changes its type"):
        pa.table(esplanade.eval(late, 0.5))
    with pytest.raises(esplanade.Error, match="field v holds both"):
        pa.table(esplanade.eval('[1,"a"].new(~:v)'))


def test_a_stream_that_fails_is_no_short_table():
    def batches():
        yield from ARROW.to_batches()
        raise OSError("the disk fell off")

    with pytest.raises(esplanade.Error, match="the disk fell off"):
        esplanade.eval("t.len()", t=pa.RecordBatchReader.from_batches(ARROW.schema, batches()))


def test_parquet_is_written_and_read(engine):
    assert engine.eval('T("a.parquet",t),T("a.parquet").sum(v)', t=ARROW) == 7
