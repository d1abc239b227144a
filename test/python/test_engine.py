import multiprocessing
import pickle
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import esplanade
import pytest
from IPython.core.interactiveshell import InteractiveShell


def python(code, **options):
    prefix = f"import sys; sys.path.insert(0, {str(Path(esplanade.__file__).parent.parent)!r})\n"
    return subprocess.Popen(
        [sys.executable, "-c", prefix + code], text=True, stdout=subprocess.PIPE, **options
    )


def test_a_script_takes_parameters_and_is_reloaded(engine):
    script = Path("report.spl")
    script.write_text("#year=2000\n#step=1\nreturn year+step,step\n")
    prepared = engine.prepare_file("report")
    assert (prepared.parameters, prepared(), prepared(2024, step=2)) == (
        ["year", "step"],
        (2001, 1),
        (2026, 2),
    )
    script.write_text("#year=2000\n#step=1\nreturn year-step,step\n")
    assert prepared() == esplanade.run(script) == (1999, 1)
    with pytest.raises(esplanade.UsageError, match="The parameters are year"):
        prepared(yaer=1)


def test_an_error_names_its_cell(engine):
    with pytest.raises(esplanade.Error, match="report, cell B2") as caught:
        engine.prepare_grid("=1\n\t=A1.nothing()", "report")()
    assert pickle.loads(pickle.dumps(caught.value)).cell == "B2"
    with pytest.raises(esplanade.Error, match=r"missing\.spl"):
        engine.run("missing.spl")
    with pytest.raises(esplanade.Error, match="no value was given"):
        engine.eval("?+?", 1)
    with pytest.raises(esplanade.Error, match="needs a number"):
        engine.prepare_grid("=?\n=A1+?")(1, 2)
    with pytest.raises(esplanade.UsageError, match="name of a cell"):
        engine.eval("A1", A1=5)


def test_endless_recursion_is_an_error_on_a_small_stack(engine):
    threading.stack_size(512 << 10)
    try:
        with ThreadPoolExecutor(1) as pool, pytest.raises(esplanade.Error, match="too deeply"):
            pool.submit(engine.prepare_grid("func f(n)\treturn f(n+1)+1\n=f(1)")).result()
    finally:
        threading.stack_size(0)


def test_an_init_script_serves_every_thread(engine):
    Path("spl.toml").write_text('init_scripts = ["init"]')
    Path("twice.spl").write_text("#n=0\nreturn n*2")
    Path("init.spl").write_text(
        ">env(area,to(3).new(~:id,~*10:v).keys(id))\n"
        ">env(shop,to(3).new(~:id,~:a).keys(id).switch(a,area))\n"
        '>register("twice","twice.spl")'
    )
    ready = esplanade.Engine()
    Path("init.spl").unlink()
    look_up = ready.prepare("[twice(shop.find(?1).a.v),shop(1).a==area(1)]")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(look_up, [1, 2, 3] * 50)) == [[20, True], [40, True], [60, True]] * 50


def test_only_env_outlasts_a_run(engine):
    engine.eval("x=1,env(kept,[1]),env@j(kept,2),env@j(job,3),lock(1)")
    assert engine.eval("[ifv(x),kept,ifv(job),lock(1,0)]") == [False, [1], False, True]
    engine.eval("kept.insert(0,2)")
    with engine.eval("[1].cursor()"):  # The next run gets another session.
        assert engine.eval("kept") == [1, 2]
        engine.eval("env(kept)")
    assert engine.eval("ifv(kept)") is False
    assert engine.eval("env(rows,[1].cursor()),rows.fetch()") == [1]
    with pytest.raises(esplanade.Error, match="env keeps data, but no handles"):
        engine.eval("rows.fetch()")


def test_a_failed_run_leaves_no_table_and_no_rows(engine):
    with sqlite3.connect("a.db") as database:
        database.execute("create table t (n)")
    with pytest.raises(esplanade.Error):
        engine.eval(
            'file("a.ctx").create(#k),connect("jdbc:sqlite:a.db").execute@k("insert into t values (1)"),no'
        )
    assert engine.eval('connect("jdbc:sqlite:a.db").query@x("select * from t").len()') == 0
    assert not Path("a.ctx").exists()


def test_engines_keep_their_own_formats(engine):
    Path("other.toml").write_text('date_format = "dd.MM.yyyy"')
    other, text = esplanade.Engine("other.toml"), "string(date(2024,3,1))"
    assert [each.eval(text) for each in (other, engine, other)] == ["01.03.2024", "2024-03-01", "01.03.2024"]
    with other.eval("[1].cursor()"), pytest.raises(esplanade.Error, match="other date formats"):
        engine.eval(text)


def test_scripts_call_python(engine, capsys):
    engine.register("shop.total", lambda table, rate: sum(table["v"]) * engine.eval("?1", rate))
    engine.register("broken", lambda: 1 / 0)
    assert engine.eval('output("hi"),invoke(shop.total,[{v:1},{v:2}],10)') == 30
    assert capsys.readouterr().out == "hi\n"
    with pytest.raises(esplanade.Error, match="cell A1: ZeroDivisionError") as caught:
        engine.eval("invoke(broken)")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    with pytest.warns(esplanade.ScriptWarning, match="hides the field"):
        engine.eval("[{v:1}].(v)", v=2)


def test_another_thread_runs_meanwhile_and_cancels(engine):
    started = threading.Event()
    engine.register("started", started.set)
    with ThreadPoolExecutor(1) as pool:
        endless = pool.submit(engine.prepare_grid(">invoke(started)\nfor\t=1"))
        started.wait()
        assert engine.eval("1+1") == 2
        engine.cancel()
        assert isinstance(endless.exception(), esplanade.Cancelled)


def test_ctrl_c_interrupts():
    child = python(
        "import esplanade, signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "sys.stdout.reconfigure(line_buffering=True)\n"
        "try:\n"
        "    esplanade.default_engine().prepare_grid('>output(1)\\nfor\\t=1')()\n"
        "except KeyboardInterrupt:\n"
        "    print(esplanade.eval('1+1'))"
    )
    assert child.stdout.readline() == "1\n"
    child.send_signal(signal.SIGINT)
    assert child.communicate(timeout=60)[0] == "2\n"


def test_the_memory_limit_is_an_error():
    code = (
        "import esplanade\n"
        "try: esplanade.Engine(memory_limit=32 << 20).eval('to(50000000).(~*1.5)')\n"
        "except esplanade.Error as error: print(error)"
    )
    assert "limit of 32 MB" in python(code).communicate()[0]


def large_sum(_):
    return esplanade.eval("to(1000000).cursor().select(~>0).total(sum(~))")


def test_a_forked_child_has_its_own_threads():
    expected = large_sum(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(large_sum, [0]).get(60) == [expected]


def test_a_notebook_runs_a_grid():
    shell = InteractiveShell.instance()
    shell.run_cell("%load_ext esplanade\nrows = [{'v': 1}, {'v': 2}]")
    result = shell.run_cell(
        "%%spl rows -o out\n=create(w)\nfor rows\n    >A1.insert(0,A2.v*2)\nreturn A1"
    ).result
    assert result is shell.user_ns["out"] and result["w"] == [2, 4]
    assert "<td>4</td>" in shell.display_formatter.format(result)[0]["text/html"]


def test_the_package_brings_the_command():
    child = python("from esplanade.__main__ import spl; sys.argv[1:] = ['-e', '1+1']; spl()")
    assert child.communicate()[0] == "2\n"


def test_the_example_in_the_docs_runs(engine):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    names = {}
    exec(page.split("```python\n")[1].split("```")[0], names)
    assert names["totals"].height == 2
