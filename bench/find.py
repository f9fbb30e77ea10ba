"""Time FIND in `users`, `orders` and `logs` beside the query that does its job in DuckDB."""

import argparse
import json
import os
import pathlib
import shutil
import statistics
import subprocess
import sys
import time

import lake
import process
import report
from main import DEFAULT_WORK
from program import Minisql
from query import BenchError, Keys, Query
from workspace import note, workspace_in

TEXT_COLUMNS = {
    "users": ["name", "email", "city"],
    "orders": ["status"],
    "logs": ["message", "payload", "array_to_string(devices, ' ')"],
}
ONE = Query("FIND 'user{keys}@example.com'", 1, Keys("users"))
ADDRESSES = "SELECT 'user' || CAST(k AS varchar) || '@example.com' FROM (VALUES {key_rows}) AS wanted (k)"
LIST = Query(f"FIND ({ADDRESSES})", 1000, Keys("users", 1000))
SCAN_TURNS, LOOKUP_TURNS = (1, 3), (20, 200)
MOST_SHARE_OF_DATA, MOST_BUILD_MB = 0.5, 512


def time_duckdb(tables: pathlib.Path, scale: float) -> float:
    """Runs in the peers' environment. It looks in the text columns of the Parquet copies, in any letter case."""
    import duckdb

    counts = [
        f"SELECT count(*) FROM {table} WHERE " + " OR ".join(f"contains(lower({column}), $1)" for column in columns)
        for table, columns in TEXT_COLUMNS.items()
    ]
    times = []
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        for table in TEXT_COLUMNS:
            process.warm(tables / f"{table}_pq")
            db.read_parquet(f"{tables}/{table}_pq/*/*", hive_partitioning=True).create_view(table)
        for turn in range(sum(SCAN_TURNS)):
            (key,) = ONE.keys.take(turn, scale)
            start = time.perf_counter()
            rows = db.execute(" UNION ALL ".join(counts), [f"user{key}@example.com"]).fetchall()
            times.append(1000 * (time.perf_counter() - start))
            if sum(count for (count,) in rows) != 1:
                raise BenchError(f"DuckDB has counted {rows}")
    return statistics.median(times[SCAN_TURNS[0] :])


def time_find(db: Minisql, query: Query, turns: tuple[int, int]) -> float:
    warm, timed = turns
    db.warm(*TEXT_COLUMNS)
    results = db.run(query, range(warm + timed))
    for turn, result in enumerate(results):
        found = {(table, key, rows, value) for table, key, _, rows, _, _, value in result.answer}
        keys = query.keys.take(turn, db.scale)
        if found != {("hive.bench.users", "email", "1", f"user{key}@example.com") for key in keys}:
            raise BenchError(f"FIND gave {result.answer[:3]}")
    return statistics.median(result.stats["elapsed_ms"] for result in results[warm:])


def print_tables(db: Minisql, duckdb_ms: float) -> None:
    times = {"One value, no index": (time_find(db, ONE, SCAN_TURNS), 1)}
    times["1,000 values, no index"] = (time_find(db, LIST, SCAN_TURNS), 1)
    note("indexing")
    build = process.usage(db.command("-e", "CREATE INDEXES USING token"))
    times["One value, token indexes"] = (time_find(db, ONE, LOOKUP_TURNS), 500)
    times["1,000 values, token indexes"] = (time_find(db, LIST, SCAN_TURNS), 1)
    rows = [["DuckDB, one value", report.ms(duckdb_ms), "", "", ""]]
    for title, (ms, factor) in times.items():
        ratio = duckdb_ms / ms
        rows.append([title, report.ms(ms), report.times(ratio), f"at least {factor}×", report.verdict(ratio >= factor)])
    report.table("FIND, running", ["Search", "Time", "Speedup", "Target", "Result"], rows)

    data = sum(path.stat().st_size for path in db.lake.rglob("*") if path.is_file())
    share = db.index_size() / data
    size = f"{report.mb(db.index_size() / 1e6)}, {share:.0%} of the data"
    rows = [
        ["Size", size, f"{MOST_SHARE_OF_DATA:.0%}", report.verdict(share <= MOST_SHARE_OF_DATA)],
        ["Build", report.ms(build.ms), "", ""],
        ["Peak", report.mb(build.peak_mb), report.mb(MOST_BUILD_MB), report.verdict(build.peak_mb <= MOST_BUILD_MB)],
    ]
    report.table("The token indexes", ["", "Figure", "At most", "Result"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=pathlib.Path, help="the minisql program")
    parser.add_argument("--scale", type=float, default=1, metavar="N", help="multiply the number of files")
    parser.add_argument("--work", type=pathlib.Path, default=DEFAULT_WORK, metavar="DIR", help="where the lake stays")
    parser.add_argument("--as-duckdb", type=pathlib.Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.as_duckdb:
        print(json.dumps(time_duckdb(args.as_duckdb, args.scale)))
        return
    with workspace_in(args.work) as workspace:
        copies = [table for table in lake.TABLES if table.removesuffix("_pq") in TEXT_COLUMNS]
        tables = workspace.lake(args.scale, copies) / "bench.db"
        # FIND searches all tables, so it gets a lake with only these.
        own = workspace.fresh_folder()
        for table in TEXT_COLUMNS:
            shutil.copytree(tables / table, own / "bench.db" / table, copy_function=os.link)
        note("timing DuckDB")
        python = workspace.environment("peers") / "python"
        command = [python, "-B", __file__, args.binary, f"--scale={args.scale}", f"--as-duckdb={tables}"]
        duckdb_ms = json.loads(subprocess.check_output(command))
        note("timing minisql")
        print_tables(Minisql(args.binary.resolve(), own, args.scale, workspace.fresh_folder()), duckdb_ms)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
