"""Time a lookup in a Delta table of 2,000 files beside other readers, and the opening of a log of 100,000 files."""

import argparse
import json
import os
import pathlib
import statistics
import subprocess
import tempfile

import process
import report
from main import DEFAULT_WORK
from query import Answer, BenchError, Timing, canonical
from spread import Spread, look_up, lookup
from workspace import BENCH, Workspace, note, workspace_in

FILES, LOG_FILES, ROWS_PER_FILE = 2_000, 100_000, 10_000
KEYS = Spread(FILES, ROWS_PER_FILE)
LOG_KEY = 61_234 * ROWS_PER_FILE
PEERS = {
    "pyarrow": "deltalake with pyarrow",
    "datafusion": "deltalake with DataFusion",
    "polars": "Polars",
    "duckdb": "DuckDB on deltalake's list of files",
    "clickhouse": "ClickHouse",
    "trino": "Trino",
}
LOGS = {"checkpoint": "One checkpoint", "commits": "1,000 JSON commits"}
WARM_TURNS, TIMED_TURNS, ONE_LINER_TURNS, PEER_TIMED_TURNS, LOG_TURNS = 100, 1000, 40, 9, 3
FACTOR, LOG_MB = 100, 256


def key_of(turn: int) -> int:
    return KEYS.row(turn)["id"]


def check(engine: str, answers: list[Answer]) -> None:
    for turn, answer in enumerate(answers):
        if answer != canonical([KEYS.row(turn).values()]):
            raise BenchError(f"{engine} answers the lookup of {key_of(turn)} with {answer}")


def tables(workspace: Workspace) -> pathlib.Path:
    """The warehouse, which is written on first use."""
    warehouse = workspace.root / "delta-lake"
    if not warehouse.exists():
        python = workspace.environment("delta") / "python"
        note(f"writing {warehouse}")
        with tempfile.TemporaryDirectory(dir=workspace.root) as unfinished:
            subprocess.run([python, BENCH / "make_delta.py", f"{unfinished}/lake"], check=True)
            os.rename(f"{unfinished}/lake", warehouse)
        os.sync()  # or write-back would compete with the first timings
    return warehouse


def time_peer(workspace: Workspace, peer: str, table: pathlib.Path) -> float:
    python = workspace.environment("delta") / "python"
    env = os.environ | {"AWS_EC2_METADATA_DISABLED": "true"}
    if peer == "trino":
        env["PATH"] = f"{workspace.environment('trino')}{os.pathsep}{env['PATH']}"
    if peer == "clickhouse":
        env["NODE_PATH"] = str(workspace.node_modules())
    output = workspace.scratch / f"{peer}.json"
    note(f"timing {peer}")
    # ClickHouse reads only the Delta tables below its current folder.
    subprocess.run([python, BENCH / "delta_peers.py", peer, table, output], cwd=table.parent, env=env, check=True)
    timing = Timing(**json.loads(output.read_text()))
    check(peer, timing.answers)
    return timing.ms


def time_running(command: list[str]) -> float:
    counters = look_up(command, "keys", [KEYS.row(turn) for turn in range(WARM_TURNS + TIMED_TURNS)])
    return statistics.median(stats["elapsed_ms"] for stats in counters[WARM_TURNS:])


def report_lookups(workspace: Workspace, command: list[str], table: pathlib.Path, peers: list[str]) -> None:
    subprocess.run([*command, "-e", "CREATE INDEX by_id USING bloom ON keys (id)"], check=True)
    process.warm(table, workspace.scratch)
    running = time_running(command)
    statements = [lookup("keys", KEYS.row(turn)) for turn in range(ONE_LINER_TURNS)]
    one_liner = statistics.median(process.wall_ms([*command, "-e", statement]) for statement in statements)
    theirs = {PEERS[peer]: time_peer(workspace, peer, table) for peer in peers}
    times = {"minisql, running": running, "minisql, one-liner": one_liner, **theirs}
    rows = [[name, report.ms(ms), report.times(ms / running), "", ""] for name, ms in times.items()]
    if theirs:
        rows[0][3:] = f"{FACTOR}× as fast as the fastest peer", report.verdict(min(theirs.values()) >= FACTOR * running)
    header = ["Engine", "Time", "Ratio", "Target", "Result"]
    report.table(f"A lookup in a Delta table of {FILES:,} files", header, rows)


def report_logs(command: list[str], warehouse: pathlib.Path) -> None:
    rows = []
    for name, title in LOGS.items():
        process.warm(warehouse / name)
        usages = [
            process.usage([*command, "-e", f'SELECT * FROM "{name}" WHERE id = {LOG_KEY}']) for _ in range(LOG_TURNS)
        ]
        if any(usage.lines != 1 for usage in usages):
            raise BenchError(f"minisql does not find the one row in {name}")
        size = sum(path.stat().st_size for path in (warehouse / name).glob("_delta_log/*")) / 1e6
        ms, peak = statistics.median(usage.ms for usage in usages), max(usage.peak_mb for usage in usages)
        rows.append(
            [
                title,
                report.mb(size),
                report.ms(ms),
                report.mb(peak),
                f"under {LOG_MB} MB",
                report.verdict(peak < LOG_MB),
            ]
        )
    header = ["Log", "Size", "One-liner", "Peak memory", "Target", "Result"]
    report.table(f"Opening a Delta log of {LOG_FILES:,} files", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=pathlib.Path, help="the minisql program")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="the default is all")
    parser.add_argument(
        "--work",
        type=pathlib.Path,
        default=DEFAULT_WORK,
        help="the folder in which the peers and the tables stay",
    )
    args = parser.parse_args()
    with workspace_in(args.work) as workspace:
        warehouse = tables(workspace)
        command = [
            str(args.binary.resolve()),
            f"--warehouse={warehouse}",
            f"--index-dir={workspace.scratch}/indexes",
            "--format=jsonl",
        ]
        report_logs(command, warehouse)
        report_lookups(workspace, command, warehouse / "keys", args.peers)


if __name__ == "__main__":
    main()
