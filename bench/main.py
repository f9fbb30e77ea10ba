"""Measure minisql beside Trino, Spark, ORC C++ and DuckDB, and print the figures as Markdown."""

import argparse
import os
import pathlib
import subprocess
import sys
import tempfile

import growth
import resources
import speed
from minisql import Minisql
from workload import BenchError, file_count, row_count
from workspace import Workspace, note

NAMES = [*speed.WORK, "memory", "threads", "goroutines", "index", "key_lists"]
INDEXES = [("users", "id"), ("users", "email"), ("events", "id")]
GROWTH_FACTOR = 10


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "--work",
        type=pathlib.Path,
        default=pathlib.Path.home() / ".cache/minisql-bench",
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
    if args.chart and args.only and not speed.WORK.keys() & args.only:
        parser.error("--chart needs a row of the speed table in --only")
    return args


def indexed_lake(workspace: Workspace, binary: pathlib.Path, scale: float) -> Minisql:
    db = Minisql(binary, workspace.lake(scale, ["users", "events"]), scale, workspace.fresh_folder())
    for table, column in INDEXES:
        note(f"indexing {table} ({column}) at scale {scale:g}")
        db.create_index(table, column)
    return db


def print_benchmark(workspace: Workspace, db: Minisql, names: list[str], chart: pathlib.Path | None) -> None:
    print(
        f"`users`: {row_count('users', db.scale):,} rows in {file_count('users', db.scale):,} files."
        f" `events`: {file_count('events', db.scale):,} files. {os.cpu_count()} cores. Times are warm medians.\n"
    )
    if rows := [name for name in speed.WORK if name in names]:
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


def main() -> None:
    args = parse_arguments()
    root = args.work.resolve()
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root, prefix="run-") as scratch:
        workspace = Workspace(root, pathlib.Path(scratch))
        binary = workspace.build("./cmd/minisql")
        db = indexed_lake(workspace, binary, args.scale)
        if args.growth:
            large = indexed_lake(workspace, binary, args.scale * GROWTH_FACTOR)
            growth.print_users(db, large)
            growth.print_events(db, large)
        else:
            print_benchmark(workspace, db, args.only or NAMES, args.chart)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
