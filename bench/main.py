"""Measure minisql beside ClickHouse, DuckDB, Trino, Spark and ORC C++, and print the figures as Markdown."""

import argparse
import os
import pathlib
import subprocess
import sys

import growth
import resources
import s3_listing
import speed
import spill
from lake import file_count, row_count
from program import Minisql
from query import BenchError
from workload import WORK, indexes_on
from workspace import Workspace, note, workspace_in

# What is measured outside the speed table, and the tables that it reads.
OTHER_ROWS = {
    "memory": ["users"],
    "threads": ["users"],
    "goroutines": ["users"],
    "index": ["users"],
    "key_lists": ["users"],
    "ngram": ["logs"],
    "spill": ["users", "logs"],
    "s3_listing": [],
}
NAMES = [*WORK, *OTHER_ROWS]
GROWTH_FACTOR = 10
DEFAULT_WORK = pathlib.Path.home() / ".cache/minisql-bench"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "--work",
        type=pathlib.Path,
        default=DEFAULT_WORK,
        metavar="DIR",
        help="where the peers and the lakes are kept between runs (default: %(default)s)",
    )
    parser.add_argument("--scale", type=float, default=1, metavar="N", help="multiply the number of files")
    parser.add_argument("--only", nargs="+", choices=NAMES, metavar="NAME", help=f"some of: {', '.join(NAMES)}")
    parser.add_argument("--chart", type=pathlib.Path, metavar="FILE.svg", help="also draw the speed table")
    parser.add_argument("--growth", action="store_true", help="instead, compare minisql at the scale and ten times it")
    args = parser.parse_args()
    if not 0 < args.scale <= 200:
        parser.error("--scale must be above 0 and at most 200, past which ids would repeat")
    if args.growth and (args.only or args.chart):
        parser.error("--growth takes neither --only nor --chart")
    if args.chart and not (args.chart.suffix == ".svg" and args.chart.parent.is_dir()):
        parser.error(f"--chart needs an .svg file in a folder that exists, not {args.chart}")
    if args.chart and args.only and not WORK.keys() & args.only:
        parser.error("--chart needs a row of the speed table in --only")
    return args


def tables_of(names: list[str]) -> set[str]:
    """The tables that minisql reads for these rows."""
    tables: set[str] = set()
    for name in names:
        tables.update(WORK[name].query.tables() if name in WORK else OTHER_ROWS[name])
    return tables


def indexed_lake(
    workspace: Workspace, binary: pathlib.Path, scale: float, tables: set[str], indexes: list[str]
) -> Minisql:
    db = Minisql(binary, workspace.lake(scale, tables), scale, workspace.fresh_folder())
    for index in indexes:
        note(f"indexing at scale {scale:g}: {index}")
        db.create_index(index)
    return db


def print_benchmark(workspace: Workspace, db: Minisql, names: list[str], chart: pathlib.Path | None) -> None:
    for table in sorted(tables_of(names)):
        print(f"`{table}`: {row_count(table, db.scale):,} rows in {file_count(table, db.scale):,} files.")
    print(f"{os.cpu_count()} cores. Times are warm medians.\n")
    if rows := [name for name in WORK if name in names]:
        panels = speed.print_table(workspace, db, rows)
        if chart:
            workspace.draw_chart(panels, chart)
    if "memory" in names:
        resources.print_memory(db)
    if "threads" in names:
        resources.print_threads(db)
    if "goroutines" in names:
        resources.print_goroutines(workspace, db)
    if "index" in names:
        resources.print_index(db)
    if "key_lists" in names:
        resources.print_key_lists(db)
    if "ngram" in names:
        resources.print_ngram(db)
    if "spill" in names:
        spill.print_table(db)
    if "s3_listing" in names:
        s3_listing.print_table(db.binary)


def main() -> None:
    args = parse_arguments()
    with workspace_in(args.work) as workspace:
        binary = workspace.build("./cmd/minisql")
        if args.growth:
            small = indexed_lake(workspace, binary, args.scale, growth.TABLES, growth.INDEXES)
            large = indexed_lake(workspace, binary, args.scale * GROWTH_FACTOR, growth.TABLES, growth.INDEXES)
            growth.print_tables(small, large)
            growth.print_events(small, large)
        else:
            names = args.only or NAMES
            tables = tables_of(names)
            db = indexed_lake(workspace, binary, args.scale, tables, indexes_on(tables))
            print_benchmark(workspace, db, names, args.chart)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
