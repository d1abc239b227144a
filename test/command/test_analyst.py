"""The forty scripts in examples/analyst give DuckDB's answers, in its order."""

import pytest

from bench.data import Data
from bench.esplanade import Esplanade
from bench.peers import DuckDB
from bench.workloads import analyst


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analyst")
    data = Data(0.15, folder, folder)  # Enough for several row groups.
    spl = Esplanade(data, 2, 1, reuse=False)
    analyst.load(spl)
    return spl, analyst.time_duckdb(DuckDB(data, 2, 1, reuse=False))


def test_every_script_has_its_sql():
    scripts = {path.stem for path in analyst.script("load").parent.glob("*.spl")}
    assert scripts == {"load", *analyst.SQL}


@pytest.mark.parametrize("name", analyst.SQL)
@pytest.mark.parametrize("threads", [1, 3])
def test_question(engines, name, threads):
    spl, answers = engines
    ours = spl.run(f"analyst/{name}", f"--threads={threads}")
    analyst.require_same_order(ours.rows, answers[name].rows, "DuckDB")
