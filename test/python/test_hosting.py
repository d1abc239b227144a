"""Ways in which a run could hang its host, or bring it down."""

import signal
import subprocess
import sys
import threading
import warnings

import esplanade
import pytest
from test_engine import python

ENDLESS = "to(900000).cursor().select(if(~==800000,invoke(ready),~<800000||sleep(1000))).new(~:a)"


@pytest.mark.parametrize(
    "work",
    [
        'while True: engine.eval("[decimal(1)]")',
        'engine.prepare_grid("for\\t=invoke(nap)")()',
        'engine.prepare_grid("fork to(4)\\tfor\\t=invoke(nap)")()',
        'engine.prepare_grid("for\\t=to(9000).@m(string(~)).id().len()")()',
    ],
)
def test_python_exits_while_a_daemon_thread_runs_scripts(work):
    child = python(
        f"""import esplanade, threading, time
engine = esplanade.Engine()
engine.register("nap", lambda: time.sleep(0.001))
def work():
    {work}
threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)""",
        stderr=subprocess.PIPE,
    )
    assert (child.communicate(timeout=120)[1], child.returncode) == ("", 0)


@pytest.mark.parametrize(
    "work",
    [
        "engine.eval(ENDLESS).fetch()",
        "pyarrow.table(engine.eval(ENDLESS))",
        'engine.eval("invoke(inner)")',
    ],
)
def test_ctrl_c_works_beside_the_handler_of_polars(work):
    child = python(
        f"""import esplanade, polars, pyarrow, time
ENDLESS = {ENDLESS!r}
engine = esplanade.Engine()
engine.register("ready", lambda: print("ready", flush=True))
engine.register("inner", lambda: engine.eval(ENDLESS).fetch())
try:
    try:
        {work}
    except OSError:
        time.sleep(0)  # Python notices the signal after its next call.
except KeyboardInterrupt:
    print("stopped")"""
    )
    try:
        assert child.stdout.readline() == "ready\n"
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[0] == "stopped\n"
    finally:
        child.kill()


def test_cancel_stops_a_read_and_spares_an_idle_cursor(engine):
    idle = engine.eval("to(3).cursor()")
    engine.register("ready", lambda: threading.Thread(target=engine.cancel).start())
    with pytest.raises(esplanade.Cancelled):
        engine.eval(ENDLESS).fetch()
    assert idle.fetch() == [1, 2, 3]


def test_a_function_cannot_wait_for_its_own_caller(engine):
    engine.register("take", lambda: engine.eval('lock("x")'))
    with pytest.raises(esplanade.Error, match="would never be free"):
        engine.eval('lock("x"),invoke(take)')
    engine.register("read", lambda: cursor.fetch(1))
    cursor = engine.eval("to(3).cursor().(invoke(read))")
    with pytest.raises(esplanade.Error, match="cannot read a cursor of the same run"), cursor:
        cursor.fetch()


def test_what_a_cursor_changes_is_shared_once_it_is_closed(engine):
    engine.eval("env(n,[0])")
    with engine.eval("to(3).cursor().run(n(1)+=1)") as cursor:
        cursor.fetch()
    with engine.eval("to(3).cursor()"):  # It takes the first one's session.
        assert engine.eval("n") == [3]


def test_no_script_swallows_an_exit_or_a_warning_that_is_an_error(engine):
    engine.register("leave", sys.exit)
    with pytest.raises(SystemExit):
        engine.prepare_grid("try\t=invoke(leave)\nreturn 1")()
    with warnings.catch_warnings(), pytest.raises(esplanade.ScriptWarning, match="hides the field"):
        warnings.simplefilter("error")
        engine.eval("t.(b)", t=[{"b": 1}], b=2)
