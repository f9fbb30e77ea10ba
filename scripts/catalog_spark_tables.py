"""The checks of the sorts of table that Spark records in a metastore."""

from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from catalog_client import Minisql, expect
from catalog_spark import SparkTables
from catalog_tables import EVEN_IDS, expect_pruned
from pyspark.sql import Row

# For each column, its type and its value in two rows. In a third row, all are NULL.
Columns = dict[str, tuple[str, str, str]]

COLUMNS: Columns = {
    "flag": ("boolean", "true", "false"),
    "tiny": ("tinyint", "-128", "127"),
    "small": ("smallint", "-32768", "32767"),
    "medium": ("int", "-2147483648", "2147483647"),
    "big": ("bigint", "-9223372036854775808", "9223372036854775807"),
    "single": ("float", "-1.5", "0.25"),
    "twice": ("double", "0.1", "-1e300"),
    "price": ("decimal(9,2)", "-0.05", "1234567.89"),
    "huge": ("decimal(38,10)", "1234567890123456789012345678.0123456789", "0"),
    "MixedCase": ("string", "'Zoë'", "''"),
    "short": ("varchar(5)", "'abcde'", "'a'"),
    "code": ("char(4)", "'ab'", "'abcd'"),
    "bytes": ("binary", "X'00ff'", "X''"),
    "born": ("date", "DATE '1969-12-31'", "DATE '2024-02-29'"),
    "seen": ("timestamp", "TIMESTAMP '2024-03-10 02:30:00.123456'", "TIMESTAMP '1969-12-31 23:59:58'"),
    "tags": ("array<string>", "array('a', NULL)", "array()"),
    "scores": ("map<string,int>", "map('a', 1, 'b', NULL)", "map()"),
    "person": (
        "struct<Name:string,visits:array<struct<day:date,paid:decimal(5,1)>>>",
        "struct('Ann', array(struct(DATE '2020-01-01', 1.5), NULL))",
        "struct(NULL, NULL)",
    ),
}
KEYS: Columns = {
    "region": ("int", "-7", "12"),
    "day": ("date", "DATE '2024-01-31'", "DATE '1969-12-31'"),
    "rate": ("decimal(4,2)", "1.50", "-10"),
    "paid": ("boolean", "true", "false"),
}
# Each finds the row with that id.
CONDITIONS = {
    "code = 'ab'": 0,
    "region = -7": 0,
    "region > 2": 1,
    "region IS NULL": 2,
    "day < DATE '2000-01-01'": 1,
    "rate = 1.5": 0,
    "NOT paid": 1,
}
FORMATS = {
    "hive_orc": "STORED AS ORC",
    "hive_parquet": "STORED AS PARQUET",
    "spark_orc": "USING orc",
    "spark_parquet": "USING parquet",
}


def printed(value: Any) -> Any:
    """Return one of Spark's values as minisql's JSON has it."""
    match value:
        case Row():
            return {name.lower(): printed(field) for name, field in value.asDict().items()}
        case list():
            return [printed(element) for element in value]
        case dict():
            return [{"key": key, "value": printed(entry)} for key, entry in sorted(value.items())]
        case float():
            return Decimal(repr(value))
        case bytes() | bytearray():
            return value.hex()
        case datetime():
            return value.isoformat(" ", "microseconds").rstrip("0").rstrip(".")
        case date():
            return value.isoformat()
        case _:
            return value


def normalized(value: Any) -> Any:
    if isinstance(value, dict):
        return {name.lower(): normalized(field) for name, field in value.items()}
    if not isinstance(value, list):
        return value
    elements = [normalized(element) for element in value]
    is_map = all(isinstance(element, dict) and element.keys() == {"key", "value"} for element in elements)
    return sorted(elements, key=lambda entry: entry["key"]) if is_map else elements


def rows_of_spark(tables: SparkTables, name: str) -> list[dict[str, Any]]:
    """Return a table's rows without the spaces with which Spark pads a char."""
    frame = tables.spark.table(name)
    rows = sorted(map(printed, frame.collect()), key=lambda row: row["id"])
    for field in frame.schema:
        if field.metadata.get("__CHAR_VARCHAR_TYPE_STRING", "").startswith("char"):
            for row in rows:
                row[field.name.lower()] = row[field.name.lower()] and row[field.name.lower()].rstrip(" ")
    return rows


