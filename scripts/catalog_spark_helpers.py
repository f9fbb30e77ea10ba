"""The checks of contrib/spark on a metastore's tables."""

import os
import shlex
import sys
import warnings
from pathlib import Path

from catalog_client import Minisql, expect
from catalog_iceberg import IcebergTables
from catalog_spark import SparkTables
from catalog_spark_tables import COLUMNS, FORMATS, create_typed, printed
from catalog_tables import EVEN_IDS, expect_pruned

sys.path.append(str(Path(__file__).resolve().parent.parent / "contrib/spark"))
import minisql_spark

TOKEN = "token-of-the-driver"

# The helpers warn if the driver had to do the tasks' work.
warnings.filterwarnings("error", category=UserWarning, module=__name__)


def connect(minisql: Minisql, tables: SparkTables) -> minisql_spark.Minisql:
    index_dir = minisql.folder / ".minisql"
    return minisql_spark.Minisql(tables.spark, catalog=minisql.server.url, index_dir=index_dir, binary=minisql.binary)


def expect_read_refused(lake: minisql_spark.Minisql, table: str, cause: str) -> None:
    try:
        lake.read(table)
    except minisql_spark.MinisqlError as error:
        if cause in str(error):
            return
        raise
    raise AssertionError(f"read did not refuse {table}")


def tasks_index_and_read_the_registered_partitions(minisql: Minisql, tables: SparkTables) -> None:
    table = f"{tables.schema}.spread"
    tables.create_partitioned("spread", {"a/b": range(0, 40, 4), None: range(1, 40, 4), "dropped": range(2, 40, 4)})
    tables.drop_partition("spread", "dropped")
    tables.run("ALTER TABLE spread ADD COLUMNS (email string)")
    tables.add_partition_elsewhere("spread", "far", range(3, 40, 4))
    lake = connect(minisql, tables)
    lake.execute(f"CREATE INDEX by_id USING bloom ON {table} (id)")
    lake.execute(f"CREATE INDEX by_text USING bloom ON {table} (coalesce(email, k) || CAST(id AS varchar))")
    expect_pruned(minisql, table, 23)
    by_text = minisql.query(f"SELECT id FROM {table} WHERE coalesce(email, k) || CAST(id AS varchar) = 'far23'")
    expect(by_text.column("id"), [23])
    by_text.expect_counters(stripes_read=1, files_unindexed=0)

    rows = lake.read(table, "id BETWEEN 20 AND 23").collect()
    expect(sorted(map(tuple, rows)), [(20, None, "a/b"), (21, None, None), (23, None, "far")])
    found = lake.read(table, "id = 23")
    expect(len(found.inputFiles()), 1)
    expect([row.asDict() for row in found.collect()], [{"id": 23, "email": None, "k": "far"}])


def read_gives_the_types_of_the_catalog(minisql: Minisql, tables: SparkTables) -> None:
    lake = connect(minisql, tables)
    tables.run("CREATE TABLE padded (code char(4)) STORED AS ORC", "INSERT INTO padded VALUES ('ab')")
    expect_read_refused(lake, f"{tables.schema}.padded", "char(4)")
    create_typed(tables, "typed", FORMATS["hive_orc"], {name: of for name, of in COLUMNS.items() if name != "code"})
    table = f"{tables.schema}.typed"
    theirs = sorted(tables.spark.table("typed").collect())
    expect(printed(sorted(lake.read(table).collect())), printed(theirs))
    # With a stored column beside it, Spark evaluates the condition.
    either = "id < 0 OR day < DATE '2000-01-01' AND NOT paid AND rate = -10 AND region = 12"
    expect([row.id for row in lake.read(table, either).collect()], [1])


def partitions_in_one_folder_are_refused(minisql: Minisql, tables: SparkTables) -> None:
    location = tables.create_partitioned("aliased", {"2024": range(3)})
    tables.run(f"ALTER TABLE aliased ADD PARTITION (k = 'latest') LOCATION '{location}/k=2024'")
    expect_read_refused(connect(minisql, tables), f"{tables.schema}.aliased", "several partitions")


def tasks_get_the_catalog_but_no_secret(minisql: Minisql, tables: SparkTables) -> None:
    iceberg = IcebergTables(minisql.server, "shards")
    iceberg.create("users", EVEN_IDS)
    log, spy = minisql.folder / "log", minisql.folder / "spy"
    spy.write_text(f"""#!/bin/sh
        statement=$(cat)
        echo "$* $statement" >>{shlex.quote(str(log))}
        printf %s "$statement" | {shlex.quote(str(minisql.binary))} "$@"
    """)
    spy.chmod(0o755)
    os.environ["MINISQL_CATALOG_META_TOKEN"] = TOKEN
    catalog = f"meta={minisql.server.url}"
    lake = minisql_spark.Minisql(tables.spark, minisql.folder, binary=spy, catalog=[catalog])
    lake.execute("CREATE INDEX by_id USING bloom ON meta.shards.users (id)")
    expect_pruned(minisql, "shards.users", 402)
    calls = log.read_text()
    expect({f"--catalog={catalog}" in call for call in calls.splitlines() if "BUILD SHARD" in call}, {True})
    expect(TOKEN in calls, False)
    expect_read_refused(lake, "meta.shards.users", "Iceberg")


CHECKS = [
    tasks_index_and_read_the_registered_partitions,
    read_gives_the_types_of_the_catalog,
    partitions_in_one_folder_are_refused,
    tasks_get_the_catalog_but_no_secret,
]
