"""Time lookups through a real Hive metastore, beside the same lookups by path, the catalog's calls alone, and Trino."""

import argparse
import dataclasses
import datetime
import decimal
import json
import os
import pathlib
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from subprocess import DEVNULL, PIPE

import catalog_calls
import engines
import lake
import process
import report
from main import DEFAULT_WORK
from peers import USERS_COLUMNS
from query import ROW_STEP, Answer, BenchError, Timing, canonical
from workspace import Workspace, note, workspace_in

sys.path.append(str(pathlib.Path(__file__).resolve().parent.parent / "scripts"))
import catalog_servers

FACTOR = 10
SCALE = 1
MOST_PROCESS_TURNS = 20
START_UP_TURNS, START_UP_LIMIT = 1000, 0.05
FIRST_DAY = datetime.date(2000, 1, 1)


@dataclasses.dataclass(frozen=True)
class Table:
    name: str
    source: str  # the table of the lake that has its files
    columns: str
    key: str
    key_value: Callable[[int], str] | None = None  # for the number of a file that gets a partition of its own


@dataclasses.dataclass(frozen=True)
class Lookup:
    title: str
    table: Table
    key_condition: str = ""
    # To warm up, and to time.
    turns: tuple[int, int] = (100, 100)
    trino_turns: tuple[int, int] = (20, 9)

    def sql(self, relation: str, turn: int) -> str:
        source = self.table.source
        row = (turn + 1) * ROW_STEP % lake.row_count(source, SCALE)
        value = self.table.key_value and self.table.key_value(row // lake.ROWS_PER_FILE[source])
        return f"SELECT * FROM {relation} WHERE id = {lake.key(row)}{self.key_condition.format(value)}"


EVENT_COLUMNS = "id bigint, kind varchar, amount integer"
USERS = Table("users", "users", USERS_COLUMNS, "regionkey")
BY_TENANT = Table("by_tenant", "events", f"{EVENT_COLUMNS}, tenant varchar", "tenant", lambda n: f"t{n:05}")
BY_DAY = Table(
    "by_day", "events", f"{EVENT_COLUMNS}, day date", "day", lambda n: f"{FIRST_DAY + datetime.timedelta(n)}"
)
LOOKUPS = [
    Lookup("`users`", USERS),
    Lookup("One partition, by a string", BY_TENANT, " AND tenant = '{}'"),
    Lookup("One partition, by a date", BY_DAY, " AND day = DATE '{}'"),
    Lookup("All partitions", BY_TENANT, turns=(2, 3), trino_turns=(1, 1)),
]


@dataclasses.dataclass(frozen=True)
class Setup:
    binary: pathlib.Path
    url: str
    scratch: pathlib.Path
    folders: dict[str, pathlib.Path]

    def command(self, *flags: str) -> list[str]:
        return [str(self.binary), f"--warehouse={self.scratch}", f"--catalog={self.url}", "--format=jsonl", *flags]

    def by_name(self, lookup: Lookup, turn: int) -> str:
        return lookup.sql(f"bench.{lookup.table.name}", turn)

    def by_path(self, lookup: Lookup, turn: int) -> str:
        return lookup.sql(quoted(self.folders[lookup.table.name]), turn)


def quoted(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def lay_out(table: Table, source: pathlib.Path, scratch: pathlib.Path) -> pathlib.Path:
    if table.key_value is None:
        return source
    for file in source.glob("*/*"):
        partition = scratch / table.name / f"{table.key}={table.key_value(int(file.name.partition('_')[0]))}"
        partition.mkdir(parents=True)
        shutil.copy(file, partition)
    return scratch / table.name


def register(run: engines.RunSQL, table: Table, folder: pathlib.Path) -> None:
    note(f"registering {table.name}")
    run(
        f"CREATE TABLE lake.bench.{table.name} ({table.columns}) WITH (format = 'ORC',"
        f" external_location = {quoted(f'file://{folder}')}, partitioned_by = ARRAY['{table.key}'])"
    )
    run(f"CALL lake.system.sync_partition_metadata('bench', '{table.name}', 'ADD')")


def ask_trino(run: engines.RunSQL, setup: Setup, lookup: Lookup, turns: range) -> Timing:
    process.warm(setup.folders[lookup.table.name])
    times, answers = [], []
    for turn in turns:
        start = time.perf_counter()
        answers.append(canonical(run(lookup.sql(f"lake.bench.{lookup.table.name}", turn))))
        times.append(1000 * (time.perf_counter() - start))
    return Timing(statistics.median(times), answers)


def time_trino(run: engines.RunSQL, setup: Setup) -> list[Timing]:
    """All lookups warm up first, so that none of them meets a colder Trino than the others."""
    note("warming Trino up")
    for lookup in LOOKUPS:
        warm, timed = lookup.trino_turns
        ask_trino(run, setup, lookup, range(timed, timed + warm))
    note("timing Trino")
    return [ask_trino(run, setup, lookup, range(lookup.trino_turns[1])) for lookup in LOOKUPS]


def time_running(setup: Setup, lookup: Lookup, answers: list[Answer]) -> tuple[float, float, float]:
    """The times by name and by path, which alternate in one process, and the calls of a lookup by name."""
    turns = range(sum(lookup.turns))
    script = "".join(f"{setup.by_name(lookup, turn)};\n{setup.by_path(lookup, turn)};\n" for turn in turns)
    done = subprocess.run(setup.command("--stats"), input=script, capture_output=True, text=True)
    # A warning means that something else than the intended path was measured.
    complaints = [line for line in done.stderr.splitlines() if not line.startswith("{")]
    if done.returncode != 0 or complaints:
        raise BenchError("\n".join([f"minisql exited with {done.returncode} in {lookup.title}", *complaints]))
    rows = [canonical([json.loads(line, parse_float=decimal.Decimal).values()]) for line in done.stdout.splitlines()]
    if len(rows) != 2 * len(turns) or rows[::2] != rows[1::2] or rows[::2][: len(answers)] != answers:
        raise BenchError(f"the answers by name, by path and of Trino differ in {lookup.title}")
    counters = [json.loads(line) for line in done.stderr.splitlines()][2 * lookup.turns[0] :]
    if any(turn["files_unindexed"] for turn in counters):
        raise BenchError(f"the index does not serve {lookup.title}")
    by_name, by_path = (statistics.median(turn["elapsed_ms"] for turn in counters[side::2]) for side in (0, 1))
    return by_name, by_path, max(turn["catalog_calls"] for turn in counters[::2])


def time_calls(setup: Setup, lookup: Lookup) -> float:
    """Record the calls of running lookups, and send those of each again."""
    recorded = []
    with catalog_calls.recorder(setup.url) as (url, exchanges):
        command = dataclasses.replace(setup, url=url).command("--stats")
        with subprocess.Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=PIPE, text=True) as minisql:
            assert minisql.stdin and minisql.stderr
            for turn in range(1 + min(lookup.turns[1], MOST_PROCESS_TURNS)):
                exchanges.clear()
                print(f"{setup.by_name(lookup, turn)};", file=minisql.stdin, flush=True)
                json.loads(minisql.stderr.readline())
                recorded.append(list(exchanges))
    with catalog_calls.connect(setup.url) as connection:
        # The first lookup also greets the server.
        return statistics.median([catalog_calls.replay_ms(connection, turn) for turn in recorded][1:])


def measure(setup: Setup, lookup: Lookup, trino: Timing) -> list[str]:
    note(f"timing minisql: {lookup.title}")
    process.warm(setup.folders[lookup.table.name])
    by_name, by_path, calls = time_running(setup, lookup, trino.answers)
    one_liners = [
        setup.command("-e", setup.by_name(lookup, turn)) for turn in range(min(lookup.turns[1], MOST_PROCESS_TURNS))
    ]
    return [
        lookup.title,
        report.ms(by_name),
        report.ms(by_path),
        report.ms(time_calls(setup, lookup)),
        f"{calls:g}",
        report.ms(statistics.median(map(process.wall_ms, one_liners))),
        report.ms(trino.ms),
        f"{report.times(trino.ms / by_name)} as fast",
        report.verdict(trino.ms / by_name >= FACTOR),
    ]


def print_lookups(workspace: Workspace, binary: pathlib.Path) -> None:
    tables = {lookup.table.name: lookup.table for lookup in LOOKUPS}
    sources = workspace.lake(SCALE, {table.source for table in tables.values()}) / "bench.db"
    folders = {name: lay_out(table, sources / table.source, workspace.scratch) for name, table in tables.items()}
    jars = next(workspace.environment("spark").parent.glob("lib/python3*/site-packages/pyspark/jars"))
    os.environ["PATH"] = f"{workspace.environment('trino')}{os.pathsep}{os.environ['PATH']}"
    with catalog_servers.metastore(jars, jvm_flags=()) as server:
        setup = Setup(binary, server.url, workspace.scratch, folders)
        hive = f"connector.name=hive\nhive.metastore.uri={server.url}\nhive.metastore-timeout=5m\n"
        with engines.trino(catalogs={"lake": hive + "hive.security=allow-all\n"}) as run:
            run("CREATE SCHEMA lake.bench")
            for name, table in tables.items():
                register(run, table, folders[name])
            theirs = time_trino(run, setup)
        for name in tables:
            subprocess.run(setup.command("-e", f"CREATE INDEX {name} USING bloom ON bench.{name} (id)"), check=True)
        rows = [measure(setup, lookup, trino) for lookup, trino in zip(LOOKUPS, theirs, strict=True)]
    report.table(
        f"Lookups through a metastore, in `users` and in tables of {lake.file_count('events', SCALE):,} partitions",
        ["Lookup", "By name", "By path", "Calls alone", "Calls", "One-liner", "Trino", "Ratio", f"At least {FACTOR}×"],
        rows,
    )


def print_start_up(old: pathlib.Path, new: pathlib.Path, scratch: pathlib.Path) -> None:
    # A binary that has been read for long starts more slowly than a fresh copy of it.
    copies = [shutil.copy(binary, scratch / name) for name, binary in (("old", old), ("new", new))]
    turns = [[process.wall_ms([str(copy), "-e", "SELECT 1"]) for copy in copies] for _ in range(START_UP_TURNS)]
    before, now = map(statistics.median, zip(*turns, strict=True))
    report.table(
        "`SELECT 1` as a one-liner, with no catalog",
        [old.name, new.name, "Change", f"At most {START_UP_LIMIT:+.0%}"],
        [
            [
                report.ms(before),
                report.ms(now),
                f"{now / before - 1:+.1%}",
                report.verdict(now / before - 1 <= START_UP_LIMIT),
            ]
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=pathlib.Path, help="the minisql program")
    parser.add_argument("--before", type=pathlib.Path, metavar="BINARY", help="also compare start-up with this one's")
    parser.add_argument("--work", type=pathlib.Path, default=DEFAULT_WORK, metavar="DIR")
    args = parser.parse_args()
    catalog_servers.isolate_environment()
    with workspace_in(args.work) as workspace:
        if args.before:
            print_start_up(args.before.resolve(), args.binary.resolve(), workspace.scratch)
        print_lookups(workspace, args.binary.resolve())


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
