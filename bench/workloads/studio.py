"""The workbench as a user meets it, in headless Chromium. studio/test/speed.ts does the timing."""

import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.answers import BenchError
from bench.esplanade import PROGRAM, ROOT
from bench.harness import Bench
from bench.report import Line, Target, duration

FIGURES = {
    "start": ("From the command to a page that lists the files", 1.0),
    "cell": ("From Ctrl+Enter to a small cell's value", 0.1),
    "page": ("From Enter to a distant page of 10 million rows", 0.1),
    "busy": ("From an arrow key to the next cell, while a query takes every core", 0.1),
}


def measure(_: Bench) -> Iterator[Line]:
    with tempfile.NamedTemporaryFile() as output:
        path = f"{ROOT / 'build/node/bin'}:{os.environ['PATH']}"
        done = subprocess.run(
            [ROOT / "studio/node_modules/.bin/playwright", "test", "--project", "speed"],
            cwd=ROOT / "studio",
            env=os.environ | {"FIGURES": output.name, "SPL": str(PROGRAM), "PATH": path},
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            raise BenchError(done.stdout + done.stderr)
        times = json.loads(Path(output.name).read_text())
    for name, (what, limit) in FIGURES.items():
        median, slowest = statistics.median(times[name]), max(times[name])
        target = Target(f"under {duration(limit)}", f"slowest {duration(slowest)}", slowest < limit)
        yield Line(f"{what}, median of {len(times[name])}", duration(median), target)
