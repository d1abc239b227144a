"""The commands `spl` and `esprocx`. Each hands the process over to the program in the package."""

import os
import sys
from pathlib import Path

from . import _native


def start(name: str) -> None:
    os.execv(Path(_native.__file__).parent / "bin" / "spl", [name, *sys.argv[1:]])


def spl() -> None:
    start("spl")


def esprocx() -> None:
    start("esprocx")


if __name__ == "__main__":
    spl()
