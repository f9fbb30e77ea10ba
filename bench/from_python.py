"""Time the Python package: a lookup beside the Go API, and five million rows into pyarrow beside DuckDB."""

import argparse
import json
import os
import pathlib
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import report
from main import DEFAULT_WORK
from query import Keys
from workspace import workspace_in

CHECKOUT = pathlib.Path(__file__).resolve().parent.parent
LOOKUPS, ROUNDS, MOST_OF_GO = 3000, 5, 1.5
ROWS = 5_000_000


def wall_ms(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def time_lookups(db: Any, keys: list[int]) -> float:
    def look_up(key: int) -> None:
        (row,) = db.execute("SELECT * FROM users WHERE id = ?", [key]).fetchall()
        if row[0] != key:
            sys.exit(f"bench: got {row} for {key}")

    times = [wall_ms(lambda: look_up(key)) for key in keys]  # noqa: B023
    return statistics.median(times[len(keys) // 10 :])


def link_quarter(table: pathlib.Path, target: pathlib.Path) -> None:
    files = sorted(table.glob("*/*"))
    for file in files[: len(files) // 4]:
        link = target / file.relative_to(table)
        link.parent.mkdir(parents=True, exist_ok=True)
        os.link(file, link)


def time_exports(db: Any, quarters: str) -> dict[str, float]:
    import duckdb

    peer = duckdb.connect()
    peer.execute("SET enable_progress_bar = false")
    fetches: dict[str, Callable[[], Any]] = {
        "DuckDB, Parquet": lambda: peer.execute(f"FROM read_parquet('{quarters}/users_pq/*/*')").to_arrow_table(),
        "minisql, Parquet": lambda: db.execute(f"SELECT * FROM '{quarters}/users_pq'").fetch_arrow_table(),
        "minisql, ORC": lambda: db.execute(f"SELECT * FROM '{quarters}/users'").fetch_arrow_table(),
    }
    shapes = {fetch().shape for fetch in fetches.values()}
    if [rows for rows, _ in shapes] != [ROWS]:
        sys.exit(f"bench: got tables of {shapes}")
    rounds = [{name: wall_ms(fetch) for name, fetch in fetches.items()} for _ in range(ROUNDS)]
    return {name: statistics.median(times[name] for times in rounds) for name in fetches}


def measure(lake: str, quarters: str, index_dir: str, go_program: str) -> dict[str, Any]:
    """Runs in the peers' environment. Python and Go take turns."""
    import minisql

    keys = json.load(sys.stdin)
    command = [go_program, f"-warehouse={lake}", f"-index-dir={index_dir}", "-goroutines=1"]
    with minisql.connect(lake, index_dir=index_dir, schema="bench") as db:
        db.execute("CREATE INDEX by_id ON users (id)")
        go, python = [], []
        for _ in range(ROUNDS):
            go.append(json.loads(subprocess.check_output(command, input=json.dumps(keys), text=True))["p50_ms"])
            python.append(time_lookups(db, keys))
        return {"go": statistics.median(go), "python": statistics.median(python), "exports": time_exports(db, quarters)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=pathlib.Path, default=DEFAULT_WORK, metavar="DIR", help="where the lake stays")
    with workspace_in(parser.parse_args().work) as workspace:
        lake, installed = workspace.lake(1, ["users", "users_pq"]), workspace.fresh_folder()
        python = workspace.environment("peers") / "python"
        install = [python, "-m", "pip", "install", "--quiet", "--no-deps", "--target", installed, CHECKOUT / "python"]
        subprocess.run(list(map(str, install)), check=True)
        quarters, go_program = workspace.fresh_folder(), workspace.build("./bench/lookups")
        for table in ("users", "users_pq"):
            link_quarter(lake / "bench.db" / table, quarters / table)
        child = [python, "-B", __file__, "--child", lake, quarters, workspace.fresh_folder(), go_program]
        keys = json.dumps(Keys("users", LOOKUPS).take(0, 1))
        environment = os.environ | {"PYTHONPATH": str(installed)}
        times = json.loads(subprocess.check_output(list(map(str, child)), input=keys, text=True, env=environment))

    ratio = times["python"] / times["go"]
    row = [report.ms(times["go"]), report.ms(times["python"]), report.times(ratio), f"{MOST_OF_GO}×"]
    header = ["From Go", "From Python", "Ratio", "At most", "Result"]
    report.table("A lookup by id", header, [[*row, report.verdict(ratio <= MOST_OF_GO)]])
    theirs = times["exports"]["DuckDB, Parquet"]
    rows = [
        [name, report.ms(ms), report.times(theirs / ms), report.verdict(ms <= theirs)]
        for name, ms in times["exports"].items()
    ]
    report.table("Five million rows into pyarrow", ["Engine", "Time", "Speedup", "Result"], rows)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        print(json.dumps(measure(*sys.argv[2:])))
    else:
        main()
