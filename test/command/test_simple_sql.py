"""Simple SQL agrees with SQLite on generated queries, within what docs/sql.md says they share."""

import csv
import json
import os
import random
import sqlite3
from contextlib import closing

import pytest

TABLES = {"a": 40, "b": 25, "c": 6, "empty": 0}
COLUMNS = {"k": "whole", "n": "whole", "x": "real", "s": "text"}
WORDS = ["ant", "bee", "cat", "a b", "it's", "ab_c", "éa"]
LENGTHS = ["", ", -9", ", -2", ", 0", ", 2"]


def literal(rng, kind):
    # Quarters add up exactly, in any order.
    return {"whole": rng.randint(-3, 6), "real": rng.randint(-10, 20) / 4, "text": rng.choice(WORDS)}[kind]


class Generator:
    """A table is written <name>. `scope` lists the columns at hand as (text, kind)."""

    def __init__(self, rng):
        self.rng = rng
        self.aliases = 0

    def pick(self, *makers):
        return self.rng.choice(makers)()

    def constant(self, kind):
        value = literal(self.rng, kind)
        if self.rng.random() < 0.05:
            return "null"
        return "'" + value.replace("'", "''") + "'" if kind == "text" else f"({value})"

    def value(self, scope, kind, depth):
        columns = [text for text, own in scope if own == kind]
        if depth <= 0 or self.rng.random() < 0.3:
            return self.rng.choice(columns) if columns and self.rng.random() < 0.8 else self.constant(kind)

        def of(other=kind):
            return self.value(scope, other, depth - 1)

        makers = [
            lambda: f"case when {self.condition(scope, depth - 1)} then {of()} else {of()} end",
            lambda: f"case {of('whole')} when {of('whole')} then {of()} end",
            lambda: f"{self.rng.choice(['coalesce', 'nullif', 'max'])}({of()}, {of()})",
            lambda: self.subquery(scope, lambda inner: f"min({self.value(inner, kind, 0)})", depth),
        ]
        if kind == "text":
            makers += [lambda: f"({of()} || {of()})", lambda: f"substr({of()}, 2, 2)"]
            makers += [lambda: f"substr({of()}, {self.value(scope, 'whole', 0)}{self.rng.choice(LENGTHS)})"]
        else:
            makers += [lambda: f"({of()} {self.rng.choice('+-*')} {of('whole')})", lambda: f"-abs({of()})"]
        if kind == "whole":
            makers += [lambda: f"({of()} % {of()})", lambda: f"length({of('text')})"]
        if kind == "real":
            makers += [lambda: f"round({of()})", lambda: f"({of()} / {self.rng.choice([0, 2.0, -4.0])})"]
        return f"({self.pick(*makers)})"

    def subquery(self, outer, item, depth):
        table, inner = self.table(0)
        scope = inner + (outer if self.rng.random() < 0.6 else [])
        where = self.condition(scope, depth - 1)
        keys = [text for text, kind in outer if kind == "whole"]
        if keys and self.rng.random() < 0.4:
            where += f" and {inner[0][0]} = {self.rng.choice(keys)}"
        return f"(select {item(inner)} from {table} where {where})"

    def condition(self, scope, depth):
        kind = self.rng.choice(["whole", "real", "text"])
        maybe_not = self.rng.choice(["", "not "])

        def of(other=kind):
            return self.value(scope, other, depth - 1)

        makers = [
            lambda: f"{of()} {self.rng.choice(['=', '<>', '<', '<=', '>', '>='])} {of()}",
            lambda: f"{of()} is {maybe_not}null",
            lambda: f"{of()} {maybe_not}between {of()} and {of()}",
            lambda: f"{of()} {maybe_not}in ({self.constant(kind)}, {self.constant(kind)}, {of()})",
            lambda: f"{of('text')} {maybe_not}like '{self.rng.choice(['a%', '%a%', '_e%', 'a_b'])}'",
        ]
        if depth > 0:
            makers += [
                lambda: f"{self.condition(scope, depth - 1)} and {self.condition(scope, depth - 1)}",
                lambda: f"{maybe_not}({self.condition(scope, depth - 1)} or {self.condition(scope, 0)})",
                lambda: f"{maybe_not}exists {self.subquery(scope, lambda _: '1', depth)}",
                lambda: (
                    f"{of()} {maybe_not}in {self.subquery(scope, lambda it: self.value(it, kind, 0), depth)}"
                ),
            ]
        return self.pick(*makers)

    def table(self, depth):
        self.aliases += 1
        alias = f"t{self.aliases}"
        source = f"<{self.rng.choices(list(TABLES), [5, 5, 5, 1])[0]}>"
        if depth > 0 and self.rng.random() < 0.25:
            source = self.pick(lambda: f"({self.query(list(COLUMNS.items()), depth - 1)})", lambda: "w")
        return f"{source} {alias}", [(f"{alias}.{name}", kind) for name, kind in COLUMNS.items()]

    def tables(self, depth):
        text, scope = self.table(depth)
        for _ in range(self.rng.choice([0, 0, 1, 1, 2])):
            table, more = self.table(depth)
            on = f"{self.rng.choice(scope[::4])[0]} = {self.rng.choice(more[:3])[0]}"
            scope = scope + more
            on = self.rng.choice(
                [on, on, f"{on} and {self.condition(scope, 0)}", f"{on} or {more[1][0]} = 1"]
            )
            text += f" {self.rng.choice(['', 'left', 'right', 'full'])} join {table} on {on}"
        return text, scope

    def select(self, columns, depth):
        tables, scope = self.tables(depth)
        rest = f"from {tables}"
        if self.rng.random() < 0.6:
            rest += f" where {self.condition(scope, depth)}"
        if is_grouped := self.rng.random() < 0.4:
            keys = self.rng.sample(scope, self.rng.randint(0, 2))
            whole, real, text = (self.value(scope, kind, 1) for kind in ["whole", "real", "text"])
            distinct = self.rng.choice(["", "distinct "])
            scope = [*keys, (f"count({distinct}{text})", "whole"), (f"sum({distinct}{whole})", "whole")]
            scope += [(f"sum({real})", "real"), (f"max({text})", "text"), ("count(*)", "whole")]
            rest += f" group by {', '.join(key for key, _ in keys)}" if keys else ""
            rest += f" having count(*) > 0 and {self.condition(scope, 0)}" if self.rng.random() < 0.4 else ""
        items = [f"{self.value(scope, kind, 0 if is_grouped else depth)} as {name}" for name, kind in columns]
        if is_grouped:
            items[0] = f"count(*) + {items[0]}"
        return f"select {self.rng.choice(['', '', 'distinct'])} {', '.join(items)} {rest}"

    def query(self, columns, depth):
        text = self.select(columns, depth)
        while self.rng.random() < 0.2:
            text += (
                f" {self.rng.choice(['union', 'union all', 'intersect', 'except'])} {self.select(columns, 0)}"
            )
        order = self.rng.sample(range(1, len(columns) + 1), len(columns))
        ways = ["", "desc", "nulls last", "desc nulls first"]
        text += " order by " + ", ".join(f"{place} {self.rng.choice(ways)}" for place in order)
        return text + self.rng.choice(["", "", " limit 7", " limit 20 offset 3"])

    def statement(self):
        columns = list(COLUMNS.items())
        return f"with w as ({self.query(columns, 0)}) {self.query(columns[: self.rng.randint(1, 4)], 2)}"


