"""The Python package, beside the command and beside DuckDB's client."""

import sys
from collections.abc import Callable, Iterator
from functools import partial

import duckdb
import polars as pl
import pyarrow as pa

from bench.answers import Rows, Timing, best_of, require_agreement, timed
from bench.esplanade import PACKAGE_FOLDER, ROOT, run_process
from bench.harness import Bench, race
from bench.report import Line, Target, at_most, duration
from bench.workloads import q1

CALLS = 20_000


def sales(count: int) -> pl.DataFrame:
    number = pl.int_range(count)
    return pl.select(
        shop=(number.hash(1) % 1000).cast(pl.Int64),
        area=pl.format("area {}", number.hash(2) % 100),
        amount=(number.hash(3) % 100_000) / 100,
        note=pl.format("the order numbered {}", number),
    )


def import_time() -> Line:
    code = (
        f"import sys, time; sys.path.append({str(PACKAGE_FOLDER)!r}); start = time.perf_counter()\n"
        "import esplanade; print(time.perf_counter() - start)"
    )
    seconds = sorted(float(run_process([sys.executable, "-c", code]).stdout) for _ in range(21))[10]
    return Line(
        "`import esplanade`, median of 21", duration(seconds), Target("under 30 ms", met=seconds < 0.03)
    )


def measure(bench: Bench) -> Iterator[Line]:
    import esplanade

    engine = esplanade.Engine(main_path=bench.data.work, threads=bench.spl.threads)
    database = duckdb.connect(config={"threads": bench.spl.threads})

    def best(work: Callable[[], Rows]) -> Timing:
        return best_of(bench.spl.repeats, lambda: timed(work))

    def beside(what: str, ours: Callable[[], Rows], theirs: Callable[[], Rows], times: float = 1) -> Line:
        return race(what, best(ours), {"DuckDB": best(theirs)}, times, "DuckDB")

    def rows_of(table: esplanade.Table) -> Rows:
        return [list(record.values()) for record in table]

    q1.prepare_plain(bench)
    command = bench.spl.time("q1/query")
    called = best(lambda: rows_of(engine.run(ROOT / "examples/q1/query.spl")))
    require_agreement(called.rows, command.rows, "the command")
    yield Line("Q1", duration(called.seconds), at_most(1.05, "the command", called.seconds / command.seconds))

    def each_call(call: Callable[[int], object]) -> Timing:
        timing = best(lambda: [[call(number) for number in range(CALLS)][-1:]])
        return Timing(timing.seconds / CALLS, timing.rows)

    statement = database.extract_statements("select ?+1")[0]
    theirs = each_call(lambda number: database.execute(statement, [number]).fetchall()[0][0])
    yield race("A prepared trivial call", each_call(engine.prepare("?1+1")), {"DuckDB": theirs}, 5, "DuckDB")

    def our_groups(key: str, frame: object) -> Rows:
        return rows_of(engine.eval(f"t.groups({key};sum(amount):amount,count(1):sales)", t=frame))

    def their_groups(key: str) -> Rows:
        return database.execute(f"select {key}, sum(amount), count(*) from t group by 1").fetchall()

    polars = sales(int(bench.data.scale * 1e6))
    for name, frame in [("Polars", polars), ("pandas", polars.to_pandas())]:
        database.register("t", frame)
        for key, kind in [("shop", "an integer"), ("area", "text")]:
            what = f"Grouping a {name} frame by {kind}"
            yield beside(what, partial(our_groups, key, frame), partial(their_groups, key))

    def summary(table: pa.Table) -> Rows:
        return [[len(table), *table.slice(len(table) - 1).to_pylist()[0].values()]]

    def our_table(expression: str) -> Rows:
        return summary(pa.table(engine.eval(expression)))

    database.execute("create table stored as from t")
    engine.eval(
        'env(sales,t),file("sales.ctx").create@y(shop,area,amount,note).append(t.cursor()).close()', t=polars
    )
    for what, expression in [("table", "sales"), ("cursor of a ctx", 'file("sales.ctx").open().cursor()')]:
        yield beside(
            f"Returning a {what} to Arrow",
            partial(our_table, expression),
            lambda: summary(database.sql("from stored").to_arrow_table()),
        )
    (bench.data.work / "sales.ctx").unlink()
    yield import_time()
