"""Writes man pages and shell completions from what the command says of itself.

Usage: manuals.py SPL SHARE, where SPL is the program and SHARE the folder to fill.
"""

import gzip
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# CLI11 puts the help on a line of its own when the names are long.
OPTION = re.compile(r"^  (-\S+)(?: (?!Excludes)(\S+))?(?: Excludes: \S+)?(?:  +|\n {24})(.*)$", re.M)


@dataclass(frozen=True)
class Option:
    names: list[str]
    value: str  # Such as FILE. Empty for a flag.
    help: str
    choices: list[str]


@dataclass(frozen=True)
class Page:
    """The help of the program, or of one of its subcommands."""

    word: str
    text: str
    options: list[Option]
    actions: list[str]  # The words that may follow a subcommand.


def output(*command: str | Path) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def read_page(program: Path, *words: str) -> Page:
    def choices(name: str, value: str) -> list[str]:
        # A wrong choice is answered with the right ones. --help keeps any other option from running.
        listed = re.search(
            r"The choices are (.*)\.", output(program, *words, name, "?", "--help") if value else ""
        )
        return listed[1].split(", ") if listed else []

    text = output(program, *words, "--help")
    options = [
        Option(names.split(","), value, help_text, choices(names.split(",")[0], value))
        for names, value, help_text in OPTION.findall(text)
    ]
    if not options:
        sys.exit(f"{program} {' '.join(words)} --help lists no options:\n{text}")
    actions = re.findall(rf"^(?:Usage:| +) {' '.join([program.name, *words])} ([a-z]+)", text, re.M)
    return Page(" ".join(words), text, options, actions)


def read_pages(program: Path) -> list[Page]:
    first = read_page(program)
    return [first, *(read_page(program, word) for word in first.actions)]


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return re.sub(r"^\.", r"\\&.", escaped, flags=re.M)


def man_section(page: Page) -> list[str]:
    lines = []
    for paragraph in page.text.strip().split("\n\n"):
        if paragraph.startswith("Options:"):
            for option in page.options:
                names = ", ".join(rf"\fB{roff(name)}\fR" for name in option.names)
                lines += [".TP", rf"{names} \fI{roff(option.value)}\fR", roff(option.help)]
        elif "\n  " in paragraph or paragraph.startswith("Usage:"):
            lines += [".PP", ".nf", roff(paragraph), ".fi"]
        else:
            lines += [".PP", roff(paragraph)]
    return lines


def man_page(name: str, pages: list[Page], version: str) -> str:
    summary = pages[0].text.partition("\n")[0].rstrip(".")
    lines = [f'.TH {name.upper()} 1 "" "Esplanade {version}"', ".SH NAME", rf"{name} \- {roff(summary)}"]
    for page in pages:
        lines += [f".SH {f'{name} {page.word}'.upper() if page.word else 'DESCRIPTION'}", *man_section(page)]
    if len(re.findall("^.TP$", "\n".join(lines), re.M)) != sum(page.text.count("\n  -") for page in pages):
        sys.exit(f"The help of {name} has an option whose layout {__file__} does not know.")
    other = "esprocx" if name == "spl" else "spl"
    lines += [".SH SEE ALSO", rf"\fB{other}\fR(1), and the guides in share/doc/esplanade/docs."]
    return "\n".join(lines) + "\n"


def bash_completion(name: str, pages: list[Page]) -> str:
    """Where it offers nothing, bash offers file names."""
    cases = []
    for page in [*pages[1:], pages[0]]:
        under = page.word or "*"
        for option in filter(lambda option: option.value, page.options):
            before = "|".join(f"{under}:*:{option_name}" for option_name in option.names)
            offer = "-d" if option.value == "FOLDER" else f"-W '{' '.join(option.choices)}'"
            cases.append(f"    {before}) offer=({offer}) ;;")
        names = " ".join(option_name for option in page.options for option_name in option.names)
        cases.append(f"    {under}:-:*) offer=(-W '{names}') ;;")
        if page.word == "help":
            cases.append("""    help:*) offer=(-W "$("$1" help | grep '^  ' | grep -oE '\\w+')") ;;""")
        elif page.word:
            cases.append(f"    {under}:*) ((COMP_CWORD > 2)) || offer=(-W '{' '.join(page.actions)}') ;;")
    cases.append(f"    *) ((COMP_CWORD > 1)) || offer=(-f -W '{' '.join(pages[0].actions)}') ;;")
    body = "\n".join(cases)
    return f"""_{name}() {{
  local offer=(-W '')
  case ${{COMP_WORDS[1]}}:${{2:0:1}}:$3 in
{body}
  esac
  mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$2" | sort -u)
}}
complete -o default -o filenames -F _{name} {name}
"""


def zsh_completion(name: str, pages: list[Page]) -> str:
    def arguments(page: Page) -> str:
        specs = []
        for option in page.options:
            files = {"FILE": "_files", "NEW": "_files", "FOLDER": "_files -/"}.get(option.value, " ")
            offer = f"({' '.join(option.choices)})" if option.choices else files
            explanation = re.sub(r"[\[\]:]", r"\\\g<0>", option.help).replace("'", r"'\''")
            value = f":{option.value}:{offer}" if option.value else ""
            specs += [f"'{option_name}[{explanation}]{value}'" for option_name in option.names]
        first = f"'1: :{{compadd {' '.join(page.actions)}; _files}}'"
        return " \\\n      ".join(["_arguments", *specs, first, "'*: :_files'"])

    cases = "".join(
        f"  1:{page.word})\n    shift words; ((CURRENT--))\n    {arguments(page)} ;;\n" for page in pages[1:]
    )
    cases += f"  *)\n    {arguments(pages[0])} ;;\n"
    return f"#compdef {name}\ncase $((CURRENT > 2)):$words[2] in\n{cases}esac\n"


def main(spl: Path, share: Path) -> None:
    version = output(spl, "--version").split()[-1]
    for program in (spl, spl.with_name("esprocx")):
        name = program.name
        pages = read_pages(program) if program == spl else [read_page(program)]
        files = {
            f"man/man1/{name}.1.gz": gzip.compress(man_page(name, pages, version).encode(), mtime=0),
            f"bash-completion/completions/{name}": bash_completion(name, pages).encode(),
            f"zsh/vendor-completions/_{name}": zsh_completion(name, pages).encode(),
        }
        for path, content in files.items():
            (share / path).parent.mkdir(parents=True, exist_ok=True)
            (share / path).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
