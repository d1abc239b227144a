import esplanade
import pytest


@pytest.fixture
def engine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return esplanade.Engine()
