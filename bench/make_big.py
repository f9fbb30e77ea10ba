"""Write the tables of billion.py, or commit to one. Needs pyarrow and numpy.

Delta also needs deltalake, and Iceberg pyiceberg and sqlalchemy. Each is imported where it is used, since they lie in
different environments.
"""

import argparse
import functools
import os
import pathlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from spread import Spread

FILES_PER_MANIFEST = 500
SCHEMA = pa.schema({"id": pa.int64(), "file": pa.int64()})


def rows_of(spread: Spread, file: int) -> pa.Table:
    ids = spread.ids(file)
    return pa.table([np.arange(ids.start, ids.stop, ids.step), np.full(len(ids), file)], schema=SCHEMA)


def write_files(spread: Spread, folder: pathlib.Path) -> None:
    """The ids of a file ascend in equal steps, so they take next to no space."""
    for file in range(spread.files):
        path = folder / f"part-{file:06}.parquet"
        pq.write_table(
            rows_of(spread, file), path, compression="zstd", use_dictionary=False, column_encoding="DELTA_BINARY_PACKED"
        )


def link_files(source: pathlib.Path, folder: pathlib.Path) -> list[str]:
    folder.mkdir(exist_ok=True)
    names = sorted(os.listdir(source))
    for name in names:
        os.link(source / name, folder / name)
    return [str(folder / name) for name in names]


def write_delta(source: pathlib.Path, table: pathlib.Path) -> None:
    import deltalake

    link_files(source, table)
    deltalake.convert_to_deltalake(table)
    deltalake.DeltaTable(table).create_checkpoint()


@functools.cache
def open_delta(table: pathlib.Path) -> Any:
    import deltalake

    return deltalake.DeltaTable(table)


def append_delta(table: pathlib.Path, rows: pa.Table) -> None:
    import deltalake

    deltalake.write_deltalake(open_delta(table), rows, mode="append")


@contextmanager
def next_iceberg_version(table: pathlib.Path) -> Iterator[Any]:
    """Lend the table to a catalog, and leave it as one that needs none: with numbered metadata files and a hint."""
    from pyiceberg.catalog.sql import SqlCatalog

    catalog = SqlCatalog("bench", uri="sqlite:///:memory:")
    catalog.create_namespace("big")
    hint = table / "metadata/version-hint.text"
    version = int(hint.read_text()) if hint.exists() else 0
    if version:
        lent = catalog.register_table("big.iceberg", str(hint.with_name(f"v{version}.metadata.json")))
    else:
        lent = catalog.create_table("big.iceberg", SCHEMA, location=str(table))
    yield lent
    os.rename(lent.metadata_location, hint.with_name(f"v{version + 1}.metadata.json"))
    for older in hint.parent.glob("0*.metadata.json"):
        older.unlink()
    hint.write_text(str(version + 1))


def write_iceberg(source: pathlib.Path, table: pathlib.Path) -> None:
    paths = link_files(source, table / "data")
    with next_iceberg_version(table) as iceberg:
        for first in range(0, len(paths), FILES_PER_MANIFEST):
            iceberg.add_files(paths[first : first + FILES_PER_MANIFEST], check_duplicate_files=False)


def append_iceberg(table: pathlib.Path, rows: pa.Table) -> None:
    with next_iceberg_version(table) as iceberg:
        iceberg.append(rows)


def commit_on_request(spread: Spread, kind: str, table: pathlib.Path) -> None:
    """Append the file that each line of the input numbers, and repeat the line when that is committed."""
    append = {"iceberg": append_iceberg, "delta": append_delta}[kind]
    for line in sys.stdin:
        append(table, rows_of(spread, int(line)))
        print(line, end="", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["files", "iceberg", "delta"])
    parser.add_argument("folder", type=pathlib.Path, help="the table's, which must be empty unless you commit")
    parser.add_argument("--files", type=int, required=True)
    parser.add_argument("--source", type=pathlib.Path, help="a folder of the kind `files`, which a table links to")
    parser.add_argument("--commit", action="store_true", help=commit_on_request.__doc__)
    args = parser.parse_args()
    spread, folder = Spread(args.files), args.folder.resolve()
    if args.commit:
        commit_on_request(spread, args.kind, folder)
    elif args.kind == "files":
        write_files(spread, folder)
    elif args.source is None:
        parser.error(f"the kind {args.kind} needs --source")
    else:
        {"iceberg": write_iceberg, "delta": write_delta}[args.kind](args.source, folder)


if __name__ == "__main__":
    main()
