"""Hive tables in a metastore, which Spark writes."""

import contextlib
import functools
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyspark
from catalog_servers import Server
from loopback import QUICK_JVM
from pyspark.sql import DataFrame

sys.path.append(str(Path(__file__).resolve().parent.parent / "bench"))
import engines

JARS = Path(pyspark.__path__[0], "jars")


@contextlib.contextmanager
def session(server: Server) -> Iterator[Any]:
    os.environ["PYSPARK_PYTHON"] = sys.executable
    with tempfile.TemporaryDirectory() as scratch:
        settings = {
            "spark.sql.catalogImplementation": "hive",
            "spark.hadoop.hive.metastore.uris": server.url,
            "spark.hadoop.hive.exec.scratchdir": f"{scratch}/hive",
            "spark.hadoop.hive.exec.dynamic.partition.mode": "nonstrict",
            "spark.sql.warehouse.dir": server.warehouse,
            "spark.driver.extraJavaOptions": " ".join([*QUICK_JVM, "-Duser.timezone=UTC"]),
            "spark.log.level": "OFF",
            "spark.sql.unionOutputPartitioning": "false",  # or a union's parts would share one file
            # Tables of a few rows are not worth compiling for.
            "spark.sql.codegen.wholeStage": "false",
        }
        with engines.spark(**settings) as spark:
            yield spark


class SparkTables:
    schema = "crm"

    def __init__(self, spark: Any, server: Server) -> None:
        self.spark = spark
        self.outside = f"{server.warehouse}/outside"
        self.run(f"CREATE SCHEMA {self.schema}", f"USE {self.schema}")

    def run(self, *statements: str) -> None:
        for statement in statements:
            self.spark.sql(statement)

    def fill(self, name: str, files: Sequence[range]) -> None:
        parts = [self.spark.range(ids.start, ids.stop, ids.step, numPartitions=1) for ids in files]
        functools.reduce(DataFrame.union, parts).write.insertInto(name, overwrite=True)

    def create(self, name: str, files: Sequence[range]) -> str:
        location = f"{self.outside}/{name}"
        self.run(f"CREATE EXTERNAL TABLE {name} (id bigint) STORED AS ORC LOCATION '{location}'")
        self.fill(name, files)
        return location

    def rename(self, old: str, new: str) -> None:
        self.run(f"ALTER TABLE {old} RENAME TO {new}")

    def drop(self, name: str) -> None:
        self.run(f"DROP TABLE {name}")

    def names(self) -> list[str]:
        return [row.tableName for row in self.spark.sql("SHOW TABLES").collect()]

    def create_partitioned(self, name: str, partitions: Mapping[str | None, range]) -> str:
        location = f"{self.outside}/{name}"
        self.run(
            f"CREATE EXTERNAL TABLE {name} (id bigint) PARTITIONED BY (k string) STORED AS ORC LOCATION '{location}'"
        )
        rows = [(n, value) for value, ids in partitions.items() for n in ids]
        self.spark.createDataFrame(rows, "id bigint, k string").coalesce(1).write.insertInto(name)
        return location

    def add_partition_elsewhere(self, name: str, value: str, ids: range) -> None:
        location = f"{self.outside}/elsewhere/{name}/k=other"
        self.spark.range(ids.start, ids.stop, ids.step, numPartitions=1).write.orc(location)
        self.run(f"ALTER TABLE {name} ADD PARTITION (k = '{value}') LOCATION '{location}'")

    def drop_partition(self, name: str, value: str) -> None:
        self.run(f"ALTER TABLE {name} DROP PARTITION (k = '{value}')")

    def create_view(self, name: str) -> None:
        self.run(f"CREATE VIEW {name} AS SELECT 1 AS id")

    def create_text_table(self, name: str) -> None:
        self.run(f"CREATE TABLE {name} (id bigint) STORED AS TEXTFILE", f"INSERT INTO {name} VALUES (1)")
