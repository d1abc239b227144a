import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import esplanade
import esplanade.spark
import pytest

from bench.cluster import rows_of, shuffled_bytes
from bench.data import Data
from bench.esplanade import ROOT, Esplanade
from bench.workloads.tpch import QUESTIONS, Call, loaded

SCALE = 0.01  # partsupp then has 8,000 rows, and the tables that may stay on the driver 2,000 at most.


@pytest.fixture(scope="module")
def tpch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tpch")
    data = Data(SCALE, folder, folder)
    return loaded(Esplanade(data, 2, 1, reuse=False), data).data.work


def script(text):
    Path("job.spl").write_text(text)
    return "job.spl"


def numbers(count):
    esplanade.eval('file("n.ctx").create@y(#n).append(to(?1).new(~:n).cursor()).close()', count)


@pytest.mark.parametrize("name", QUESTIONS)
def test_tpch(spark, tpch, monkeypatch, name):
    monkeypatch.chdir(tpch)
    path = ROOT / f"examples/tpch/{name}.spl"
    result, profile = esplanade.spark.profiled_run(spark, path)
    Call(name, 0, SCALE).check(rows_of(result), rows_of(esplanade.run(path)), "one machine")
    large = [line for line in profile if line["rows"] >= 8000]
    assert large and all(line["parts"] == 3 for line in large), list(profile)


def test_side_effects_happen_once_and_errors_name_their_cell(spark):
    numbers(10_000)
    text = '#k=1\n>file("log.txt").write@a("ran")\n=file("n.ctx").open().cursor().total(sum(n\\k))'
    assert esplanade.spark.run(spark, script(text)) == 50_005_000
    assert Path("log.txt").read_text().split() == ["ran"]
    with pytest.raises(esplanade.Error, match="cell A2") as caught:
        esplanade.spark.run(spark, "job.spl", k=0)
    assert caught.value.cell == "A2"


def test_large_results_are_repartitioned(spark):
    numbers(100_000)
    spark.conf.set("spark.esplanade.collectedBytes", 1000)
    text = (
        '=file("n.ctx").open().cursor()\n=channel(A1).groupx(n%30000:k;sum(n):s)\n'
        "=A1.fetch()\nreturn A2.result().fetch(),A3"
    )
    before = shuffled_bytes(spark)
    ours, alone = esplanade.spark.run(spark, script(text)), esplanade.run("job.spl")
    assert [list(table) for table in ours] == [list(table) for table in alone]
    assert shuffled_bytes(spark) > before


SLOW = '=file("n.ctx").open().cursor().total(sum(to(20000+n%2).sum(~*~%7)),count(1))'


def while_tasks_run(spark, meddle):
    """The slow script's result, and what it would be with no meddling."""
    numbers(30_000)
    path = Path(script(SLOW)).absolute()
    tracker = spark.sparkContext.statusTracker()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(esplanade.spark.run, spark, path)
        while not any(
            getattr(tracker.getStageInfo(it), "numActiveTasks", 0) for it in tracker.getActiveStageIds()
        ):
            assert not running.done(), running.result()
            time.sleep(0.005)
        meddle()
        each = sum(n * n % 7 for n in range(20_001))
        return running.result(), [30_000 * each + 15_000 * (20_001**2 % 7), 30_000]


def test_a_table_is_appended_to_meanwhile(spark):
    append = 'file("n.ctx").open().append(to(30001,40000).new(~:n).cursor())'
    result, expected = while_tasks_run(spark, lambda: esplanade.eval(append))
    assert result == expected
    assert esplanade.eval('file("n.ctx").open().cursor().skip()') == 40_000


def children_of(pid):
    return [
        int(child)
        for task in Path(f"/proc/{pid}/task").iterdir()
        for child in (task / "children").read_text().split()
    ]


def test_an_executor_is_killed_meanwhile(spark):
    store = spark.sparkContext._jsc.sc().statusStore()
    started = children_of(spark.sparkContext._gateway.proc.pid)  # By this cluster's own JVM.
    executors = [
        pid for pid in started if b"CoarseGrainedExecutorBackend" in Path(f"/proc/{pid}/cmdline").read_bytes()
    ]
    result, expected = while_tasks_run(spark, lambda: os.kill(executors[0], signal.SIGKILL))
    assert result == expected
    assert store.executorList(False).size() > store.executorList(True).size()
