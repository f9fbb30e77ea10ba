"""The checks of Hive tables that hold in a metastore and in Glue."""

from collections.abc import Mapping
from typing import Protocol

import catalog_tables
from catalog_client import Minisql, expect
from catalog_tables import Tables, expect_pruned

# Hive escapes some of these in a folder's name. The others would change a filter that took them for syntax.
ODD_VALUES = [
    None,
    "a/b",
    "a=b:c",
    "100%",
    "%2F",
    "a b+c",
    "it's",
    'x" or k <> "x',
    "x' or k <> 'x",
    "a\\b",
    "a.*",
    "ab",
]


class HiveTables(Tables, Protocol):
    def create_partitioned(self, name: str, partitions: Mapping[str | None, range]) -> str:
        """Make an external table of ORC files, with ids for each value of its key k, and return its location."""

    def add_partition_elsewhere(self, name: str, value: str, ids: range) -> None:
        """Add a partition outside the table's folder, in a folder whose name gives another value."""

    def drop_partition(self, name: str, value: str) -> None:
        """Drop a partition, and leave its files."""

    def create_view(self, name: str) -> None: ...

    def create_text_table(self, name: str) -> None:
        """Make a table of Hive's plain text, with the id 1."""


def catalog_decides_the_partitions(minisql: Minisql, tables: HiveTables) -> None:
    table = f"{tables.schema}.parts"
    location = tables.create_partitioned("parts", {"kept": range(0, 30, 3), "dropped": range(1, 30, 3)})
    minisql.query(f"CREATE INDEX by_id USING bloom ON {table} (id)")
    tables.drop_partition("parts", "dropped")
    tables.add_partition_elsewhere("parts", "far", range(2, 30, 3))
    expect(minisql.ids(f"'{location}'", "k = 'dropped'"), list(range(1, 30, 3)))
    counts = minisql.query(f"SELECT k, count(*) FROM {table} GROUP BY k ORDER BY k")
    expect(counts.tuples(), [("far", 10), ("kept", 10)])
    expect(minisql.ids(table, "k = 'dropped'"), [])
    expect(minisql.ids(table, "k = 'far'"), list(range(2, 30, 3)))
    expect(minisql.ids(table, "id IN (12, 13, 14)"), [12, 14])
    minisql.query("UPDATE INDEX by_id")
    expect_pruned(minisql, table, 12)
    expect_pruned(minisql, table, 14)


def null_and_escaped_partition_values(minisql: Minisql, tables: HiveTables) -> None:
    table = f"{tables.schema}.escaped"
    tables.create_partitioned("escaped", {value: range(n, n + 1) for n, value in enumerate(ODD_VALUES)})
    expect(minisql.query(f"SELECT id, k FROM {table} ORDER BY id").tuples(), list(enumerate(ODD_VALUES)))
    for n, value in enumerate(ODD_VALUES):
        condition = "k IS NULL" if value is None else "k = '" + value.replace("'", "''") + "'"
        answer = minisql.query(f"SELECT id, k FROM {table} WHERE {condition}")
        expect(answer.tuples(), [(n, value)])
        answer.expect_counters(files_opened=1)
    expect(minisql.ids(table, "k IS NULL OR k = 'a/b'"), [0, 1])
    expect(minisql.ids(table, "k < 'a'"), [3, 4])
    expect(minisql.ids(table, "k <> 'ab'"), list(range(1, len(ODD_VALUES) - 1)))


def view_is_refused(minisql: Minisql, tables: HiveTables) -> None:
    tables.create_view("recent")
    minisql.expect_refusal(f"SELECT * FROM {tables.schema}.recent", "recent", "is a view")


def text_table(minisql: Minisql, tables: HiveTables) -> None:
    tables.create_text_table("lines")
    expect(minisql.ids(f"{tables.schema}.lines"), [1])


CHECKS = [
    catalog_decides_the_partitions,
    null_and_escaped_partition_values,
    view_is_refused,
    text_table,
    *catalog_tables.CHECKS,
]