@pytest.mark.parametrize("seed", range(int(os.environ.get("SQL_SEEDS", "4"))))
def test_generated_queries(spl, seed):
    rng = random.Random(seed)
    statements = [Generator(rng).statement() for _ in range(50)]
    with closing(sqlite3.connect(":memory:")) as database:
        for name, count in TABLES.items():
            rows = [
                [literal(rng, kind) if rng.random() > 0.15 else None for kind in COLUMNS.values()]
                for _ in range(count)
            ]
            rows = [row for row in rows if row != [None] * 4]
            with (spl.folder / f"{name}.csv").open("w") as file:
                csv.writer(file).writerows([list(COLUMNS), *rows])
            database.execute(f"create table {name} ({', '.join(COLUMNS)})")
            database.executemany(f"insert into {name} values (?, ?, ?, ?)", rows)

        def spelled(statement, form):
            for name in TABLES:
                statement = statement.replace(f"<{name}>", form.format(name))
            return statement

        expected = [database.execute(spelled(statement, "{}")).fetchall() for statement in statements]
    (spl.folder / "queries.txt").write_text(
        "\n".join(spelled(statement, "{}.csv") for statement in statements)
    )
    script = 'for file("queries.txt").read@n()\t=@|[connect().query(A1).(~.array())]\n=B1'
    results = json.loads(spl("--format=json", "-", script=script))
    for statement, ours, theirs in zip(statements, results, expected, strict=True):
        assert ours == [list(row) for row in theirs], statement


def test_functions_at_their_edges(spl):
    calls = [f"substr('héllo', {start}{length})" for start in (-7, -2, 0, 1, 2, 7) for length in LENGTHS]
    calls += [
        "max(1, 5, 2, 4)",
        "min(3, 1, null, 0)",
        "sqrt(-1)",
        "sqrt(4)",
        "ln(0)",
        "log10(-1)",
        "unicode('é')",
    ]
    query = "select " + ", ".join(f"{call} as c{n}" for n, call in enumerate(calls))
    with closing(sqlite3.connect(":memory:")) as database:
        expected = list(database.execute(query).fetchone())
    script = "#query=\n=connect().query(query)(1).array()"
    assert json.loads(spl("--format=json", "-", query + " from {[{a:1}]}", script=script)) == expected


def test_a_query_that_was_copied_from_a_page(spl):
    (spl.folder / "a.csv").write_text("n\n1\n2\n")
    query = "select n, 'a b' as\u3000s from a.csv where n > 1 order by n".replace(" ", "\u00a0")
    rows = spl("--format=json", "-", query, script="#query=\n=connect().query(query)")
    assert json.loads(rows) == [{"n": 2, "s": "a\u00a0b"}]


@pytest.mark.parametrize("values", ["'1', '2'", "select zip from a.csv"])
def test_in_warns_if_text_meets_numbers(spl, values):
    (spl.folder / "a.csv").write_text("n,zip\n1,01\n2,2\n")
    done = spl.run("--format=json", "-", script=f"$select n from a.csv where n in ({values})")
    assert done.stdout == "[]\n" and "text never equals an integer" in done.stderr
