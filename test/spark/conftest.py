import esplanade.spark
import pytest

from bench.cluster import local_cluster


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("spark")) as spark:
        esplanade.spark.register(spark)
        yield spark


@pytest.fixture
def spark(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cluster.conf.set("spark.esplanade.leastRows", 5000)
    cluster.conf.set("spark.esplanade.leastTasks", 3)
    cluster.conf.unset("spark.esplanade.collectedBytes")
    return cluster
