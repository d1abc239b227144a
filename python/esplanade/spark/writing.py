"""A DataFrame as a file group. Each task writes a zone in a hidden folder, and the driver moves them in."""

import shutil
import uuid
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyspark.sql.datasource import DataSourceArrowWriter, WriterCommitMessage

from ..engine import default_engine
from ..errors import Error, ScriptWarning, UsageError
from .names import quoted, zones_of

PIECE_BYTES = 64 << 20


@dataclass
class Written(WriterCommitMessage):
    path: Path


def larger(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    waiting: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        waiting.append(batch)
        size += batch.nbytes
        if size >= PIECE_BYTES:
            yield pa.Table.from_batches(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.Table.from_batches(waiting)


class GroupWriter(DataSourceArrowWriter):
    def __init__(self, group: Path, names: list[str], keys: list[str], overwrites: bool) -> None:
        if group.suffix != ".ctx" or group.exists():
            raise UsageError(f"{group} must name a file group: end it in .ctx, and have no file of that name")
        if unknown := [key for key in keys if key not in names]:
            raise UsageError(f"the key {unknown[0]} is no column")
        self.group = group
        self.keys = keys
        self.fields = [*keys, *(name for name in names if name not in keys)]
        self.overwrites = overwrites
        self.folder = group.parent / f".{group.name}.{uuid.uuid4().hex}"
        self.folder.mkdir(parents=True)

    def _create(self) -> str:
        columns = ",".join(("#" if name in self.keys else "") + quoted(name) for name in self.fields)
        return f"file(?1).create({columns})"

    def write(self, iterator: Iterator[pa.RecordBatch]) -> Written:
        zone = self.folder / f"0.{uuid.uuid4().hex}.ctx"  # A second attempt gets another.
        rows = zone.with_suffix(".btx")
        engine = default_engine()
        with warnings.catch_warnings(record=True) as said:  # Nobody would see one here.
            warnings.simplefilter("always", ScriptWarning)
            for table in larger(iterator):
                engine.eval("file(?1).export@ab(?2)", rows, table)
        if changes := [it for it in said if it.category is ScriptWarning]:
            raise Error(f"a value would change: {changes[0].message}")
        order = f".sortx({','.join(map(quoted, self.keys))})" if self.keys else ""
        appended = f".append(file(?2).cursor@b(){order})" if rows.exists() else ""
        engine.eval(f"{self._create()}{appended}.close()", zone, rows)
        rows.unlink(missing_ok=True)
        return Written(zone)

    def commit(self, messages: Sequence[WriterCommitMessage | None]) -> None:
        try:
            self._publish([message.path for message in messages if isinstance(message, Written)])
        finally:
            self.abort(messages)

    def _publish(self, written: list[Path]) -> None:
        engine = default_engine()
        old = zones_of(self.group)
        first = 1 if self.overwrites else max(old, default=0) + 1
        new = dict(enumerate(written, first))
        # What is left of the old group must be emptied in the same commit.
        zones = sorted({*new, *(old if self.overwrites else [])} or {first})
        for zone in zones:
            path = self.folder / f"{zone}.{self.group.name}"
            new[zone].rename(path) if zone in new else engine.eval(f"{self._create()}.close()", path)
        staged = self.folder / self.group.name
        if old and not self.overwrites:
            fields = "file(?1:?2).structure().field.([name,dim])"
            if engine.eval(fields, self.group, old[:1]) != engine.eval(fields, staged, zones[:1]):
                raise Error(f"{self.group} has other fields or keys than these rows")
        move = "movefile@y" if self.overwrites else "movefile"
        if not engine.eval(f"{move}(?1:?2,?3)", staged, zones, self.group):
            raise Error(f"another writer has added to {self.group} meanwhile, so nothing was written")

    def abort(self, messages: Sequence[WriterCommitMessage | None]) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
