"""The data source "esplanade"."""

from pathlib import Path

from pyspark.sql.datasource import DataSource
from pyspark.sql.types import StructType

from ..errors import UsageError
from .reading import Scan, TableReader
from .writing import GroupWriter


class TableSource(DataSource):
    @classmethod
    def name(cls) -> str:
        return "esplanade"

    def _path(self) -> Path:
        if "path" not in self.options:
            raise UsageError("give the path of a btx or ctx to load() or save()")
        return Path(self.options["path"]).absolute()

    def _scan(self) -> Scan:
        columns, condition, table = (self.options.get(name, "") for name in ("columns", "filter", "table"))
        return Scan(self._path(), columns, condition, table)

    def schema(self) -> StructType:
        return self._scan().schema()

    def reader(self, schema: StructType) -> TableReader:
        return TableReader(self._scan(), schema, int(self.options.get("rowsPerPartition", 1_000_000)))

    def writer(self, schema: StructType, overwrite: bool) -> GroupWriter:
        keys = [key.strip() for key in self.options.get("keys", "").split(",") if key.strip()]
        return GroupWriter(self._path(), schema.names, keys, overwrite)
