"""The checks that hold for every kind of table in every catalog."""

from collections.abc import Sequence
from typing import Protocol

from catalog_client import Minisql, expect

FILES = 4
# The files' ranges overlap, so only an index can tell them apart.
EVEN_IDS = [range(2 * file, 800, 2 * FILES) for file in range(FILES)]
ODD_IDS = [range(2 * file + 1, 800, 2 * FILES) for file in range(FILES)]


class Tables(Protocol):
    """Another project's client, which writes to one schema."""

    @property
    def schema(self) -> str: ...

    def create(self, name: str, files: Sequence[range]) -> str:
        """Make a table with a file for each range of its column id, and return its location."""

    def rename(self, old: str, new: str) -> None: ...

    def drop(self, name: str) -> None:
        """Drop a table. Its files may stay."""

    def names(self) -> list[str]: ...


def expect_pruned(minisql: Minisql, table: str, key: int) -> None:
    answer = minisql.query(f"SELECT id FROM {table} WHERE id = {key}")
    expect(answer.column("id"), [key])
    answer.expect_counters(files_opened=1, stripes_read=1, files_unindexed=0)


def index_prunes(minisql: Minisql, tables: Tables) -> None:
    table = f"{tables.schema}.indexed"
    tables.create("indexed", EVEN_IDS)
    scan = minisql.query(f"SELECT id FROM {table} WHERE id = 402")
    expect(scan.column("id"), [402])
    scan.expect_counters(files_opened=FILES)
    minisql.query(f"CREATE INDEX by_id USING bloom ON {table} (id)")
    expect_pruned(minisql, table, 402)
    absent = minisql.query(f"SELECT id FROM {table} WHERE id = 403")
    expect(absent.rows, [])
    absent.expect_counters(stripes_read=0, files_opened=0)
    expect(minisql.query(f"FIND '402' IN {table}").column("table"), [f"hive.{table}"])


def index_by_path_serves_the_name_and_survives_a_rename(minisql: Minisql, tables: Tables) -> None:
    location = tables.create("old_name", EVEN_IDS)
    minisql.query(f"CREATE INDEX by_id USING bloom ON '{location}' (id)", "--trust-folders")
    expect_pruned(minisql, f"{tables.schema}.old_name", 402)
    tables.rename("old_name", "new_name")
    expect_pruned(minisql, f"{tables.schema}.new_name", 402)
    minisql.expect_refusal(f"SELECT * FROM {tables.schema}.old_name", "unknown table", "old_name")


def table_made_again_gives_the_new_rows(minisql: Minisql, tables: Tables) -> None:
    table = f"{tables.schema}.again"
    tables.create("again", EVEN_IDS)
    minisql.query(f"CREATE INDEX by_id USING bloom ON {table} (id)")
    tables.drop("again")
    minisql.expect_refusal(f"SELECT * FROM {table}", "unknown table", "again")
    tables.create("again", ODD_IDS)
    expect(minisql.ids(table, "id = 402"), [])
    expect(minisql.ids(table, "id = 403"), [403])
    expect(minisql.ids(table), list(range(1, 800, 2)))


def show_tables(minisql: Minisql, tables: Tables) -> None:
    tables.create("listed", [range(1)])
    listed = [name for (name,) in minisql.query(f"SHOW TABLES FROM {tables.schema}").tuples()]
    expect(listed, sorted({"listed", *tables.names()}))
    expect(minisql.query(f"SHOW SCHEMAS LIKE '{tables.schema}'").tuples(), [(tables.schema,)])


CHECKS = [
    index_prunes,
    index_by_path_serves_the_name_and_survives_a_rename,
    table_made_again_gives_the_new_rows,
    show_tables,
]
