"""Forty questions of the kinds that analysts ask of a wide event log: the scripts in examples/analyst."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import polars as pl

from bench.answers import BenchError, Rows, Timing, best_of, require_agreement, timed
from bench.data import Data
from bench.esplanade import ROOT, Esplanade
from bench.harness import FASTEST, Bench
from bench.peers import DuckDB, Peer, Polars, quoted
from bench.report import Line, at_least, at_most, duration
from bench.workloads import jdbc
from bench.workloads.analyst import log
from bench.workloads.analyst.plans import plans

SQL = dict(
    re.findall(r"^-- (\w+)\n(.*?)\n$", Path(__file__).with_name("questions.sql").read_text(), re.M | re.S)
)
# Polars' users load texts that have few values as categories.
CATEGORIES = ["kind", "country", "city", "language", "browser", "os", "device", "agent"]

Timings = dict[str, Timing]  # By question.


def script(name: str) -> Path:
    return ROOT / f"examples/analyst/{name}.spl"


def source(data: Data, table: str) -> Path:
    generate = partial(log.generate, table, round(1_000_000 * data.scale))
    return data.prepare(f"analyst-{table}.parquet", Path(log.__file__), generate, reuse=True)


def load(spl: Esplanade) -> None:
    for table in log.TABLES:
        spl.prepare(f"{table}.ctx", source(spl.data, table), "analyst/load", f"name={table}")


def time_each(repeats: int, answer: Callable[[str], Rows]) -> Timings:
    return {name: best_of(repeats, partial(timed, partial(answer, name))) for name in SQL}


def time_duckdb(peer: DuckDB) -> Timings:
    def store(path: Path) -> None:
        with peer.connect(path) as execute:
            for table in log.TABLES:
                execute(f"create table {table} as from {quoted(source(peer.data, table))}")

    with peer.connect(
        peer.data.prepare("analyst.duckdb", source(peer.data, "hits"), store, peer.reuse)
    ) as execute:
        return time_each(peer.repeats, lambda name: execute(SQL[name]))


def time_polars(peer: Peer) -> Timings:
    hits, products = (pl.read_parquet(source(peer.data, table)) for table in log.TABLES)
    hits = hits.with_columns(pl.col(CATEGORIES).cast(pl.Categorical))
    plan = plans(hits.rechunk().lazy(), products.rechunk().lazy())
    streaming = time_each(peer.repeats, lambda name: plan[name].collect(engine="streaming").rows())
    in_memory = time_each(peer.repeats, lambda name: plan[name].collect(engine="in-memory").rows())
    return {name: min(streaming[name], in_memory[name], key=lambda it: it.seconds) for name in SQL}


def require_same_order(ours: Rows, theirs: Rows, whose: str) -> None:
    if not ours or len(ours) != len(theirs):
        raise BenchError(f"we gave {len(ours)} rows, and {whose} {len(theirs)}")
    for our_row, their_row in zip(ours, theirs, strict=True):
        require_agreement([our_row], [their_row], whose)


def time_python(bench: Bench, command: Timings) -> Timings:
    import esplanade

    engine = esplanade.Engine(main_path=bench.data.work, threads=bench.spl.threads)
    timings = time_each(
        bench.spl.repeats, lambda name: [list(record.values()) for record in engine.run(script(name))]
    )
    for name, timing in timings.items():
        require_same_order(command[name].rows, timing.rows, f"Python, for {name},")
    return timings


def time_jdbc(bench: Bench, command: Timings) -> Timings:
    calls = [f"call {script(name)}()" for name in SQL]
    timings = dict(zip(SQL, jdbc.time_each(bench, jdbc.our_url(bench), "", calls, "objects"), strict=True))
    for name, timing in timings.items():
        total = sum(float(str(row[-1])) for row in command[name].rows)
        require_agreement([[total]], timing.rows, f"JDBC, for {name},")
    return timings


def mean(timings: Timings) -> float:
    return geometric_mean(timing.seconds for timing in timings.values())


def measure(bench: Bench) -> Iterator[Line]:
    load(bench.spl)
    ours = {name: bench.spl.time(f"analyst/{name}") for name in SQL}
    peers = {
        peer.name: time_duckdb(peer) if isinstance(peer, DuckDB) else time_polars(peer)
        for peer in bench.peers
        if isinstance(peer, DuckDB | Polars)
    }
    for name, timing in ours.items():
        theirs = {peer: timings[name] for peer, timings in peers.items()}
        for peer, answer in theirs.items():
            require_same_order(timing.rows, answer.rows, f"{peer}, for {name},")
        fastest = min((answer.seconds for answer in theirs.values()), default=timing.seconds)
        target = at_most(1.5, "the fastest peer's time", timing.seconds / fastest)
        times = {peer: duration(answer.seconds) for peer, answer in theirs.items()}
        yield Line(f"`{name}`", duration(timing.seconds), target, times)

    means = {peer: mean(timings) for peer, timings in peers.items()}

    def summary(what: str, timings: Timings) -> Line:
        target = at_least(2, FASTEST, min(means.values()) / mean(timings) if means else None)
        return Line(what, duration(mean(timings)), target, {peer: duration(it) for peer, it in means.items()})

    yield summary("Geometric mean", ours)
    yield summary("The same through Python", time_python(bench, ours))
    yield summary("The same through JDBC", time_jdbc(bench, ours))
