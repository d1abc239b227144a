"""The JDBC driver beside DuckDB's, each in a JVM of its own."""

import os
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from bench.answers import BenchError, Timing, require_agreement
from bench.esplanade import ROOT, run_process
from bench.harness import Bench, race
from bench.report import Line, at_least, at_most, duration
from bench.workloads import q1

ROWS = 1_000_000
JARS = ["build/java/esplanade-jdbc-*.jar", "build/java/peers/duckdb_jdbc-*.jar"]
OUR_TABLE = f'>env(t,{ROWS}.new(~:id,long(~)*5000:big,~/4:amount,"customer "/(~%1000):name))'
THEIR_TABLE = f"""
    create table t as select i::int id, i * 5000 big, i / 4 amount, 'customer ' || (i % 1000) as name
    from range(1, {ROWS + 1}) r(i)"""


def our_url(bench: Bench) -> str:
    return f"jdbc:esproc:local://?threads={bench.spl.threads}&mainPath={quote(str(bench.data.work))}"


def time_each(bench: Bench, url: str, first: str, statements: Sequence[str], how: str) -> list[Timing]:
    """In one JVM. Each answer is a sum of what was read."""
    jars = [str(jar) for pattern in JARS for jar in ROOT.glob(pattern)]
    if len(jars) != len(JARS):
        raise BenchError("build/java must hold one jar of each driver: run make jar java-peers")
    words = [url, first, how, str(bench.spl.repeats), *statements]
    finished = run_process(["java", "-cp", os.pathsep.join(jars), ROOT / "bench/java/Timings.java", *words])
    lines = (map(float, line.split()) for line in finished.stdout.splitlines())
    return [Timing(seconds, [[total]]) for seconds, total in lines]


def measure(bench: Bench) -> Iterator[Line]:
    def time(url: str, first: str, statement: str, how: str) -> Timing:
        return time_each(bench, url, first, [statement], how)[0]

    ours, theirs = our_url(bench), f"jdbc:duckdb:;threads={bench.spl.threads}"

    q1.prepare_plain(bench)
    command = bench.spl.time("q1/query")
    through = time(ours, "", f"call {ROOT / 'examples/q1/query.spl'}()", "objects")
    require_agreement(through.rows, [[float(q1.rows_counted(command))]], "the command")
    target = at_most(1.05, "the command's time", through.seconds / command.seconds)
    yield Line("Q1", f"{duration(through.seconds)}; the command, {duration(command.seconds)}", target)

    call, their_call = time(ours, "", "=?+1", "calls"), time(theirs, "", "select ?+1", "calls")
    require_agreement(call.rows, their_call.rows, "DuckDB")
    target = at_least(5, "DuckDB", their_call.seconds / call.seconds)
    our_time, their_time = (f"{timing.seconds * 1e6:.3g} µs" for timing in (call, their_call))
    yield Line("A prepared `?+1`, with reading its result", our_time, target, {"DuckDB": their_time})

    peers = {"DuckDB": time(theirs, THEIR_TABLE, "select * from t", "rows")}
    for what, statement in [("a table in memory", "=t"), ("a cursor over it", "=t.cursor()")]:
        rows = time(ours, OUR_TABLE, statement, "rows")
        yield race(f"Reading a million rows of four columns from {what}", rows, peers, 1, "DuckDB")
