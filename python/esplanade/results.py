"""Tables and cursors, which Arrow's readers take as they are."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Self

from . import _native
from .errors import UsageError

BATCH_ROWS = 1 << 17
SHOWN_AT_EACH_END = 10
WIDEST_SHOWN = 60


class Table:
    """Records with the same fields. `polars.DataFrame(table)` and `pyarrow.table(table)` take it.

    `table["name"]` is a column as a list, `table[0]` is a record as a dict, and a loop gives the dicts.
    """

    def __init__(self, rows: _native.Rows) -> None:
        self._rows = rows

    @property
    def columns(self) -> list[str]:
        return self._rows.names()

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, key: str | int) -> Any:
        if not isinstance(key, str):
            return self._rows.records(range(len(self))[key], 1)[0]
        if key not in self.columns:
            raise KeyError(key)
        return self._rows.column(self.columns.index(key))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for begin in range(0, len(self), 1024):
            yield from self._rows.records(begin, 1024)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows.arrow_stream()

    def to_pandas(self) -> Any:
        import pyarrow

        return pyarrow.table(self).to_pandas()

    def _shown(self) -> list[list[str]]:
        """The names, and then the first and the last rows, by column."""

        def texts(field: int, begin: int, count: int) -> list[str]:
            cells = ("null" if text is None else text for text in self._rows.texts(field, begin, count))
            return [text if len(text) <= WIDEST_SHOWN else text[: WIDEST_SHOWN - 1] + "…" for text in cells]

        size, end = len(self), SHOWN_AT_EACH_END
        return [
            [name, *texts(field, 0, size)]
            if size <= 2 * end
            else [name, *texts(field, 0, end), "…", *texts(field, size - end, end)]
            for field, name in enumerate(self.columns)
        ]

    def _caption(self) -> str:
        return "1 row" if len(self) == 1 else f"{len(self):,} rows"

    def __repr__(self) -> str:
        columns = [
            [text if text.isprintable() else repr(text) for text in column] for column in self._shown()
        ]
        padded = [[text.ljust(max(map(len, column))) for text in column] for column in columns]
        return "\n".join([*("  ".join(row).rstrip() for row in zip(*padded, strict=True)), self._caption()])

    def _repr_html_(self) -> str:
        from html import escape

        rows = [
            "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in row) + "</tr>"
            for number, row in enumerate(zip(*self._shown(), strict=True))
            for tag in ["td" if number else "th"]
        ]
        # The classes keep a notebook from reading $...$ as mathematics.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><thead>{"".join(rows[:1])}</thead>'
            f"<tbody>{''.join(rows[1:])}</tbody></table><small>{self._caption()}</small>"
        )


class Cursor:
    """Rows that are computed as they are read, once: by a loop over its batches, or by a reader of Arrow."""

    def __init__(self, rows: _native.Rows) -> None:
        self._rows: _native.Rows | None = rows
        self._stream: object = None

    def _open_rows(self) -> _native.Rows:
        if self._rows is None:
            raise UsageError("this cursor was closed, or handed to a reader of Arrow")
        return self._rows

    def fetch(self, count: int = 2**63) -> Any:
        """Up to `count` more rows, as a Table, or as a list if they are no records. Empty after the last."""
        return self._open_rows().fetch(count)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        batch = self.fetch(BATCH_ROWS)
        if len(batch) == 0:
            raise StopIteration
        return batch

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        # DuckDB asks twice, first for the types.
        if self._stream is None:
            self._stream, self._rows = self._open_rows().arrow_stream(), None
        return self._stream

    def close(self) -> None:
        """Lets go of its files and connections."""
        self._rows = self._stream = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
