"""Time several minisql binaries in turn on the rows of the speed table, and compare each with the first."""

import argparse
import dataclasses
import pathlib
import shutil
import statistics
import subprocess
import sys

import process
import report
from main import DEFAULT_WORK, indexed_lake, tables_of
from program import Minisql
from query import BenchError
from workload import USERS_ID, WORK, Work, indexes_on
from workspace import note, workspace_in

# Rounds are short and many, so that all binaries meet the same noise. These are the turns to warm up
# and to time in one: by the number of keys in a statement, and for any list of them.
TURNS, LIST_TURNS = {0: (1, 2), 1: (30, 150)}, (2, 6)
PROCESS_TURNS, SCANNING_PROCESS_TURNS = 15, 2


def time_round(db: Minisql, work: Work, number: int) -> float:
    """The median time of one round. Each round has keys of its own."""
    query = work.query
    if work.method == "build":
        return db.build_usage(USERS_ID, turns=1).ms
    if work.method == "export":
        return process.wall_ms(db.command("--format=csv", "-e", query.sql(0, db.scale)))
    if work.method in ("one-liner", "listing"):
        count = PROCESS_TURNS if query.keys_looked_up else SCANNING_PROCESS_TURNS
        turns = range(number * count, (number + 1) * count)
        return statistics.median(process.wall_ms(db.command("-e", query.sql(turn, db.scale))) for turn in turns)
    warm, timed = TURNS.get(query.keys_looked_up, LIST_TURNS)
    results = db.run(query, range(number * (warm + timed), (number + 1) * (warm + timed)))
    return statistics.median(result.stats["elapsed_ms"] for result in results[warm:])


def prepared(db: Minisql, work: Work) -> Minisql:
    """The lake with the indexes that a row needs, and its files in the page cache."""
    if work.query.unindexed:
        db = db.without_indexes()
    if work.method == "folders":
        db = db.without_indexes()
        for index in work.query.indexes:
            db.create_index(f"{index} WITH (freshness = 'folders')")
    # A binary that has been read for long starts more slowly than a fresh copy of it.
    fresh = db.index_dir.with_suffix(".binary")
    fresh.unlink(missing_ok=True)
    db = dataclasses.replace(db, binary=pathlib.Path(shutil.copy(db.binary, fresh)))
    db.warm(*work.query.tables())
    return db


def compare(name: str, dbs: list[Minisql], rounds: int) -> list[str]:
    """The first binary's median time, and each other's with the median of its ratios to that within a round."""
    note(f"timing {name}")
    dbs = [prepared(db, WORK[name]) for db in dbs]
    times: list[list[float]] = [[] for _ in dbs]
    for number in range(rounds):
        for step in range(len(dbs)):
            place = (number + step) % len(dbs)
            times[place].append(time_round(dbs[place], WORK[name], number))
    cells = [name, report.ms(statistics.median(times[0]))]
    for others in times[1:]:
        ratio = statistics.median(other / first for other, first in zip(others, times[0], strict=True))
        cells += [report.ms(statistics.median(others)), f"{ratio - 1:+.1%}"]
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", nargs="+", type=pathlib.Path, metavar="BINARY")
    parser.add_argument("--work", type=pathlib.Path, default=DEFAULT_WORK, metavar="DIR")
    parser.add_argument("--only", nargs="+", choices=list(WORK), default=list(WORK), metavar="NAME")
    parser.add_argument("--rounds", type=int, default=9, metavar="N")
    args = parser.parse_args()
    with workspace_in(args.work) as workspace:
        tables = tables_of(args.only)
        dbs = [indexed_lake(workspace, binary.resolve(), 1, tables, indexes_on(tables)) for binary in args.binaries]
        first, *others = (binary.name for binary in args.binaries)
        headings = ["Row", first, *(heading for other in others for heading in (other, "Change"))]
        report.table("Binaries in turn", headings, [compare(name, dbs, args.rounds) for name in args.only])


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
