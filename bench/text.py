"""Time a search in gzipped logs beside ripgrep, and measure the peak memory of scans as a text file grows."""

import argparse
import json
import os
import pathlib
import statistics
import subprocess
import sys
import time

import lake
import report
from main import DEFAULT_WORK, GROWTH_FACTOR
from program import Minisql
from query import BenchError, Keys, Query
from workload import JSON_GROUP
from workspace import BENCH, Workspace, note, workspace_in

PARTS = ["search", "memory"]
TRACES = Keys("logs", of_row=lambda row, _: lake.trace(row))
WARM_TURNS, TIMED_TURNS, MEMORY_TURNS = 1, 15, 3
RIPGREP, SCAN, INDEXED = "`rg -z -F`", "minisql with no index", "minisql with an ngram index"
FACTORS = {SCAN: 1, INDEXED: 50}
MEMORY_NOISE = 1.2  # a peak depends on when the garbage collector runs


def text_table(workspace: Workspace, db: Minisql, kind: str, lines: int, files: int) -> pathlib.Path:
    """The folder of a table, which is written on first use."""
    table = db.lake / "bench.db" / f"{kind}_{lines}_in_{files}"
    if not table.exists():
        python = workspace.environment("peers") / "python"
        note(f"writing {table}")
        subprocess.run([python, BENCH / "make_text.py", table, kind, str(lines), str(files)], check=True)
        os.sync()  # or write-back would compete with the first timings
    return table


def size_mb(table: pathlib.Path) -> float:
    return sum(path.stat().st_size for path in table.iterdir()) / 1e6


def search(table: pathlib.Path, keys: Keys = TRACES) -> Query:
    return Query(f"SELECT value FROM {table.name} WHERE value LIKE '%{{keys}}%'", 1, keys)


def timed_lines(command: list[str]) -> tuple[float, list[str]]:
    """The milliseconds and the output of a process. A warning means that another path was measured."""
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    elapsed = time.perf_counter() - start
    if done.returncode != 0 or done.stderr:
        raise BenchError(f"{command[0]} exited with {done.returncode}\n{done.stderr}")
    return elapsed * 1000, done.stdout.splitlines()


def time_searches(ripgrep: pathlib.Path, dbs: dict[str, Minisql], table: pathlib.Path) -> dict[str, list[float]]:
    """The median times of whole processes, which alternate, and for minisql also those of a running engine."""
    query, turns = search(table), range(WARM_TURNS + TIMED_TURNS)
    times: dict[str, list[float]] = {title: [] for title in [RIPGREP, *dbs]}
    answers = []
    for turn in turns:
        (trace,) = TRACES.take(turn, dbs[SCAN].scale)
        flags = ["-z", "-F", "--no-config", "--no-ignore", "--no-filename"]
        ms, theirs = timed_lines([str(ripgrep), *flags, str(trace), str(table)])
        times[RIPGREP].append(ms)
        answers.append([[line] for line in theirs])
        for title, db in dbs.items():
            ms, lines = timed_lines(db.command("--format=jsonl", "-e", query.sql(turn, db.scale)))
            times[title].append(ms)
            if (ours := [json.loads(line)["value"] for line in lines]) != theirs:
                raise BenchError(f"the engines disagree on {trace}\n  {title}: {ours}\n  ripgrep: {theirs}")
    medians = {title: [statistics.median(its_times[WARM_TURNS:])] for title, its_times in times.items()}
    for title, db in dbs.items():
        results = db.run(query, turns)
        if [result.answer for result in results] != answers:
            raise BenchError(f"{title}, running, disagrees with ripgrep")
        medians[title].append(statistics.median(result.stats["elapsed_ms"] for result in results[WARM_TURNS:]))
    return medians