def expect_rows_of_spark(minisql: Minisql, tables: SparkTables, name: str, count: int) -> None:
    theirs = rows_of_spark(tables, name)
    ours = normalized(minisql.query(f"SELECT * FROM {tables.schema}.{name} ORDER BY id").rows)
    expect((len(ours), len(theirs)), (count, count))
    for our_row, their_row in zip(ours, theirs, strict=True):
        expect((name, *our_row.items()), (name, *their_row.items()))


def create_typed(tables: SparkTables, name: str, stored: str, columns: Columns) -> None:
    def declared(some: Columns) -> str:
        return ", ".join(f"{column} {of}" for column, (of, *_) in some.items())

    _, first, second = zip(*(columns | KEYS).values(), strict=True)
    rows = [first, second, ["NULL"] * len(first)]
    values = ", ".join(f"({n}, {', '.join(row)})" for n, row in enumerate(rows))
    tables.run(
        f"CREATE TABLE {name} (id bigint, {declared(columns)}) {stored} PARTITIONED BY ({declared(KEYS)})",
        f"INSERT INTO {name} VALUES {values}",
    )


def types_in_every_format(minisql: Minisql, tables: SparkTables) -> None:
    for name, stored in FORMATS.items():
        create_typed(tables, name, stored, COLUMNS)
        expect_rows_of_spark(minisql, tables, name, 3)
        for condition, wanted in CONDITIONS.items():
            expect((name, condition, minisql.ids(f"{tables.schema}.{name}", condition)), (name, condition, [wanted]))


def added_column(minisql: Minisql, tables: SparkTables) -> None:
    for name in ("hive_orc", "spark_parquet"):
        table = f"grown_{name}"
        tables.run(
            f"CREATE TABLE {table} (id bigint) {FORMATS[name]} PARTITIONED BY (k string)",
            f"INSERT INTO {table} VALUES (1, 'old')",
            f"ALTER TABLE {table} ADD COLUMNS (email string)",
        )
        expect(minisql.query(f"SELECT * FROM {tables.schema}.{table}").rows, [{"id": 1, "email": None, "k": "old"}])
        tables.run(f"INSERT INTO {table} VALUES (2, 'b@example.com', 'old'), (3, 'c@example.com', 'new')")
        expect_rows_of_spark(minisql, tables, table, 3)


def bucketed_table(minisql: Minisql, tables: SparkTables) -> None:
    """Hive could not read it, so Spark records a placeholder for its columns, SerDe and location."""
    rows = tables.spark.range(0, 20, numPartitions=1).selectExpr("id", "concat('user', id) AS name", "id % 2 AS k")
    bucketed = rows.write.format("parquet").partitionBy("k").bucketBy(3, "id")
    bucketed.saveAsTable("bucketed", path=f"{tables.outside}/bucketed")
    expect_rows_of_spark(minisql, tables, "bucketed", 20)
    expect(minisql.ids(f"{tables.schema}.bucketed", "id = 7 AND k = 1"), [7])


def renamed_managed_table_keeps_its_index(minisql: Minisql, tables: SparkTables) -> None:
    schema_folder = Path(minisql.server.warehouse.removeprefix("file://"), f"{tables.schema}.db")
    tables.run("CREATE TABLE managed (id bigint) STORED AS ORC")
    tables.fill("managed", EVEN_IDS)
    minisql.query(f"CREATE INDEX by_id USING bloom ON {tables.schema}.managed (id)")
    tables.rename("managed", "moved")
    expect([(schema_folder / name).exists() for name in ("managed", "moved")], [False, True])
    expect_pruned(minisql, f"{tables.schema}.moved", 402)
    expect(minisql.query("CHECK INDEXES").column("status"), ["OK"])


CHECKS = [types_in_every_format, added_column, bucketed_table, renamed_managed_table_keeps_its_index]
