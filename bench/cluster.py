"""A Spark cluster of two executors on loopback, for the benchmark and the tests."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from pyspark.sql import SparkSession

from bench.answers import Rows
from bench.esplanade import PACKAGE_FOLDER


@contextmanager
def local_cluster(folder: Path) -> Iterator[SparkSession]:
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, PYTHONPATH=str(PACKAGE_FOLDER)
    )
    os.environ["SPARK_WORKER_DIR"] = str(folder / "workers")
    settings: dict[str, bool | float | int | str | None] = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.master.rest.enabled": False,
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.cores.max": 2,
    }
    spark = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    try:
        yield spark
    finally:
        spark.stop()


def rows_of(table: Iterable[Mapping[str, object]] | None) -> Rows:
    """With dates as text, as the command gives them."""
    return [[str(it) if isinstance(it, date) else it for it in record.values()] for record in table or []]


def shuffled_bytes(spark: SparkSession) -> int:
    """Written so far, by Spark's own count."""
    context = spark.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    executors = context.statusStore().executorList(False)
    return sum(executors.apply(index).totalShuffleWrite() for index in range(executors.size()))
