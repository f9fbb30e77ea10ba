"""The tables that need no peer: memory, threads, concurrent lookups, the index and key lists."""

import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Sequence

import report
from lake import row_count
from program import Minisql
from query import BenchError, Keys
from workload import LOGS_MESSAGE, POINT_ID, USERS_EMAIL, USERS_ID, WORK
from workspace import Workspace

LOOKUP_MB, EXPORT_MB, BUILD_MB = 64, 256, 512
THREAD_GAIN = 1.7
GOROUTINES, CONCURRENT_LOOKUPS, TAIL_IN_MEDIANS = 16, 8000, 4
ABSENT_KEYS, PRESENT_KEYS = 5000, 1000
STRIPES_KEPT, ROW_GROUPS_PER_HIT = 0.0013, 2
LIST_SIZES, LIST_TURNS, LIST_OVERHEAD = (1_000, 10_000, 100_000, 1_000_000), 3, 1.25


def print_memory(db: Minisql) -> None:
    peaks = [
        ("a lookup", db.query_usage(POINT_ID).peak_mb, LOOKUP_MB),
        ("`SELECT *` of the whole table into a pipe", db.export().peak_mb, EXPORT_MB),
        ("CREATE INDEX on `users (email)`", db.build_usage(USERS_EMAIL).peak_mb, BUILD_MB),
    ]
    rows = [[work, report.mb(peak), report.mb(limit), report.verdict(peak <= limit)] for work, peak, limit in peaks]
    report.table("Peak resident memory", ["Work", "Peak", "At most", "Result"], rows)


def print_threads(db: Minisql) -> None:
    rows = []
    for name in ("scan_int", "scan_text"):
        one, two = (db.running(WORK[name].query, f"--threads={threads}").ms for threads in (1, 2))
        gain = [report.times(one / two), f"{THREAD_GAIN}×", report.verdict(one / two >= THREAD_GAIN)]
        rows.append([f"`{name}`", report.ms(one), report.ms(two), *gain])
    report.table("Threads", ["Work", "One thread", "Two threads", "Gain", "At least", "Result"], rows)


def print_goroutines(workspace: Workspace, db: Minisql) -> None:
    program = str(workspace.build("./bench/lookups"))
    keys = Keys("users", CONCURRENT_LOOKUPS).take(0, db.scale)
    command = [program, f"-warehouse={db.lake}", f"-index-dir={db.index_dir}", f"-goroutines={GOROUTINES}"]
    db.warm("users")
    result = json.loads(subprocess.check_output(command, input=json.dumps(keys), text=True))
    median, tail = result["p50_ms"], result["p99_ms"]
    row = [str(GOROUTINES), report.figure(result["per_second"]), report.ms(median), report.ms(tail)]
    row += [report.times(tail / median), f"{TAIL_IN_MEDIANS}×", report.verdict(tail / median <= TAIL_IN_MEDIANS)]
    header = ["Goroutines", "Lookups a second", "Median", "99th percentile", "Ratio", "At most", "Result"]
    report.table("Concurrent lookups on one engine", header, [row])


def print_index(db: Minisql) -> None:
    figures = []
    for variant, row_groups, most_bits in (("without", False, 16), ("with", True, 24)):
        alone = db.without_indexes()
        alone.create_index(f'{USERS_ID} WITH ("bloom.rowGroups" = {str(row_groups).lower()})')
        size = alone.index_size()
        misses = [result.stats for result in alone.run(WORK["absent_id"].query, range(ABSENT_KEYS))]
        kept = sum(stats["stripes_read"] for stats in misses) / sum(stats["stripes"] for stats in misses)
        figures += [
            (f"bits a key on disk, {variant} row-group filters", size * 8 / row_count("users", db.scale), most_bits),
            (f"share of stripes read for {ABSENT_KEYS:,} absent keys, {variant} row-group filters", kept, STRIPES_KEPT),
        ]
    groups = statistics.mean(result.stats["row_groups_read"] for result in db.run(POINT_ID, range(PRESENT_KEYS)))
    figures.append((f"row groups read for a hit, mean of {PRESENT_KEYS:,}", groups, ROW_GROUPS_PER_HIT))
    print_bounded("The index on `users (id)`", figures)


