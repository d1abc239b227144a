"""What a run raises, warns of and prints."""

import sys
import warnings


class Error(Exception):
    """A fault in a script, its data or its files. `script` and `cell` are empty where it has no place."""

    def __init__(self, message: str, script: str = "", cell: str = "") -> None:
        super().__init__(message)
        self.script = script
        self.cell = cell


class UsageError(Error, ValueError):
    """A call that does not fit the script, such as an unknown parameter."""


class Cancelled(Error):
    """Engine.cancel stopped the run."""


class ScriptWarning(UserWarning):
    """Something valid that is probably not what was meant."""


def show_warning(text: bytes) -> None:
    warnings.warn(text.decode(errors="replace"), ScriptWarning, stacklevel=3)


def show_output(text: bytes) -> None:
    if sys.stdout is not None:
        sys.stdout.write(text.decode(errors="replace"))
