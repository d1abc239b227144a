from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import esplanade
import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize(
    "value",
    [
        None,
        True,
        -(2**31),
        2**63 - 1,
        0.1,
        float("inf"),
        "",
        "naïve\0😀 and longer than fourteen bytes",
        b"\xff\0",
        Decimal("-12.50"),
        date(1, 1, 1),
        time(23, 59, 59, 999000),
        datetime(1969, 12, 31, 23, 59, 59, 1000),
        [],
        [1, "a", None, [2.5, {"k": [1]}]],
        {"a b": 1, "inner": {"c": None}},
    ],
    ids=repr,
)
def test_a_value_comes_back_as_it_went(value):
    for result in esplanade.eval("x", x=value), esplanade.eval("?1", value):
        assert (result, type(result), str(result)) == (value, type(value), str(value))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (2**70, Decimal(2**70)),
        ((1, 2), [1, 2]),
        (range(2), [0, 1]),
        (Path("a/b"), "a/b"),
        (np.int8(3), 3),
        (np.array([1.5]), [1.5]),
        (np.array(["2024-01-02T03:04"], "datetime64[ns]"), [datetime(2024, 1, 2, 3, 4)]),
        (pd.Timestamp("2024-01-02"), datetime(2024, 1, 2)),
        (pd.NaT, None),
    ],
    ids=str,
)
def test_other_values_become_the_nearest(value, expected):
    assert esplanade.eval("x", x=value) == expected


def test_a_moment_that_changes_is_warned_of():
    with pytest.warns(esplanade.ScriptWarning, match="UTC"):
        moment = datetime(2024, 1, 1, 1, tzinfo=timezone(timedelta(hours=2)))
        assert esplanade.eval("x", x=moment).replace(tzinfo=UTC) == moment
    with pytest.warns(esplanade.ScriptWarning, match="millisecond"):
        assert esplanade.eval("x", x=time(0, 0, 0, 1500)) == time(0, 0, 0, 1000)


def test_what_has_no_value_is_refused():
    endless = []
    endless.append(endless)
    for value, error in [
        (object(), TypeError),
        ({1: 2}, TypeError),
        (np.timedelta64(1, "ns"), TypeError),
        ("\ud800", UnicodeError),
        (Decimal("NaN"), esplanade.UsageError),
        (endless, RecursionError),
    ]:
        with pytest.raises(error):
            esplanade.eval("x", x=value)


def test_a_list_of_dicts_is_a_table():
    rows = [{"k": 1, "v": "a"}, {"k": 2, "v": None}]
    table = esplanade.eval("t.insert(0,3,null),t.delete(3)", t=rows)
    assert (table.columns, len(table), list(table)) == (["k", "v"], 2, rows)
    assert (table["v"], table[-1]) == (["a", None], rows[1])
    with pytest.raises(IndexError):
        table[2]


def test_a_script_changes_only_its_own_copy():
    table = esplanade.eval("[{k:1}].derive().keys(k)")
    assert esplanade.eval("t.find(1).k=5,t.(k)", t=table) == [5]
    assert table["k"] == [1]


def test_records_that_refer_to_themselves_show_but_do_not_convert():
    table = esplanade.eval("t=[{id:1,boss:1}].derive().keys(id),t.switch(boss,t)")
    assert repr(table).split("\n") == ["id  boss", "1   1", "1 row"]
    with pytest.raises(RecursionError):
        table[0]


def test_html_shows_the_ends_and_keeps_text_as_text():
    html = esplanade.eval("to(1000).new(~:n,\"<script>\":'<b>')")._repr_html_()
    assert "<script>" not in html and "<b>" not in html
    assert all(part in html for part in ["&lt;script&gt;", "<td>1000</td>", "1,000 rows"])
    assert "<td>500</td>" not in html
