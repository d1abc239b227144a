"""What a data frame's own Arrow stream would get wrong."""

import sys
from typing import Any


def with_index_as_columns(frame: Any) -> Any:
    """Its own stream drops an index of evenly spaced keys, and adds the numbers of filtered rows."""
    index = frame.index
    if index.names == [None] and index.dtype.kind in "iu":
        return frame if isinstance(index, sys.modules["pandas"].RangeIndex) else frame.reset_index(drop=True)
    names = [f"{name}_index" if name in frame.columns else name for name in index.names]
    return frame.rename_axis(names).reset_index()


def stream_of(frame: Any) -> object:
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas is not None and isinstance(frame, pandas.DataFrame):
        frame = with_index_as_columns(frame)
    elif polars is not None and isinstance(frame, polars.DataFrame | polars.Series):
        types = frame.schema if isinstance(frame, polars.DataFrame) else {frame.name: frame.dtype}
        # They would arrive as their addresses.
        if objects := [name for name, kind in types.items() if kind == polars.Object]:
            raise TypeError(f"column {objects[0]} holds Python objects: convert or drop it first")
    return frame.__arrow_c_stream__()
