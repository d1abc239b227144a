"""What runs on the executors. It imports little, as each of their Python workers must load it."""

from collections.abc import Iterable, Iterator

from .. import _native
from ..results import Table

Piece = tuple[int, bytes]  # Its bucket and its bytes.
REPORT = -2
ROWS = -1


def pieces_in(table: Table) -> list[Piece]:
    return list(zip(table["bucket"], table["bytes"], strict=True))


def run_part(plan: bytes, part: int) -> list[Piece]:
    return pieces_in(_native.run_part(plan, part))


def run_small_part(plan: bytes, most_bytes: int, part: int) -> list[Piece] | None:
    pieces = run_part(plan, part)
    return pieces if sum(len(data) for _, data in pieces) <= most_bytes else None


def combine(plan: bytes, pieces: Iterable[Piece]) -> Iterator[Piece]:
    if records := [{"bytes": data} for _, data in pieces]:
        yield from pieces_in(_native.combine_pieces(plan, records))