def print_search(workspace: Workspace, db: Minisql, files: int) -> None:
    lines = lake.row_count("logs", db.scale)
    table = text_table(workspace, db, "gzip", lines, files)
    ripgrep = workspace.environment("ripgrep") / "rg"
    note("indexing")
    db.warm(table.name)
    build = db.create_index(f"ngram ON {table.name} (value)")
    note("timing minisql beside ripgrep")
    times = time_searches(ripgrep, {SCAN: db.without_indexes(), INDEXED: db}, table)
    (theirs,) = times[RIPGREP]
    rows = [[RIPGREP, report.ms(theirs), "", "", "", ""]]
    for title, factor in FACTORS.items():
        whole, running = times[title]
        ratio = theirs / whole
        judgement = [f"{report.times(ratio)} as fast", f"at least {factor}×", report.verdict(ratio >= factor)]
        rows.append([title, report.ms(whole), *judgement, report.ms(running)])
    header = ["Engine", "Whole process", "Ratio", "Target", "Result", "Running"]
    report.table(f"A trace id among {lines:,} lines in {files:,} gzipped files", header, rows)
    size = db.index_size()
    row = [report.mb(size_mb(table)), report.mb(size / 1e6), report.figure(size / lines)]
    header = ["Logs", "Index", "Bytes a line", "Build", "Build's peak memory"]
    report.table("The ngram index on those files", header, [[*row, report.ms(build.ms), report.mb(build.peak_mb)]])


def scan_peak_mb(workspace: Workspace, db: Minisql, kind: str, lines: int) -> float:
    """The median peak of a process that scans one file. The answer must show that it read the file to its end."""
    table = text_table(workspace, db, kind, lines, files=1)
    note(f"scanning {table.name}")
    if kind == "json":
        query = Query(JSON_GROUP.sql(0, db.scale, relation=lambda _: table.name), JSON_GROUP.rows)
        (result,) = db.run(query, range(1))
        if sum(int(count) for _, count in result.answer) != lines:
            raise BenchError(f"the groups of {table.name} do not add up to its lines: {result.answer}")
    else:
        query = search(table, Keys("logs", of_row=lambda *_: lake.trace(lines - 1)))
        db.run(query, range(1))
    return statistics.median(db.query_usage(query).peak_mb for _ in range(MEMORY_TURNS))


def print_memory(workspace: Workspace, db: Minisql) -> None:
    lines = lake.row_count("logs", db.scale) // lake.FILES["logs"]
    sizes = [lines, lines * GROWTH_FACTOR]
    rows = []
    for kind, title in {"json": "`json_group`", "gzip": "a search in a gzipped log"}.items():
        small, large = (scan_peak_mb(workspace, db, kind, size) for size in sizes)
        judgement = [report.times(large / small), f"{MEMORY_NOISE}×", report.verdict(large / small <= MEMORY_NOISE)]
        rows.append([title, report.mb(small), report.mb(large), *judgement])
    header = ["Work", *(f"{size:,} lines" for size in sizes), "Growth", "At most", "Result"]
    report.table("Peak resident memory as one file grows", header, rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=pathlib.Path, help="the minisql program")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the default is all")
    parser.add_argument("--files", type=int, metavar="N", help="cut the searched lines into N files, not one a day")
    parser.add_argument("--scale", type=float, default=1, metavar="N", help="multiply the number of lines")
    parser.add_argument(
        "--work", type=pathlib.Path, default=DEFAULT_WORK, metavar="DIR", help="where ripgrep and the tables stay"
    )
    args = parser.parse_args()
    if not 0 < args.scale <= 200:
        parser.error("--scale must be above 0 and at most 200")
    if args.files is None:
        args.files = lake.file_count("logs", args.scale)
    if not 0 < args.files <= lake.row_count("logs", args.scale):
        parser.error("--files must be above 0 and at most the number of lines")
    return args


def main() -> None:
    args = parse_arguments()
    with workspace_in(args.work) as workspace:
        db = Minisql(args.binary.resolve(), workspace.root / "text-lake", args.scale, workspace.fresh_folder())
        if "search" in args.only:
            print_search(workspace, db, args.files)
        if "memory" in args.only:
            print_memory(workspace, db.without_indexes())


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
