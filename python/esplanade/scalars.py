"""Dates, times, decimals and the other values that the native module leaves to Python."""

import os
import sys
import warnings
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from . import _native
from .errors import ScriptWarning

EPOCH = datetime(1970, 1, 1)
MILLISECOND = timedelta(milliseconds=1)


def datetime_of(millis: int) -> datetime:
    return EPOCH + millis * MILLISECOND


def date_of(days: int) -> date:
    return EPOCH.date() + timedelta(days)


def time_of(millis: int) -> time:
    return datetime_of(millis).time()


def millis_of(moment: datetime) -> int:
    if moment.tzinfo is not None:
        warnings.warn("a moment with a time zone was moved to UTC", ScriptWarning, stacklevel=4)
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    millis, rest = divmod(moment - EPOCH, MILLISECOND)
    if rest:
        warnings.warn("a moment was cut to the millisecond", ScriptWarning, stacklevel=4)
    return millis


def plain_values(numpy: Any, array: Any) -> object:
    if names := array.dtype.names:
        if array.ndim > 0:
            return list(array)
        return {name: array[name] for name in names}
    if array.dtype.kind == "f":
        return array.astype(float).tolist()
    if array.dtype.kind != "M":
        return array.tolist()
    # As a list, nanoseconds and years that Python lacks would turn into plain integers.
    years = array.astype("datetime64[Y]")
    if numpy.any((years < numpy.datetime64("0001")) | (years > numpy.datetime64("9999"))):
        raise ValueError("a date must lie in the years 1 to 9999")
    is_fine = numpy.datetime_data(array.dtype)[0].endswith("s")
    return (array.astype("datetime64[us]") if is_fine else array).tolist()


def taken_apart(value: object) -> tuple[int | None, object]:
    """A type of the C API and what stands for the value there, or None and a plainer value."""
    pandas, numpy = sys.modules.get("pandas"), sys.modules.get("numpy")
    if pandas is not None and (value is pandas.NA or value is pandas.NaT):
        return None, None
    if pandas is not None and isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray):
        return None, pandas.Series(value)
    if numpy is not None and isinstance(value, numpy.generic | numpy.ndarray):
        if value.dtype.kind == "m":
            raise TypeError("SPL has no durations: pass a number of days or seconds")
        return None, plain_values(numpy, value)
    match value:
        case datetime():
            return _native.DATETIME, millis_of(value)
        case date():
            return _native.DATE, (value - EPOCH.date()).days
        case time():
            return _native.TIME, millis_of(datetime.combine(EPOCH, value)) % 86_400_000
        case Decimal():
            return _native.DECIMAL, str(value)
        case os.PathLike():
            return None, os.fsdecode(value)
        case bytearray() | memoryview():
            return None, bytes(value)
        case range():
            return None, list(value)
        case Mapping():
            return None, dict(value)
    if hasattr(value, "to_pylist"):
        return None, value.to_pylist()
    raise TypeError(f"SPL has no value for a {type(value).__name__}")
