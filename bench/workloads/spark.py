"""TPC-H scripts on a local Spark cluster, beside Spark SQL on Parquet."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from bench.answers import Rows, Timing, best_of, require_agreement, timed
from bench.esplanade import ROOT
from bench.harness import Bench
from bench.peers import DuckDB, quoted
from bench.report import Line, Target, at_least, duration
from bench.tables import CUSTOMER, LINEITEM, ORDERS
from bench.workloads import tpch_load
from bench.workloads.tpch import Call, loaded

QUERIES = ["q01", "q03", "q06", "q18"]
TABLES = [CUSTOMER, ORDERS, LINEITEM]
MANY_PARTS = 1 << 20


def parquet_files(bench: Bench, duckdb: DuckDB) -> dict[str, Path]:
    def write(name: str, path: Path) -> None:
        with duckdb.connect(duckdb.database_with(TABLES)) as execute:
            execute(f"copy {name} to {quoted(path)} (format parquet)")

    return {
        table.name: bench.data.prepare(
            f"spark-{table.name}.parquet", bench.data.text(table), partial(write, table.name), duckdb.reuse
        )
        for table in TABLES
    }


def task_overhead(folder: Path, script: Path, repeats: int) -> float:
    import esplanade
    from esplanade.spark.tasks import run_part

    seconds = []

    def time_last_part(plan: bytes, parts: int) -> object:
        # With so many parts, each has a few dozen rows.
        seconds.append(best_of(repeats, lambda: timed(lambda: [run_part(plan, parts - 1)])).seconds)
        raise InterruptedError

    with suppress(esplanade.Error):
        prepared = esplanade.Engine(main_path=folder).prepare_file(script)
        prepared.in_parts(time_last_part, 2_000_000, 1, MANY_PARTS, (), {})
    return seconds[0]


def measure(bench: Bench) -> Iterator[Line]:
    import esplanade.spark

    from bench.cluster import local_cluster, rows_of, shuffled_bytes

    folder = loaded(bench.spl, bench.data).data.work
    scripts = {name: ROOT / f"examples/tpch/{name}.spl" for name in QUERIES}
    files = parquet_files(bench, bench.duckdb) if bench.duckdb else {}
    for table in (ORDERS, LINEITEM):
        tpch_load.prepare(bench, table)
    with tempfile.TemporaryDirectory(dir=bench.data.work) as scratch, local_cluster(Path(scratch)) as spark:

        def best(work: Callable[[], Rows]) -> Timing:
            return best_of(bench.spl.repeats, lambda: timed(work))

        def run_script(engine: esplanade.Engine, script: Path) -> Rows:
            return rows_of(esplanade.spark.run_on(engine, spark, script)[0])

        def run_sql(sql: str) -> Rows:
            return [tuple(row) for row in spark.sql(sql).collect()]

        for name, path in files.items():
            spark.read.parquet(str(path)).createOrReplaceTempView(name)
        ours, theirs = [], []
        for name, script in scripts.items():
            timing, peers = best(partial(run_script, esplanade.Engine(main_path=folder), script)), {}
            ours.append(timing.seconds)
            if files:
                call = Call(name, 0, bench.data.scale)
                rival = best(partial(run_sql, call.sql))
                call.check(timing.rows, rival.rows, "Spark SQL")
                theirs.append(rival.seconds)
                peers["Spark SQL"] = duration(rival.seconds)
            yield Line(name, duration(timing.seconds), Target(""), peers)
        target = at_least(5, "Spark SQL", geometric_mean(theirs) / geometric_mean(ours) if theirs else None)
        peers = {"Spark SQL": duration(geometric_mean(theirs))} if theirs else {}
        yield Line("Geometric mean", duration(geometric_mean(ours)), target, peers)

        before = shuffled_bytes(spark)
        engine = esplanade.Engine(main_path=bench.data.work)
        result, profile = esplanade.spark.run_on(engine, spark, ROOT / "examples/revenue/merge.spl")
        shuffled = shuffled_bytes(spark) - before
        require_agreement(rows_of(result), bench.spl.run("revenue/merge").rows, "the command")
        yield Line(
            "Merging orders and lineitem",
            f"{shuffled} bytes shuffled; {sum(profile['bytes']):,} collected",
            Target("none but the partial results", met=shuffled == 0 and sum(profile["parts"]) > 0),
        )
    overhead = max(task_overhead(folder, script, bench.spl.repeats) for script in scripts.values())
    yield Line("Our overhead for a task", duration(overhead), Target("under 20 ms", met=overhead < 0.02))
