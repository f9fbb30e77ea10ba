"""Exports seeded random ORC tables as Parquet, and checks that pyarrow and DuckDB read back what was written.

Needs pyorc, pyarrow and duckdb. Table i has the seed SEED + i, so `--seed S --tables 1` repeats a failure.
"""

import argparse
import itertools
import json
import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from random import Random
from typing import Any

import duckdb
import pyarrow as pa
from pyarrow import parquet
from random_columns import EPOCH, Column, Maker, Number, struct_of
from random_orc import write

# Each is an expression, a name for it, the name in the file, and the types in pyarrow and DuckDB.
TYPES = [
    ("true", "a", "a", "bool", "BOOLEAN"),
    ("CAST(1 AS tinyint)", "a", "a_2", "int8", "TINYINT"),
    ("CAST(1 AS smallint)", "a.b", "a.b", "int16", "SMALLINT"),
    ("1", "x, y", "x, y", "int32", "INTEGER"),
    ("CAST(1 AS bigint)", "größe", "größe", "int64", "BIGINT"),
    ("REAL '1'", "list", "list", "float", "FLOAT"),
    ("1e0", "1", "1", "double", "DOUBLE"),
    ("1.50", "d", "d", "decimal128(3, 2)", "DECIMAL(3,2)"),
    ("CAST(1 AS decimal(38,10))", "wide", "wide", "decimal128(38, 10)", "DECIMAL(38,10)"),
    ("DATE '2024-02-29'", "day", "day", "date32[day]", "DATE"),
    ("TIMESTAMP '9999-12-31 23:59:59'", "us", "us", "timestamp[us]", "TIMESTAMP"),
    ("TIMESTAMP '2024-02-29 12:00:00.123456789'", "ns", "ns", "timestamp[ns]", "TIMESTAMP_NS"),
    ("'x'", "text", "text", "string", "VARCHAR"),
    ("X'00ff'", "bytes", "bytes", "binary", "BLOB"),
    ("INTERVAL '-1' DAY", "span", "span", "string", "VARCHAR"),
    ("ARRAY[1]", "ones", "ones", "list<element: int32>", "INTEGER[]"),
]


@dataclass(eq=False)
class Clock:
    """A timestamp that equals its text. If it may be cut, digits past the microseconds do not count."""

    text: str  # with nine digits of fraction
    may_be_cut: bool

    def __eq__(self, other: object) -> bool:
        whole, _, fraction = str(other).partition(".")
        wanted = f"{whole}.{fraction:0<9}"
        return self.text == wanted or (self.may_be_cut and self.text == wanted[:-3] + "000")


def shown(scalar: Any, may_be_cut: bool) -> Any:
    """Returns a value of Arrow's in the form that Column.shown gives."""
    kind = scalar.type
    if not scalar.is_valid:
        return None
    if pa.types.is_timestamp(kind):
        seconds, nanos = divmod(scalar.value * {"us": 1000, "ns": 1}[kind.unit], 10**9)
        return Clock(f"{(EPOCH + timedelta(seconds=seconds)).isoformat(' ')}.{nanos:09}", may_be_cut)
    if pa.types.is_list(kind) or pa.types.is_map(kind):
        return [shown(item, may_be_cut) for item in scalar.values]
    if pa.types.is_struct(kind):
        fields = {name: shown(item, may_be_cut) for name, item in scalar.items()}
        if "tag" not in fields:
            return fields
        return {"tag": fields["tag"], "value": fields["field" + fields["tag"].text]}
    value = scalar.as_py()
    if pa.types.is_decimal(kind):
        return Number(f"{value:f}")
    if pa.types.is_floating(kind) and not math.isfinite(value):
        return json.dumps(value)
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return Number(repr(value))
    if pa.types.is_date(kind):
        return value.isoformat()
    return value.hex() if isinstance(value, bytes) else value


def export(binary: str, sql: str, path: Path) -> str | None:
    """Returns the column that was refused because its timestamps fit neither of Parquet's units, if there is one."""
    command = [binary, "-e", sql, "-o", str(path), "--force"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    refusal = re.search(r'the column "(c\d+)[^"]*" is written in microseconds', result.stderr)
    if refusal:
        return refusal[1]
    if result.returncode != 0:
        sys.exit(f"{sql}: {result.stderr}")
    return None


def check_types(binary: str, folder: Path) -> Iterator[str]:
    path = folder / "types.parquet"
    export(binary, "SELECT " + ", ".join(f'{sql} AS "{name}"' for sql, name, *_ in TYPES) + ", NULL AS nothing", path)
    table, relation = parquet.read_table(path), duckdb.read_parquet(str(path))
    for at, (sql, _, name, *kinds) in enumerate(TYPES):
        got = [table.field(at).name, relation.columns[at], str(table.field(at).type), str(relation.types[at])]
        if got != [name, name, *kinds]:
            yield f"{sql} is read as {got}"
    if table["nothing"].to_pylist() != [None] or relation.select("nothing").fetchall() != [(None,)]:
        yield "a bare NULL is not read back"


def check_table(binary: str, folder: Path, seed: int) -> Iterator[str]:
    rng = Random(seed)
    maker = Maker(rng, "UTC", via_arrow=False)
    columns = {"pick": Column("int", itertools.count(), lambda value: Number(str(value)))}
    columns |= {f"c{i}": maker.column() for i in range(rng.randint(1, 8))}
    root = struct_of(dict(columns))
    rows = list(itertools.islice(root.values, rng.choice([0, 1, 600, 600, 9000])))
    source, path = folder / "table.orc", folder / "table.parquet"
    write(rng, source, maker, root, rows)
    while refused := export(binary, f"SELECT {', '.join(columns)} FROM '{source}'", path):
        del columns[refused]
    # DuckDB holds an instant in microseconds, whatever the file has.
    readers = {
        "pyarrow": (parquet.read_table(path), False),
        "DuckDB": (pa.table(duckdb.read_parquet(str(path))), "local time zone" in root.type),
    }
    wanted = [{name: row[name] for name in columns} for row in map(root.shown, rows)]
    for reader, (table, may_be_cut) in readers.items():
        answer = (shown(row, may_be_cut) for batch in table.to_batches() for row in batch.to_struct_array())
        for want, got in itertools.zip_longest(wanted, answer):
            if want != got:
                yield f"seed {seed}, {reader}: {root.type}\nwant {want}\n got {got}"
                break


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the minisql to check")
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        faults = list(check_types(args.binary, Path(folder)))
        for seed in range(args.seed, args.seed + args.tables):
            faults += check_table(args.binary, Path(folder), seed)
    print(*faults, f"{args.tables} tables, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
