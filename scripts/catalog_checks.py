"""Has other projects' clients fill a Hive metastore, Glue and an Iceberg REST catalog, and checks what minisql reads.

Needs pyspark, pyarrow, pyiceberg, thrift, boto3 and moto, and a JDK's java and SeaweedFS's weed on PATH.
"""

import argparse
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import catalog_acid
import catalog_delta
import catalog_hive
import catalog_iceberg
import catalog_servers
import catalog_spark
import catalog_spark_helpers
import catalog_spark_tables
import catalog_tables
import catalog_text
from catalog_client import Minisql, expect
from catalog_glue import GlueTables
from catalog_iceberg import IcebergTables
from catalog_mock_metastore import mock_metastore
from catalog_rest_rename import with_rename
from catalog_servers import Server
from catalog_spark import SparkTables

Writer = TypeVar("Writer")


class Runner:
    def __init__(self, binary: Path) -> None:
        self.binary = binary
        self.outcomes: list[bool] = []

    def run(
        self, title: str, server: Server, writer: Writer, checks: Sequence[Callable[[Minisql, Writer], None]]
    ) -> None:
        """Each check has an index folder of its own."""
        for check in checks:
            start, failure = time.monotonic(), ""
            with tempfile.TemporaryDirectory() as folder:
                try:
                    check(Minisql(self.binary, server, Path(folder)), writer)
                except Exception:
                    failure = traceback.format_exc()
            self.outcomes.append(not failure)
            name = f"{title}: {check.__name__.replace('_', ' ')} ({time.monotonic() - start:.1f} s)"
            print(f"{'FAIL' if failure else 'ok  '} {name}\n{failure}", end="", flush=True)


def join_of_two_catalogs_and_a_path(minisql: Minisql, writers: tuple[SparkTables, Server]) -> None:
    spark, other = writers
    spark.create("twos", [range(0, 100, 2)])
    IcebergTables(other, "joined").create("threes", [range(0, 100, 3)])
    path = spark.create("fives", [range(0, 100, 5)])
    joined = f"hive.{spark.schema}.twos JOIN lake.joined.threes USING (id) JOIN '{path}' USING (id)"
    both = replace(minisql, server=replace(minisql.server, aws_endpoint=other.aws_endpoint))
    answer = both.query(f"SELECT id FROM {joined} ORDER BY id", f"--catalog=lake={other.url}")
    expect(answer.column("id"), [0, 30, 60, 90])


def check_metastore(runner: Runner) -> None:
    with catalog_servers.metastore(catalog_spark.JARS) as server, catalog_spark.session(server) as spark:
        runner.run("metastore, Iceberg", server, IcebergTables(server), catalog_iceberg.CHECKS)
        runner.run("metastore, Delta", server, catalog_delta.Metastore(server), catalog_delta.CHECKS)
        tables = SparkTables(spark, server)
        runner.run("metastore, Hive", server, tables, catalog_hive.CHECKS)
        runner.run("metastore, Spark", server, tables, catalog_spark_tables.CHECKS)
        runner.run("metastore, text", server, tables, catalog_text.CHECKS)
        runner.run("metastore, contrib/spark", server, tables, catalog_spark_helpers.CHECKS)
        with catalog_servers.glue() as other:
            runner.run("metastore and Glue", server, (tables, other), [join_of_two_catalogs_and_a_path])


def check_glue(runner: Runner) -> None:
    with catalog_servers.glue() as server:
        runner.run("Glue, Iceberg", server, IcebergTables(server), catalog_iceberg.CHECKS)
        runner.run("Glue, Delta", server, catalog_delta.Glue(server), catalog_delta.CHECKS)
        runner.run("Glue, Hive", server, GlueTables(server), catalog_hive.CHECKS)


def check_rest(runner: Runner) -> None:
    with catalog_servers.rest() as server:
        rename = catalog_tables.index_by_path_serves_the_name_and_survives_a_rename
        others = [check for check in catalog_iceberg.CHECKS if check is not rename]
        runner.run("REST", server, IcebergTables(server), others)
        with with_rename(server) as renaming:
            runner.run("REST", renaming, IcebergTables(renaming, "renamed"), [rename])


def check_acid(runner: Runner) -> None:
    with mock_metastore() as (server, mock):
        runner.run("ACID by pyarrow", server, catalog_acid.ArrowAcidTables(mock), catalog_acid.CHECKS)


def check_trino(runner: Runner) -> None:
    with mock_metastore() as (server, mock), catalog_acid.trino_tables(server, mock) as tables:
        runner.run("ACID by Trino", server, tables, catalog_acid.CHECKS)


JOBS = {"metastore": check_metastore, "glue": check_glue, "rest": check_rest, "acid": check_acid, "trino": check_trino}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the minisql program")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=JOBS,
        default=[job for job in JOBS if job != "trino"],
        help="the default is all but trino, in which Trino writes the ACID table; that needs trino-server on PATH",
    )
    arguments = parser.parse_args()
    catalog_servers.isolate_environment()
    os.environ["TZ"] = "UTC"  # pyspark gives timestamps in the local zone
    time.tzset()
    runner = Runner(arguments.binary.resolve())
    with ThreadPoolExecutor(len(JOBS)) as pool:
        list(pool.map(lambda job: JOBS[job](runner), arguments.only))
    print(f"{sum(runner.outcomes)} of {len(runner.outcomes)} checks passed")
    return 0 if all(runner.outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
