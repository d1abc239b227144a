"""A btx, a ctx or a file group as a DataFrame."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyspark.sql.datasource import DataSourceReader, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

from .. import _native
from ..engine import default_engine
from ..errors import Error, UsageError
from .names import quoted, zones_of


@dataclass(frozen=True)
class Scan:
    path: Path
    columns: str
    condition: str
    table: str

    def cursor(self, condition: str) -> tuple[str, tuple[object, ...]]:
        """An expression, and the values of its placeholders."""
        if self.path.suffix == ".btx":
            if self.table:
                raise UsageError(f"{self.path} is a btx, which has no attached tables")
            filtered = f".select({condition})" if condition else ""
            return f"file(?1).cursor@b(){filtered}" + (f".new({self.columns})" if self.columns else ""), (
                self.path,
            )
        zones = [] if self.path.exists() else zones_of(self.path)
        attached = f".attach({quoted(self.table)})" if self.table else ""
        file = "file(?1:?2)" if zones else "file(?1)"
        return f"{file}.open(){attached}.cursor({self.columns};{condition})", (self.path, zones)

    def schema(self) -> StructType:
        text, values = self.cursor("")
        reader = pa.RecordBatchReader.from_stream(default_engine().eval(text, *values))
        return from_arrow_schema(reader.schema, prefer_timestamp_ntz=True)


class Planned(Exception):
    """Ends a run whose plan is all that was wanted."""


def is_akin(found: pa.DataType, wanted: pa.DataType) -> bool:
    """Whether Arrow's safe cast then keeps every value, or fails."""
    types = pa.types
    families = [
        (types.is_integer, types.is_floating, types.is_decimal),
        (types.is_string, types.is_large_string),
        (types.is_binary, types.is_large_binary),
        (types.is_time,),
    ]
    if any(all(any(test(it) for test in family) for it in (found, wanted)) for family in families):
        return not (types.is_floating(found) and types.is_decimal(wanted))  # That cast rounds.
    if types.is_list(found) and types.is_list(wanted):
        return is_akin(found.value_type, wanted.value_type)
    if types.is_struct(found) and types.is_struct(wanted):
        places = {field.name: field.type for field in wanted}
        return all(field.name in places and is_akin(field.type, places[field.name]) for field in found)
    return bool(
        found.id == wanted.id or types.is_null(found) or (types.is_date(found) and types.is_timestamp(wanted))
    )


class TableReader(DataSourceReader):
    def __init__(self, scan: Scan, schema: StructType, rows_per_partition: int) -> None:
        self.scan = scan
        self.schema = schema
        self.rows_per_partition = rows_per_partition

    def partitions(self) -> list[InputPartition]:
        found: list[InputPartition] = []

        def keep(plan: bytes, parts: int) -> object:
            found.extend(InputPartition((plan, part)) for part in range(parts))
            raise Planned

        text, values = self.scan.cursor(self.scan.condition)
        script = default_engine().prepare(f"{text}.fetch()")
        try:
            rows, profile = script.in_parts(keep, 1, self.rows_per_partition, 1, values, {})
        except Error:
            if found:
                return found
            raise
        if rows is not None:
            raise Error(f"{self.scan.path} cannot be read in parts: {profile[-1]['reason']}")
        return [InputPartition(None)]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        rows = _native.read_part(*partition.value) if partition.value else []
        if len(rows) == 0:
            return
        wanted = to_arrow_schema(self.schema, timezone="UTC")
        table = pa.table(rows).select(wanted.names)
        for found, field in zip(table.schema, wanted, strict=True):
            if not is_akin(found.type, field.type):
                raise Error(f"field {field.name} holds {found.type} here, and the schema has {field.type}")
        yield from table.cast(wanted).to_batches(max_chunksize=65_536)
