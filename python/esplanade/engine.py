"""An engine, for repeated calls."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from . import _native
from ._native import Script

Path = str | os.PathLike[str]


class Engine:
    """Runs scripts from any number of threads. They share its `env` values, locks and functions.

    `memory_limit` is in bytes, and holds for all the engines of the process. `threads` is for each run.
    """

    def __init__(
        self,
        config: Path | None = None,
        *,
        main_path: Path = "",
        temp_dir: Path = "",
        threads: int = 0,
        memory_limit: int = 0,
    ) -> None:
        config = None if config is None else os.fspath(config)
        self._native = _native.open(config, os.fspath(main_path), os.fspath(temp_dir), threads, memory_limit)
        self._recent = lru_cache(maxsize=128)(self._native.expression)

    def eval(self, expression: str, /, *values: object, **variables: object) -> Any:
        """The value of an expression. `values` are ?1, ?2 and so on."""
        return self._recent(expression)(*values, **variables)

    def run(self, script: Path, /, *values: object, **parameters: object) -> Any:
        """The result of a script file. `values` fill its parameters in order."""
        return self.prepare_file(script)(*values, **parameters)

    def prepare(self, expression: str) -> Script:
        """An expression, to call with what `eval` takes."""
        return self._recent(expression)

    def prepare_file(self, script: Path) -> Script:
        """A script file, to call with what `run` takes. It is read again when it has changed."""
        return self._native.file(os.fspath(script))

    def prepare_grid(self, text: str, name: str = "") -> Script:
        """The text of a script, to call with what `eval` takes. `name` is for messages."""
        return self._native.grid(text, name)

    def register(self, name: str, function: Callable[..., object]) -> None:
        """Lets scripts call the function as invoke(name,arg,...)."""
        self._native.register(name, function)

    def cancel(self) -> None:
        """Stops the runs and cursor reads that other threads have under way. They raise Cancelled."""
        self._native.cancel()


@cache
def default_engine() -> Engine:
    """The engine of `esplanade.eval`, `esplanade.run` and %%spl."""
    return Engine()