def print_ngram(db: Minisql) -> None:
    alone = db.without_indexes()
    search = WORK["in_text"].query
    alone.warm("logs")
    scan = statistics.median(result.stats["elapsed_ms"] for result in alone.run(search, range(7)))
    build = alone.create_index(LOGS_MESSAGE)
    groups = statistics.mean(result.stats["row_groups_read"] for result in alone.run(search, range(PRESENT_KEYS)))
    figures = [
        ("bytes a row on disk", alone.index_size() / row_count("logs", db.scale), 13),
        (f"the build's {report.ms(build.ms)}, in scans of {report.ms(scan)}", build.ms / scan, 20),
        ("the build's peak memory in MB", build.peak_mb, 512),
        (f"row groups read for a hit, mean of {PRESENT_KEYS:,}", groups, ROW_GROUPS_PER_HIT),
    ]
    print_bounded("The ngram index on `logs (message)`", figures)


def print_bounded(title: str, figures: Sequence[tuple[str, float, float]]) -> None:
    rows = [[name, report.figure(value), f"{most:g}", report.verdict(value <= most)] for name, value, most in figures]
    report.table(title, ["Figure", "Measured", "At most", "Result"], rows)


def time_key_list(db: Minisql, keys: list[int | str], *flags: str) -> float:
    script = f"SELECT count(*) FROM users WHERE id IN ({', '.join(map(str, keys))});\n" * LIST_TURNS
    command = db.command("--no-header", "--stats", *flags)
    done = subprocess.run(command, input=script, capture_output=True, text=True, check=True)
    if set(done.stdout.split()) != {str(len(set(keys)))}:
        raise BenchError(f"a list of {len(keys)} stored keys found {done.stdout.split()} rows")
    return float(statistics.median(json.loads(line)["elapsed_ms"] for line in done.stderr.splitlines()))


def cpu_ms(db: Minisql, members: str, count: int) -> float:
    """The median CPU time of a process that counts the users among the members of an IN."""
    statement = f"SELECT count(*) FROM users WHERE id IN ({members})"
    times = []
    for _ in range(LIST_TURNS):
        before = os.times()
        found = subprocess.check_output(db.command("--no-header"), input=statement, text=True)
        after = os.times()
        if int(found) != count:
            raise BenchError(f"a list of {count} stored keys found {found.strip()} rows")
        times.append(after.children_user + after.children_system - before.children_user - before.children_system)
    return 1000 * statistics.median(times)


def key_file_row(db: Minisql, size: int) -> list[str]:
    keys = [str(key) for key in Keys("users", size).take(0, db.scale)]
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        print("id", *keys, sep="\n", file=file, flush=True)
        listed = cpu_ms(db, f"SELECT id FROM '{file.name}'", len(set(keys)))
    literals = cpu_ms(db, ", ".join(keys), len(set(keys)))
    judgement = [report.times(listed / literals), "1×", report.verdict(listed <= literals)]
    return [f"{size:,} in a CSV, CPU time", report.ms(listed), f"{report.ms(literals)} as literals", *judgement]


def print_key_lists(db: Minisql) -> None:
    db.warm("users")
    rows = []
    for size in LIST_SIZES:
        keys = Keys("users", size).take(0, db.scale)
        indexed, plain = time_key_list(db, keys), time_key_list(db, keys, "--no-index")
        ratio = indexed / plain
        judgement = [report.times(ratio), f"{LIST_OVERHEAD}×", report.verdict(ratio <= LIST_OVERHEAD)]
        rows.append([f"{size:,}", report.ms(indexed), report.ms(plain), *judgement])
    rows.append(key_file_row(db, LIST_SIZES[-1]))
    report.table("Lists of stored keys", ["Keys", "With the index", "`--no-index`", "Ratio", "At most", "Result"], rows)
