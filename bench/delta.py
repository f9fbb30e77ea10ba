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
from query import ROW_STEP, Answer, BenchError, Timing, canonical
from workspace import BENCH, Workspace, note

FILES, LOG_FILES, ROWS_PER_FILE = 2_000, 100_000, 10_000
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
    return 2 * (turn * ROW_STEP % (FILES * ROWS_PER_FILE))


def lookup(turn: int) -> str:
    return f"SELECT * FROM keys WHERE id = {key_of(turn)}"


def check(engine: str, answers: list[Answer]) -> None:
    for turn, answer in enumerate(answers):
        if answer != canonical([[key_of(turn), key_of(turn) // 2 % FILES]]):
            raise BenchError(f"{engine} answers {lookup(turn)} with {answer}")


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
    script = "".join(f"{lookup(turn)};\n" for turn in range(WARM_TURNS + TIMED_TURNS))
    done = subprocess.run([*command, "--stats"], input=script, capture_output=True, text=True, check=True)
    answers = [canonical([json.loads(line).values()]) for line in done.stdout.splitlines()]
    if len(answers) != WARM_TURNS + TIMED_TURNS:
        raise BenchError(f"minisql found {len(answers)} rows for {WARM_TURNS + TIMED_TURNS} keys")
    check("minisql", answers)
    return float(statistics.median(json.loads(line)["elapsed_ms"] for line in done.stderr.splitlines()[WARM_TURNS:]))


def report_lookups(workspace: Workspace, command: list[str], table: pathlib.Path, peers: list[str]) -> None:
    subprocess.run([*command, "-e", "CREATE INDEX by_id USING bloom ON keys (id)"], check=True)
    process.warm(table, workspace.scratch)
    running = time_running(command)
    one_liner = statistics.median(process.wall_ms([*command, "-e", lookup(turn)]) for turn in range(ONE_LINER_TURNS))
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
    args.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(args.work.resolve(), pathlib.Path(scratch))
        warehouse = tables(workspace)
        command = [
            str(args.binary.resolve()),
            f"--warehouse={warehouse}",
            f"--index-dir={scratch}/indexes",
            "--format=jsonl",
        ]
        report_logs(command, warehouse)
        report_lookups(workspace, command, warehouse / "keys", args.peers)


if __name__ == "__main__":
    main()
