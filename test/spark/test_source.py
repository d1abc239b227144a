from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import esplanade
import pyarrow as pa
import pytest
from esplanade.spark.reading import is_akin
from pyspark.sql import functions as F

SCHEMA = "id long, `it's` string, x double, m decimal(10,2), d date, t timestamp_ntz, l array<long>"
ROWS = [
    (
        n,
        None if n == 2 else f"é{n}",
        n / 2,
        Decimal(n) / 4,
        date(2024, 1, n),
        datetime(2024, 1, 1, n),
        [n] * (n % 3),
    )
    for n in range(1, 10)
]


def reader(spark, **options):
    return spark.read.format("esplanade").options(**options)


def save(frame, mode, keys="id"):
    frame.write.format("esplanade").option("keys", keys).mode(mode).save(str(Path("g.ctx").absolute()))


def ids(spark):
    return sorted(row.id for row in reader(spark).load(str(Path("g.ctx").absolute())).collect())


def test_a_frame_becomes_a_file_group_and_comes_back(spark):
    save(spark.createDataFrame(ROWS[::-1], SCHEMA).repartition(3), "append")
    assert esplanade.eval('file("g.ctx":[1,2,3]).open().cursor().fetch().(id)') == list(range(1, 10))
    frame = reader(spark, rowsPerPartition=4).load(str(Path("g.ctx").absolute()))
    assert [tuple(row) for row in frame.collect()] == ROWS
    assert frame.rdd.getNumPartitions() == 3


@pytest.mark.parametrize("name", ["t.ctx", "t.btx"])
def test_columns_and_a_filter_are_spl(spark, name):
    esplanade.eval("T(?1:to(100).new(~:n,~%10:k))", name)
    path = str(Path(name).absolute())
    frame = reader(spark, columns="n,n*2:twice", filter="k==0 && n<25").load(path)
    assert [row.asDict() for row in frame.collect()] == [{"n": 10, "twice": 20}, {"n": 20, "twice": 40}]
    assert reader(spark, filter="n<0").load(path).count() == 0


def test_a_write_is_all_or_nothing(spark):
    save(spark.range(0, 6, numPartitions=3), "overwrite")
    save(spark.range(6, 8, numPartitions=1), "append")
    failing = spark.range(0, 4, numPartitions=2).select(
        F.when(F.col("id") < 3, F.col("id")).otherwise(F.raise_error("late")).alias("id")
    )
    with pytest.raises(Exception, match="late"):
        save(failing, "overwrite")
    with pytest.raises(Exception, match="other fields or keys"):
        save(spark.range(1, numPartitions=1).withColumn("more", F.lit(1)), "append")
    assert ids(spark) == list(range(8))
    save(spark.range(20, 22, numPartitions=1), "overwrite")
    assert ids(spark) == [20, 21]
    assert sorted(path.name for path in Path().glob("[0-9]*")) == [f"{zone}.g.ctx" for zone in (1, 2, 3, 4)]


def test_a_frame_keeps_its_snapshot_and_refuses_a_replaced_file(spark):
    esplanade.eval('file("g.ctx").create(#id).append([{id:1}].cursor()).close()')
    frame = reader(spark).load(str(Path("g.ctx").absolute()))
    assert frame.count() == 1
    esplanade.eval('file("g.ctx").open().append([{id:2}].cursor())')
    assert frame.count() == 1
    esplanade.eval('file("g.ctx").create@y(#id).append([{id:3}].cursor()).close()')
    with pytest.raises(Exception, match="has been replaced"):
        frame.collect()


@pytest.mark.parametrize(
    ("found", "wanted", "fits"),
    [
        (0.125, Decimal("0.12"), False),
        (1, Decimal("0.12"), True),
        (["007"], [7], False),
        ([1], [1.5], True),
        ({"x": 1, "y": 2}, {"x": 1}, False),
        ({"x": None}, {"x": 1, "y": 2}, True),
    ],
)
def test_a_later_value_is_not_changed_to_fit(found, wanted, fits):
    assert is_akin(pa.scalar(found).type, pa.scalar(wanted).type) == fits


def test_microseconds_are_not_cut_silently(spark):
    with pytest.raises(Exception, match="a value would change"):
        save(spark.sql("select 1L as id, timestamp_ntz '2024-01-01 00:00:00.0005' as t"), "append")
