"""The names of fields in SPL's text, and of a file group's zones."""

import re
from pathlib import Path


def quoted(name: str) -> str:
    return "'" + name.replace("\\", "\\\\").replace("'", "\\'") + "'"


def zones_of(group: Path) -> list[int]:
    found = (
        re.fullmatch(rf"(0|[1-9]\d*)\.{re.escape(group.name)}", file.name) for file in group.parent.iterdir()
    )
    return sorted(int(match[1]) for match in found if match)
