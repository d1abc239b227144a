"""A workload is a function from a Bench to the lines of its table. To add one, list its module here."""

from collections.abc import Callable, Iterator

from bench.harness import Bench
from bench.report import Line
from bench.workloads import (
    analyst,
    files,
    h2o,
    in_memory,
    jdbc,
    load,
    loops,
    offload,
    python,
    q1,
    revenue,
    spark,
    spill,
    startup,
    streak,
    studio,
    topn,
    tpch,
    tpch_load,
    upkeep,
    users,
)

WORKLOADS: dict[str, Callable[[Bench], Iterator[Line]]] = {
    "startup": startup.measure,
    "studio": studio.measure,
    "load": load.measure,
    "q1": q1.measure,
    "streak": streak.measure,
    "users": users.measure,
    "in_memory": in_memory.measure,
    "loops": loops.measure,
    "growth": loops.measure_growth,
    "tpch_load": tpch_load.measure,
    "tpch": tpch.measure,
    "h2o": h2o.measure,
    "analyst": analyst.measure,
    "revenue": revenue.measure,
    "topn": topn.measure,
    "upkeep": upkeep.measure,
    "spill": spill.measure,
    "offload": offload.measure,
    "files": files.measure,
    "python": python.measure,
    "spark": spark.measure,
    "jdbc": jdbc.measure,
}
