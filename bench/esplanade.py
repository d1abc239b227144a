"""Runs the scripts in examples/ with the spl command, in the folder of prepared files."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.answers import BenchError, Rows, Timing, best_of
from bench.data import Data

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("SPL", ROOT / "build/release/bin/spl")).resolve()
PACKAGE_FOLDER = PROGRAM.parent.parent / "python"
sys.path.append(str(PACKAGE_FOLDER))

Profile = dict[str, dict[str, float]]  # By cell, then by column of --profile.


@dataclass(frozen=True)
class Finished:
    seconds: float
    stdout: str
    stderr: str

    @property
    def timing(self) -> Timing:
        result = json.loads(self.stdout)
        rows: Rows = [list(record.values()) for record in result] if isinstance(result, list) else []
        return Timing(self.seconds, rows)


def run_process(command: Sequence[str | Path]) -> Finished:
    start = time.perf_counter()
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if process.returncode != 0:
        raise BenchError(f"{' '.join(map(str, command))} gave status {process.returncode}\n{process.stderr}")
    return Finished(seconds, process.stdout, process.stderr)


@dataclass(frozen=True)
class Esplanade:
    """`words` are more options and `name=value` arguments. A script is named as in `q1/query`."""

    data: Data
    threads: int
    repeats: int
    reuse: bool

    def version(self) -> str:
        return run_process([PROGRAM, "--version"]).stdout.split()[-1]

    def run(self, script: str, *words: str) -> Timing:
        """The whole process, once."""
        return run_process(self._command(script, words)).timing

    def time(self, script: str, *words: str) -> Timing:
        """The whole process, warm."""
        return best_of(self.repeats, lambda: self.run(script, *words))

    def time_cells(self, script: str, cells: Sequence[str], *words: str) -> Timing:
        """These cells alone, warm: for work in memory."""

        def run() -> Timing:
            timing, profile = self.profile(script, *words)
            return Timing(sum(profile[cell]["ms"] for cell in cells) / 1e3, timing.rows)

        return best_of(self.repeats, run)

    def profile(self, script: str, *words: str) -> tuple[Timing, Profile]:
        finished = run_process(self._command(script, ["--profile", *words]))
        return finished.timing, {cell["cell"]: cell for cell in json.loads(finished.stderr.splitlines()[-1])}

    def run_with_peak(self, script: str, *words: str) -> tuple[Timing, int]:
        """Adds the peak resident bytes. GNU time measures them, as our own child would inherit our peak."""
        finished = run_process(["time", "--format=%M", *self._command(script, words)])
        return finished.timing, int(finished.stderr.splitlines()[-1]) * 1024

    def prepare(self, name: str, source: Path, script: str, *words: str) -> Path:
        """The file `name`, which the script makes from `source`."""
        return self.data.prepare(name, source, lambda _: self.run(script, *words), self.reuse)

    def _command(self, script: str, words: Sequence[str]) -> list[str | Path]:
        folders = [f"--main-path={self.data.work}", f"--temp-dir={self.data.work}"]
        threads = [] if any(word.startswith("--threads") for word in words) else [f"--threads={self.threads}"]
        return [PROGRAM, "--format=json", *folders, *threads, ROOT / "examples" / f"{script}.spl", *words]


def total(profile: Profile, column: str) -> float:
    return sum(cell[column] for cell in profile.values())
