"""What a run raises and warns of."""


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
