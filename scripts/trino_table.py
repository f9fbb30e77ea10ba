"""The small partitioned table of edge values that trino_differential.py queries."""

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

import pyorc

PARTITIONS = ["1", "2", "__HIVE_DEFAULT_PARTITION__"]
ROWS_PER_FILE = 16
ROWS = len(PARTITIONS) * ROWS_PER_FILE
NULL_CHANCE = 0.12

TEXTS = [
    "",
    " ",
    "a",
    "A",
    "ab",
    "ab ",
    " ab",
    "abc",
    "a,b,,c",
    "a%b",
    "a_b",
    "a\\b",
    "it's",
    "É",
    "straße",
    "日本語",
    "😀a",
    "a\tb",
]
NUMERALS = ["0", "1", "-7", "+5", "007", " 12 ", "1.5", "-2.50", ".5", "1e2", "300", "99999999999", "NaN", "-Infinity"]
NUMERALS += ["true", "F", "x", "", "2024-02-29", "2023-02-29", "2024-1-5", "2024-02-29 12:30:45.5", "2024-02-29 12:30"]
DATES = ["0001-01-01", "1899-12-31", "1969-12-31", "1970-01-01", "2023-01-31", "2024-02-29", "2024-12-30", "9999-12-31"]
# Trino rounds what it sends to this client to milliseconds.
TIMESTAMPS = ["1950-06-15 01:02:03", "1970-01-01 00:00:00", "2023-01-31 23:59:59.999", "2024-02-29 00:00:00"]
TIMESTAMPS += ["2024-02-29 12:00:00.005", "2024-12-30 06:30:15.25"]
FLOATS = [0.0, 0.1, 0.5, 1.0, -1.5, 2.5, 127.5, 1e-7, 16777216.0, 3e9, -1e19, math.inf, -math.inf, math.nan]


@dataclass(frozen=True)
class Column:
    """A column with its type in ORC's and in Trino's words, and the values that it draws from."""

    name: str
    orc: str
    trino: str
    values: list[Any]


def whole_numbers(bits: int) -> list[int]:
    return [0, 1, -1, 2, 7, -15, 100, 2 ** (bits - 1) - 1, -(2 ** (bits - 1))]


def decimals(*texts: str) -> list[Decimal]:
    return [Decimal(text) for text in ("0", "1", "-1.5", "2.5", "0.1", "100", *texts)]


COLUMNS = [
    Column("flag", "boolean", "boolean", [False, True]),
    Column("few", "int", "integer", list(range(-3, 6))),
    Column("i8", "tinyint", "tinyint", whole_numbers(8)),
    Column("i16", "smallint", "smallint", whole_numbers(16)),
    Column("i32", "int", "integer", [*whole_numbers(32), 2**24 + 1]),
    Column("i64", "bigint", "bigint", [*whole_numbers(64), 2**53 + 1]),
    Column("f32", "float", "real", [*FLOATS, 3.4e38]),
    Column("f64", "double", "double", [*FLOATS, -0.0, 2.0**53, 1.7e308, 3e-308]),
    # Sums of these are exact in any order.
    Column("quarters", "double", "double", [n / 4 for n in range(-9, 10)]),
    Column("price", "decimal(7,2)", "decimal(7,2)", decimals("99999.99", "-0.05", "12.35")),
    Column("wide", "decimal(30,6)", "decimal(30,6)", decimals("9" * 24 + ".999999", "-0.000001", "-12345678901.5")),
    Column("txt", "string", "varchar", TEXTS),
    Column("numeral", "string", "varchar", NUMERALS),
    Column("code", "varchar(3)", "varchar(3)", [text for text in TEXTS if len(text) <= 3]),
    Column("padded", "char(4)", "char(4)", ["", "a", "A", "ab", " ab", "abcd", "a\t", "É"]),
    Column("bytes", "binary", "varbinary", [b"", b"\x00", b"a", b"ab", b"\xff\x00"]),
    Column("dt", "date", "date", [date.fromisoformat(text) for text in DATES]),
    Column("ts", "timestamp", "timestamp(6)", [datetime.fromisoformat(t).replace(tzinfo=UTC) for t in TIMESTAMPS]),
    Column("list", "array<int>", "array(integer)", [[], [1], [1, 2], [2, None, 7], [None], [-1, 0, 1, 2]]),
    Column("dict", "map<string,int>", "map(varchar, integer)", [{}, {"a": 1}, {"a": None, "ab": 2}, {"": 7, "É": 0}]),
    Column(
        "rec",
        "struct<id:int,sub:struct<tag:string>>",
        "row(id integer, sub row(tag varchar))",
        [(1, ("a",)), (2, ("ab",)), (None, ("a",)), (7, None), (1, (None,))],
    ),
]
INDEXED = ["n", "flag", "few", "i8", "i16", "i32", "i64", "f32", "f64", "price", "wide", "txt", "code", "padded", "dt"]
INDEXED += ["rec.id", "rec.sub.tag"]


def write(folder: Path, random: Random) -> None:
    """Write the table's files. The column n numbers the rows."""
    schema = "struct<n:int," + ",".join(f"{column.name}:{column.orc}" for column in COLUMNS) + ">"
    for number, partition in enumerate(PARTITIONS):
        path = folder / f"p={partition}" / "data.orc"
        path.parent.mkdir(parents=True)
        with path.open("wb") as file, pyorc.Writer(file, schema, row_index_stride=4) as writer:
            for n in range(number * ROWS_PER_FILE, (number + 1) * ROWS_PER_FILE):
                values = [None if random.random() < NULL_CHANCE else random.choice(c.values) for c in COLUMNS]
                writer.write((n, *values))


def declaration(schema: str, folder: Path) -> list[str]:
    """Return the statements that make the folder Trino's table t."""
    columns = ", ".join(f"{column.name} {column.trino}" for column in COLUMNS)
    properties = f"format = 'ORC', external_location = '{folder.as_uri()}', partitioned_by = ARRAY['p']"
    return [
        f"CREATE SCHEMA hive.{schema}",
        f"CREATE TABLE hive.{schema}.t (n integer, {columns}, p bigint) WITH ({properties})",
        f"CALL hive.system.sync_partition_metadata('{schema}', 't', 'ADD')",
    ]
