"""Each install runs the main job, outside the checkout and with an empty environment."""

import gzip
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import duckdb
import pytest

from bench.answers import require_agreement
from bench.esplanade import PROGRAM, ROOT
from bench.tables import LINEITEM
from bench.workloads.q1 import STANDARD_CUTOFF, query

DIST = ROOT / "dist"
JOB = ["text-to-ctx.spl", "query.spl"]
PARQUET = '(T("t.parquet":3.new(~:id)),T("t.parquet").sum(id))'


def built(pattern):
    (path,) = DIST.glob(pattern)
    return path


def tool(*command):
    """With the user's environment, which may name a mirror of a registry."""
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="session")
def lineitem(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tpch")
    generator = Path(sys.executable).with_name("tpchgen-cli")
    tool(generator, "--scale-factor=0.01", "--tables=lineitem", f"--output-dir={folder}", "--quiet")
    return folder / "lineitem.tbl"


@pytest.fixture(scope="session")
def answer(lineitem):
    table = f"read_csv('{lineitem}', auto_detect = false, columns = {LINEITEM.text_columns}, delim = '|')"
    return duckdb.sql(f"with lineitem as (from {table}) {query(STANDARD_CUTOFF).sql}").fetchall()


class User:
    """Has a folder with TPC-H's lineitem as text, and the scripts that load it and run Q1."""

    def __init__(self, home, answer):
        self.home = home
        self.answer = answer

    def run(self, *command, **variables):
        environment = {"PATH": "/usr/bin:/bin", "HOME": self.home, "LANG": "C.UTF-8"} | variables
        done = subprocess.run(
            command, cwd=self.home, env=environment, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def check_q1(self, output):
        rows = [line.split("\t") for line in output.splitlines() if re.match(r"[ANR]\t", line)]
        require_agreement([[*row[:2], *map(float, row[2:])] for row in rows], self.answer, "DuckDB")

    def check_commands(self, prefix):
        assert self.run(prefix / "bin/esprocx", JOB[0], "lineitem.tbl") == ""
        self.check_q1(self.run(prefix / "bin/spl", "--format=tsv", JOB[1]))
        assert self.run(prefix / "bin/spl", "-e", PARQUET) == "6\n"

    def check_wheel(self, requirement):
        venv = self.home / "venv"
        tool(sys.executable, "-m", "venv", venv)
        tool(venv / "bin/pip", "install", "--disable-pip-version-check", requirement)
        self.check_commands(venv)
        code = f"import esplanade, pyarrow\nrows = pyarrow.table(esplanade.run('{JOB[1]}')).to_pylist()\n"
        code += "for row in rows: print(*row.values(), sep='\\t')"
        self.check_q1(self.run(venv / "bin/python", "-c", code))


@pytest.fixture
def user(tmp_path, lineitem, answer):
    for path in [lineitem, *(ROOT / "examples/q1" / script for script in JOB)]:
        shutil.copy(path, tmp_path)
    return User(tmp_path, answer)


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """Moved after it was installed, so nothing in it can rely on where it is."""
    folder = tmp_path_factory.mktemp("prefix")
    tool("cmake", "--install", PROGRAM.parent.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="session")
def deb(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    tool("dpkg-deb", "--extract", built("esplanade_*.deb"), root)
    return root / "usr"


@pytest.mark.parametrize("install", ["prefix", "deb"])
def test_commands(install, user, request):
    prefix = request.getfixturevalue(install)
    user.check_commands(prefix)
    for binary in [prefix / "bin/spl", *prefix.glob("lib/*.so")]:
        for library in re.findall(r"=> (\S+)", user.run("ldd", binary)):
            assert library.startswith((str(prefix), "/lib", "/usr/lib")), binary
    assert (prefix / "share/esplanade/studio/index.html").exists()


def test_a_c_program_built_with_cmake(prefix, user):
    shutil.copytree(ROOT / "examples/c", user.home / "c")
    cmake = shutil.which("cmake")
    user.run(cmake, "-S", "c", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    user.run(cmake, "--build", "build")
    user.check_q1(user.run("build/run_script", *JOB))


def test_a_c_program_built_with_pkg_config(prefix, user):
    shutil.copy(ROOT / "examples/c/run_script.c", user.home)
    flags = user.run(
        "pkg-config", "--cflags", "--libs", "esplanade", PKG_CONFIG_PATH=prefix / "lib/pkgconfig"
    )
    user.run("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "run_script.c", *flags.split())
    user.check_q1(user.run("./a.out", *JOB, LD_LIBRARY_PATH=prefix / "lib"))


def test_apt_can_install_the_deb(user):
    package = built("esplanade_*.deb")
    assert "Inst esplanade" in user.run("apt-get", "install", "--simulate", "--reinstall", package)
    assert "libfmt" in user.run("dpkg-deb", "--field", package, "Depends")


def test_the_man_pages(deb, user):
    page = user.run("man", "--warnings", "spl", MANPATH=deb / "share/man", MANWIDTH="200")
    for part in ["--memory-limit SIZE", "SPL ETL", "--salvage NEW", "Exit status"]:
        assert part in page
    assert rb"\-r" in gzip.decompress((deb / "share/man/man1/esprocx.1.gz").read_bytes())


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("spl --mem", "--memory-limit"),
        ("spl conv", "convert"),
        ("spl que", "query.spl"),
        ("spl query.spl --format js", "json jsonl"),
        ("spl inspect --ve", "--verify"),
        ("spl etl ta", "tables"),
        ("spl help groupx", "groupx"),
        ("esprocx -r", "-r"),
    ],
)
def test_bash_completion(deb, user, line, offered):
    words = line.split()
    script = f"""source {deb}/share/bash-completion/completions/{words[0]}
        COMP_WORDS=({line}) COMP_CWORD={len(words) - 1}
        _{words[0]} {deb}/bin/{words[0]} {words[-1]} {words[-2]}
        echo "${{COMPREPLY[*]}}" """
    assert user.run("bash", "-c", script) == f"{offered}\n"


def test_the_jar(deb, user):
    jar = shutil.copy(built("esplanade-jdbc-*.jar"), user.home)
    shutil.copy(ROOT / "examples/java/RunScript.java", user.home)
    java = [shutil.which("java"), "-cp", jar]
    user.check_q1(user.run(*java, "RunScript.java", *JOB))

    # A machine that runs it may have none of the libraries that this one has.
    log = user.home / "linker"
    (user.home / "parquet.spl").write_text(f"={PARQUET}")
    with pytest.raises(AssertionError, match=r"esplanade\.home"):
        user.run(*java, "RunScript.java", "parquet", LD_DEBUG="libs", LD_DEBUG_OUTPUT=log)
    loaded = re.findall(
        r"calling init: (\S+)", "".join(path.read_text() for path in user.home.glob("linker.*"))
    )
    held = {Path(name).name for name in zipfile.ZipFile(jar).namelist() if ".so" in name}
    assert {Path(path).name for path in loaded if re.search(r"/esplanade\d+/", path)} == held
    assert any(name.startswith("libfmt") for name in held)

    assert user.run(*java, f"-Desplanade.home={deb}", "RunScript.java", "parquet") == "6\n"


def test_the_wheel(user):
    user.check_wheel(built("esplanade-*.whl"))


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")
def test_pip_install_from_git(user, monkeypatch):
    """It takes the last commit. To save a whole build, it links the engine's objects as they are here."""
    monkeypatch.setenv("ESPLANADE_OBJECTS", str(PROGRAM.parent.parent))
    user.check_wheel(f"esplanade @ git+file://localhost{ROOT}")
