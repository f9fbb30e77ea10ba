"""Time a running lookup in an Iceberg table of 2,000 files beside Trino, which also writes the table.

Needs trino-server on PATH.
"""

import argparse
import json
import pathlib
import statistics
import subprocess
import tempfile
import time

import engines
import report
from query import ROW_STEP, Answer, BenchError, canonical

COMMITS, PARTITIONS, ROWS_PER_FILE = 20, 100, 100
ROWS_PER_COMMIT = PARTITIONS * ROWS_PER_FILE
ROWS = COMMITS * ROWS_PER_COMMIT
# Ids are scattered, so that the manifests' bounds rule out no file.
MULTIPLIER, MODULUS = 2_654_435_761, 1 << 40
TRINO_TURNS, MINISQL_TURNS = (10, 9), (100, 300)  # to warm up, and to time
FACTOR = 10


def write_table(run: engines.RunSQL, location: pathlib.Path) -> None:
    run("CREATE SCHEMA iceberg.bench")
    run(
        "CREATE TABLE iceberg.bench.users (id bigint, email varchar, region bigint)"
        f" WITH (format = 'PARQUET', partitioning = ARRAY['region'], location = 'file://{location}')"
    )
    for first in range(0, ROWS, ROWS_PER_COMMIT):
        run(
            f"INSERT INTO iceberg.bench.users SELECT n * {MULTIPLIER} % {MODULUS}, format('user%d@example.com', n),"
            f" n % {PARTITIONS} FROM UNNEST(sequence({first}, {first + ROWS_PER_COMMIT - 1})) AS t (n)"
        )


def lookup(table: str, turn: int) -> str:
    return f"SELECT * FROM {table} WHERE id = {turn * ROW_STEP % ROWS * MULTIPLIER % MODULUS}"


def time_trino(run: engines.RunSQL) -> tuple[float, list[Answer]]:
    times, answers = [], []
    for turn in range(sum(TRINO_TURNS)):
        start = time.perf_counter()
        answers.append(canonical(run(lookup("iceberg.bench.users", turn))))
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[TRINO_TURNS[0] :]), answers


def time_minisql(binary: str, scratch: pathlib.Path, answers: list[Answer]) -> list[dict[str, float]]:
    """Return the counters of the timed lookups."""
    folders = [f"--warehouse={scratch}/warehouse", f"--index-dir={scratch}/indexes"]
    command = [binary, *folders, "--trust-folders", "--format=jsonl"]
    subprocess.run([*command, "-e", "CREATE INDEX i USING bloom ON users (id)"], check=True, capture_output=True)
    script = "".join(f"{lookup('users', turn)};\n" for turn in range(sum(MINISQL_TURNS)))
    done = subprocess.run([*command, "--stats"], input=script, capture_output=True, text=True, check=True)
    ours = [canonical([json.loads(line).values()]) for line in done.stdout.splitlines()]
    if len(ours) != sum(MINISQL_TURNS) or ours[: len(answers)] != answers:
        raise BenchError("minisql's answers are not Trino's")
    return [json.loads(line) for line in done.stderr.splitlines() if line.startswith("{")][MINISQL_TURNS[0] :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the minisql program")
    parser.add_argument("--keep", type=pathlib.Path, help="a new folder in which the table and its index stay")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (arguments.keep or pathlib.Path(temporary)).resolve()
        with engines.trino(catalogs=engines.iceberg_catalog(scratch / "metastore")) as run:
            write_table(run, scratch / "warehouse/users")
            files = run('SELECT count(*) FROM iceberg.bench."users$files"')[0][0]
            theirs, answers = time_trino(run)
        counters = time_minisql(arguments.binary, scratch, answers)
    ours = statistics.median(turn["elapsed_ms"] for turn in counters)
    opened = statistics.mean(turn["files_opened"] for turn in counters)
    report.table(
        f"A running lookup in an Iceberg table of {files:,} files",
        ["minisql", "Trino", "Ratio", "Target", "Result", "Files opened, mean"],
        [
            [
                report.ms(ours),
                report.ms(theirs),
                f"{report.times(theirs / ours)} as fast",
                f"at least {FACTOR}×",
                report.verdict(theirs / ours >= FACTOR),
                f"{opened:.2f}",
            ]
        ],
    )


if __name__ == "__main__":
    main()
