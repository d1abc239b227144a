"""The JDBC driver beside DuckDB's, each in a JVM of its own."""

import os
from collections.abc import Iterator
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


def measure(bench: Bench) -> Iterator[Line]:
    jars = [str(jar) for pattern in JARS for jar in ROOT.glob(pattern)]
    if len(jars) != len(JARS):
        raise BenchError("build/java must hold one jar of each driver: run make jar java-peers")
    class_path = os.pathsep.join(jars)
    threads = bench.spl.threads

    def time(url: str, first: str, statement: str, how: str) -> Timing:
        words = [url, first, statement, how, str(bench.spl.repeats)]
        finished = run_process(["java", "-cp", class_path, ROOT / "bench/java/Timings.java", *words])
        seconds, total = map(float, finished.stdout.split())
        return Timing(seconds, [[total]])

    ours = f"jdbc:esproc:local://?threads={threads}&mainPath={quote(str(bench.data.work))}"
    theirs = f"jdbc:duckdb:;threads={threads}"

    q1.prepare_plain(bench)
    command = bench.spl.time("q1/query")
    through = time(ours, "", f"call {ROOT / 'examples/q1/query.spl'}()", "q1")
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
