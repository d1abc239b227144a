"""Runs unchanged scripts on Spark, and offers btx and ctx files as one of its data sources."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..engine import Engine, Path, default_engine
from ..results import Table

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def run(spark: SparkSession, script: Path, /, *values: object, **parameters: object) -> Any:
    """What `esplanade.run` would give. The script runs here, and its large scans as Spark's tasks."""
    return profiled_run(spark, script, *values, **parameters)[0]


def profiled_run(
    spark: SparkSession, script: Path, /, *values: object, **parameters: object
) -> tuple[Any, Table]:
    """The result, and a table of the cells that read a cursor: in how many tasks, or why on the driver."""
    return run_on(default_engine(), spark, script, *values, **parameters)


def run_on(
    engine: Engine, spark: SparkSession, script: Path, /, *values: object, **parameters: object
) -> tuple[Any, Table]:
    """As `profiled_run`, with this engine's configuration and `env` values."""
    from .jobs import Jobs

    jobs = Jobs.of(spark)
    return engine.prepare_file(script).in_parts(
        jobs.pieces, jobs.least_rows, jobs.rows_per_task, jobs.least_tasks, values, parameters
    )


def register(spark: SparkSession) -> None:
    """Adds the format "esplanade" to `spark.read` and `DataFrame.write`."""
    from .source import TableSource

    spark.dataSource.register(TableSource)
