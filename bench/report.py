"""A workload's figures, and their table in docs/performance.md."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Target:
    text: str
    figure: str = ""  # Empty, with `met` None, if the peer that it needs did not run.
    met: bool | None = None


@dataclass(frozen=True)
class Line:
    what: str
    ours: str
    target: Target
    peers: Mapping[str, str] = field(default_factory=dict)


def duration(seconds: float) -> str:
    if seconds < 1e-4:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.2f} s"


def megabytes(size: float) -> str:
    return f"{size / 2**20:,.0f} MB"


def at_least(times: float, of_what: str, ratio: float | None) -> Target:
    text = f"{times:g} times {of_what}"
    return Target(text) if ratio is None else Target(text, f"{ratio:.2f} times", ratio >= times)


def at_most(times: float, of_what: str, ratio: float) -> Target:
    return Target(f"at most {times:g} times {of_what}", f"{ratio:.2f} times", ratio <= times)


def table(lines: Sequence[Line], conditions: str) -> str:
    peers = list(dict.fromkeys(name for line in lines for name in line.peers))
    rows = [["What", "Esplanade", *peers, "Target", "Figure", "Met"]]
    rows.append(["---"] * len(rows[0]))
    for line in lines:
        theirs = [line.peers.get(name, "") for name in peers]
        verdict = {True: "yes", False: "**no**", None: ""}[line.target.met]
        rows.append([line.what, line.ours, *theirs, line.target.text, line.target.figure, verdict])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{conditions}\n"


def rewrite(page: Path, workload: str, content: str) -> None:
    """Replaces what stands between the workload's two marks. A new workload gets a section at the end."""
    start, end = f"<!-- {workload} -->\n", f"<!-- /{workload} -->\n"
    text = page.read_text()
    if start not in text:
        text += f"\n## {workload}\n\n{start}{end}"
    page.write_text(re.sub(f"{start}.*?{end}", lambda _: start + content + end, text, flags=re.DOTALL))
