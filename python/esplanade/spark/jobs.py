"""The parts of a plan as Spark's jobs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

import pyarrow as pa
from pyspark import SparkContext, StorageLevel
from pyspark.sql import SparkSession

from . import tasks
from .tasks import REPORT, ROWS, Piece

PIECES = pa.schema([("bytes", pa.large_binary())])


@dataclass(frozen=True)
class Jobs:
    context: SparkContext
    least_rows: int
    rows_per_task: int
    least_tasks: int
    collected_bytes: int

    @classmethod
    def of(cls, spark: SparkSession) -> Jobs:
        def setting(name: str, default: int) -> int:
            return int(spark.conf.get(f"spark.esplanade.{name}", None) or default)

        return cls(
            spark.sparkContext,
            setting("leastRows", 1_000_000),
            setting("rowsPerTask", 100_000_000),
            setting("leastTasks", spark.sparkContext.defaultParallelism),
            setting("collectedBytes", 512 << 20),
        )

    def pieces(self, plan: bytes, parts: int) -> pa.RecordBatchReader:
        """Spark broadcasts the plan by itself if it is large."""
        small = partial(tasks.run_small_part, plan, self.collected_bytes // parts)
        results = self.context.parallelize(range(parts), parts).map(small).collect()
        if any(result is None for result in results):
            pieces = self._repartitioned(plan, parts)
        else:
            everything = chain.from_iterable(result or [] for result in results)
            pieces = iter(sorted(everything, key=lambda piece: piece[0] != REPORT))
        batches = (pa.record_batch([[data]], schema=PIECES) for _, data in pieces)
        return pa.RecordBatchReader.from_batches(PIECES, batches)

    def _repartitioned(self, plan: bytes, parts: int) -> Iterator[Piece]:
        """For pieces that are too large to collect: it runs the parts again, and draws on them in turn."""
        pieces = self.context.parallelize(range(parts), parts).flatMap(partial(tasks.run_part, plan))
        pieces.persist(StorageLevel.DISK_ONLY)
        try:
            yield from pieces.filter(lambda piece: piece[0] == REPORT).collect()
            yield from pieces.filter(lambda piece: piece[0] == ROWS).toLocalIterator(prefetchPartitions=True)
            states = pieces.filter(lambda piece: piece[0] > ROWS).partitionBy(parts, int)
            yield from states.mapPartitions(partial(tasks.combine, plan)).toLocalIterator(
                prefetchPartitions=True
            )
        finally:
            pieces.unpersist()
