"""esProc's command line, which the program takes under the name esprocx."""

import subprocess

import pytest

from bench.esplanade import PROGRAM


@pytest.fixture
def esprocx(tmp_path):
    def run(*words, grid="", status=0):
        command = [PROGRAM.with_name("esprocx"), *words]
        done = subprocess.run(command, cwd=tmp_path, input=grid, capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    return run


def test_the_result_is_printed_only_under_r(esprocx, tmp_path):
    (tmp_path / "job.spl").write_text('#n=1\n>output("working")\n=n.new(~:id,~*~:square)\n')
    assert esprocx("job.spl", "2") == "working\n"
    assert esprocx("-r", "job.spl", "2") == "working\nid\tsquare\n1\t1\n2\t4\n"


def test_a_job_without_r_still_writes_its_files(esprocx, tmp_path, spl):
    (tmp_path / "job.spl").write_text('=file("t.ctx").create(#id).append(3.new(~:id).cursor())\n')
    assert esprocx("job") == ""
    assert spl("-e", 'T("t.ctx").len()') == "3\n"


def test_arguments_go_by_position_whatever_they_look_like(esprocx, tmp_path):
    (tmp_path / "job.spl").write_text("#a=\n#b=\n#c=\n#d=\nreturn [a,b+1,c.sum(),month(d)]\n")
    assert esprocx("-r", "job.spl", "b=1", "-5", "[1,2]", "2031-03-09") == "b=1\n-4\n3\n3\n"


def test_a_grid_on_standard_input(esprocx):
    grid = "0\nfor 4\t>A1+=A2\nreturn A1\n"
    assert esprocx("-c", grid=grid) == ""
    assert esprocx("-r", "-c", grid=grid) == esprocx("-c", "-R", grid=grid) == "10\n"


def test_an_expression_or_sql_in_place_of_a_file(esprocx, tmp_path):
    (tmp_path / "t.csv").write_text("k,v\na,1\na,2\n")
    assert esprocx("-r", "=7\\2", "+", "1") == "4\n"
    assert esprocx("-r", "SELECT", "k,", "sum(v) s\nfrom", "t.csv", "group by k") == "k\ts\na\t3\n"


def test_a_script_is_found_in_the_configured_paths(esprocx, tmp_path):
    (tmp_path / "jobs").mkdir()
    (tmp_path / "jobs/nightly.spl").write_text("=6*7\n")
    (tmp_path / "raqsoftConfig.xml").write_text(
        "<Config><Runtime><Esproc><splPathList><splPath>jobs</splPath></splPathList></Esproc></Runtime></Config>"
    )
    assert esprocx("-r", "nightly") == "42\n"


def test_several_results_are_printed_in_turn(esprocx):
    assert esprocx("-r", "-c", grid='return 2.new(~:id).cursor(),"done"') == "id\n1\n2\ndone\n"


@pytest.mark.parametrize(
    ("grid", "printed"),
    [
        ("=1\t=2\nreturn A1\treturn B1", "1\n2\n"),
        ("result 1,2\nfor 3\t=@+A2\nresult B2\n>output(0)", "1\n2\n6\n"),
        ("if true\treturn 1\treturn 2\telse\treturn 3\nreturn 4", "1\n2\n"),
        ("if true\treturn 1\n>output(0)\nreturn 2", "1\n"),
        ("for 5000\tif A1>4000\treturn A1\n\treturn 0\nreturn 2", "0\n"),
        ("for 5000\tif A1>4000\treturn A1\nreturn 2", "4001\n"),
        ("return 1\n>output(0)\nfunc\treturn 2", "1\n"),
        ("return 1\nend\nreturn 2", "1\n"),
    ],
)
def test_a_script_goes_on_to_a_return_in_the_same_block(esprocx, grid, printed):
    assert esprocx("-r", "-c", grid=grid) == printed


def test_the_init_script_runs_first(esprocx, tmp_path):
    (tmp_path / "init.spl").write_text(">env(rate,7)\n")
    (tmp_path / "spl.toml").write_text('init_scripts = ["init"]\n')
    assert esprocx("-r", "=rate*6") == "42\n"


def test_failures_have_their_status(esprocx):
    assert "cell A1" in esprocx("-c", grid="=nothing()\n", status=1)
    assert "cannot read the script absent.splx" in esprocx("absent.splx", status=2)
    assert "no option -x" in esprocx("-x", "job.spl", status=2)
    assert "no script was given" in esprocx("-r", status=2)
