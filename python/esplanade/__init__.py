"""Runs SPL, the grid language of esProc, on Python's values and tables."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any

from . import _native
from ._native import Script
from .engine import Engine, default_engine
from .errors import Cancelled, Error, ScriptWarning, UsageError
from .results import Cursor, Table

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

__all__ = [
    "Cancelled",
    "Cursor",
    "Engine",
    "Error",
    "Script",
    "ScriptWarning",
    "Table",
    "UsageError",
    "default_engine",
    "eval",
    "run",
]
__version__ = _native.version()


def eval(expression: str, /, *values: object, **variables: object) -> Any:
    """The value of an expression, on the default engine. `values` are ?1, ?2 and so on."""
    return default_engine().eval(expression, *values, **variables)


def run(script: str | os.PathLike[str], /, *values: object, **parameters: object) -> Any:
    """The result of a script file, on the default engine."""
    return default_engine().run(script, *values, **parameters)


def load_ipython_extension(shell: InteractiveShell) -> None:
    from .notebook import install

    install(shell)


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()) is not None:
    load_ipython_extension(_shell)
