"""Write the first rows of logs as a text table: their messages as gzipped logs, or whole as JSON lines."""

import argparse
import gzip
import itertools
import pathlib
import tempfile
from collections.abc import Iterator
from typing import TextIO

import lake
from make_lake import json_lines, logs

GZIP_LEVEL = 6  # the gzip program's default, which is not Python's


def lines_of(kind: str) -> Iterator[str]:
    """The rows are made a day at a time, as they are for logs, so they are the same however they are cut."""
    count = lake.ROWS_PER_FILE["logs"]
    for first in itertools.count(0, count):
        rows = logs(range(first, first + count), 1)
        if kind == "json":
            yield from json_lines(rows)
        else:
            yield from (f"{message}\n" for message in rows["message"].to_pylist())


def create(stem: pathlib.Path, kind: str) -> TextIO:
    if kind == "json":
        return stem.with_suffix(".jsonl").open("w")
    return gzip.open(stem.with_suffix(".log.gz"), "wt", GZIP_LEVEL)


def write_table(table: pathlib.Path, kind: str, lines: int, files: int) -> None:
    """The table takes its name only when whole, so that a later run cannot measure half of one."""
    table.parent.mkdir(parents=True, exist_ok=True)
    source = lines_of(kind)
    with tempfile.TemporaryDirectory(dir=table.parent, prefix=".") as scratch:
        root = pathlib.Path(scratch) / table.name
        root.mkdir()
        for file in range(files):
            count = lines * (file + 1) // files - lines * file // files
            with create(root / f"part-{file:05}", kind) as output:
                output.writelines(itertools.islice(source, count))
        root.rename(table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=pathlib.Path)
    parser.add_argument("kind", choices=["gzip", "json"])
    parser.add_argument("lines", type=int)
    parser.add_argument("files", type=int)
    args = parser.parse_args()
    write_table(args.table, args.kind, args.lines, args.files)


if __name__ == "__main__":
    main()
