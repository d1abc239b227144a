"""The cell magic %%spl, which runs a grid."""

from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, cell_magic, magics_class
from IPython.core.magic_arguments import argument, magic_arguments, parse_argstring

from .engine import default_engine


@magics_class
class GridMagics(Magics):
    @magic_arguments()
    @argument("names", nargs="*", help="Variables of the notebook that the grid may read.")
    @argument("-o", "--out", help="A variable to keep the result in.")
    @cell_magic
    def spl(self, line: str, cell: str) -> Any:
        """Runs the cell as a grid. Four blanks at the start of a line stand for a TAB."""
        assert self.shell is not None
        options = parse_argstring(self.spl, line)
        names = options.names
        namespace = self.shell.user_ns
        if unknown := [name for name in names if name not in namespace]:
            raise UsageError(f"the notebook has no variable named {unknown[0]}")
        lines = cell.splitlines(keepends=True)
        grid = "".join("\t" * ((len(text) - len(text.lstrip(" "))) // 4) + text.lstrip(" ") for text in lines)
        result = default_engine().prepare_grid(grid)(**{name: namespace[name] for name in names})
        if options.out:
            namespace[options.out] = result
        return result


def install(shell: InteractiveShell) -> None:
    shell.register_magics(GridMagics)
