from datetime import date, datetime
from decimal import Decimal

import duckdb
import esplanade
import numpy as np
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
        ('connect().query("select * from {t}")(1).array()(2)', 1),
        ('connect().cursor("select * from {t}").fetch()(1).array()(2)', 1),
        ("t.min().array()(2)", 1),
        ("t.max().array()(2)", 4),
        ("t.median(1:4).array()(2)", 1),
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


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda frame: frame.set_index("k"), {"k": [1, 2, 3], "v": [4, 5, 6]}),
        (lambda frame: frame.groupby("k").sum(), {"k": [1, 2, 3], "v": [4, 5, 6]}),
        (lambda frame: frame.iloc[[2, 0, 1]], {"k": [3, 1, 2], "v": [6, 4, 5]}),
        (lambda frame: frame.groupby("k").agg(k=("v", "sum")), {"k_index": [1, 2, 3], "k": [4, 5, 6]}),
        (lambda frame: frame.sum().to_frame("s"), {"index": ["k", "v"], "s": [6, 15]}),
    ],
)
def test_a_pandas_index_is_kept_unless_it_only_numbers_the_rows(change, expected):
    table = esplanade.eval("t", t=change(pd.DataFrame({"k": [1, 2, 3], "v": [4, 5, 6]})))
    assert [(name, table[name]) for name in table.columns] == list(expected.items())


def test_types_that_only_borrow_a_layout():
    assert esplanade.eval("t", t=pl.Series([-(2**100), None, 1], dtype=pl.Int128)) == [-(2**100), None, 1]
    flags = pa.table({"b": pa.array([2, 0, None], pa.int8()).cast(pa.bool8())})
    assert esplanade.eval("t.(b==true)", t=flags) == [True, False, False]
    with pytest.raises(esplanade.Error, match="column p holds periods"):
        esplanade.eval("t", t=pd.DataFrame({"p": pd.period_range("2020-01", periods=2, freq="M")}))
    with pytest.raises(TypeError, match="column o holds Python objects"):
        esplanade.eval("t", t=pl.DataFrame({"o": pl.Series([object()], dtype=pl.Object)}))


def test_other_shapes_of_rows():
    rows = [{"a": 1, "b": 2.5}, {"b": 4.5, "a": 3}]
    assert pa.table(esplanade.eval("t", t=rows)).to_pylist() == rows
    assert list(esplanade.eval("t", t=np.array([(1, 2.5), (3, 4.5)], [("a", "i4"), ("b", "g")]))) == rows
    assert esplanade.eval("t", t=pd.Series(["x", "x", None]).unique()) == ["x", None]
    with pytest.raises(ValueError, match="years"):
        esplanade.eval("t", t=np.datetime64("20000-01-01"))


def test_a_hierarchy_nests_and_a_cycle_is_refused_at_once():
    staff = esplanade.eval("d=create(id,boss).record([1,null,2,1,3,2]).keys(id),d.switch(boss,d)")
    assert pa.table(staff).to_pylist()[2] == {"id": 3, "boss": {"id": 2, "boss": {"id": 1, "boss": None}}}
    both_ways = "d=2.new(~:id,:kids).keys(id),f=9000.new(~%2+1:p).switch(p,d),d.run(kids=f.select(p==d.~)),f"
    with pytest.raises(esplanade.Error, match="refer to themselves"):
        pa.table(esplanade.eval(both_ways))
