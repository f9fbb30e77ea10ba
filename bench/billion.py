"""Measure the hash index on Iceberg and Delta tables of a billion keys, and beside bloom on users."""

import argparse
import dataclasses
import itertools
import os
import pathlib
import statistics
import sys
from collections.abc import Callable, Sequence

import process
import report
from big_table import BigTable
from folder_server import FolderServer, Request
from main import DEFAULT_WORK
from program import BUILD_TURNS, Minisql
from query import BenchError
from spread import MOST_COMMITS, Row, Spread, look_up, lookup
from workload import POINT_ID
from workspace import Workspace, note, workspace_in

KINDS = ("iceberg", "delta")
PARTS = ("build", "disk", "s3", "commits", "users")
SMALL_FILES, DELAY_MS = 100, 30
ROUNDS, WARM_TURNS, TIMED_TURNS, ONE_LINER_TURNS = 5, 100, 200, 10  # the turns are those of one round
S3_WARM_TURNS, S3_TIMED_TURNS, S3_ONE_LINER_TURNS = 5, 20, 8
MOST_BITS, BUILD_MB, MOST_GROWTH, MOST_BUILD_RATIO = 30, 512, 2, 1.5
ONE_LINER_REQUESTS, ONE_LINER_MB, RUNNING_REQUESTS, RUNNING_MS = 16, 2, 8, 150
HEADER = ["What", "Measured", "Target", "Result"]
SUMMARIES: dict[str, Callable[[Sequence[float]], float]] = {"median": statistics.median, "worst": max}

Line = list[str]


def count(value: float) -> str:
    return f"{value:g}"


def fine_mb(value: float) -> str:
    return f"{report.figure(value)} MB"


def line(title: str, value: float, unit: Callable[[float], str], most: float | None = None) -> Line:
    if most is None:
        return [title, unit(value), "", ""]
    return [title, unit(value), f"at most {unit(most)}", report.verdict(value <= most)]


def lines(title: str, values: Sequence[float], unit: Callable[[float], str], most: float | None = None) -> list[Line]:
    return [line(f"{title}, {name}", summary(values), unit, most) for name, summary in SUMMARIES.items()]


@dataclasses.dataclass(frozen=True)
class OnS3:
    """The requests of each lookup, as the server saw them."""

    one_liners: list[list[Request]]
    running: list[list[Request]]
    running_ms: list[float]

    def counts(self) -> dict[str, list[int]]:
        return {"One-liner": list(map(len, self.one_liners)), "Running lookup": list(map(len, self.running))}

    def one_liner_mb(self) -> list[float]:
        return [sum(request.body_bytes for request in requests) / 1e6 for requests in self.one_liners]

    def trace(self, title: str) -> None:
        for name, lookups in (("one-liner", self.one_liners), ("running lookup", self.running)):
            requests = max(lookups, key=len)
            note(f"{title}, the {name} with the most requests:")
            for request in requests:
                ms = 1000 * (request.arrived - requests[0].arrived)
                print(f"{ms:6.0f} ms {request.body_bytes:9,} B {request.status} {request.text}", file=sys.stderr)


@dataclasses.dataclass(frozen=True)
class Subject:
    """minisql on the copy of one table, with the index in its default place."""

    binary: pathlib.Path
    table: BigTable

    def command(self, *flags: str, warehouse: str = "") -> list[str]:
        return [str(self.binary), f"--warehouse={warehouse or self.table.warehouse}", "--schema=big", *flags]

    def index_files(self) -> dict[tuple[pathlib.Path, int], int]:
        """The size of each, by its path and its time."""
        files = {path: path.stat() for path in (self.table.warehouse / ".minisql").rglob("*") if path.is_file()}
        return {(path, stat.st_mtime_ns): stat.st_size for path, stat in files.items()}

    def build(self) -> list[Line]:
        note(f"indexing {self.table.folder}")
        process.warm(self.table.folder)
        usage = process.usage(self.command("-e", f"CREATE INDEX by_id USING hash ON {self.table.kind} (id)"))
        size = sum(self.index_files().values())
        return [
            line("Bits a key", 8 * size / self.table.spread.keys, report.figure, MOST_BITS),
            line("Size of the index", size / 1e6, report.mb),
            line("Build", usage.ms, report.ms),
            [
                "Build, peak memory",
                report.mb(usage.peak_mb),
                f"under {BUILD_MB} MB",
                report.verdict(usage.peak_mb < BUILD_MB),
            ],
        ]

    def running_ms(self, round_number: int) -> list[float]:
        turns = WARM_TURNS + TIMED_TURNS
        rows = [self.table.spread.row(round_number * turns + turn) for turn in range(turns)]
        return [stats["elapsed_ms"] for stats in look_up(self.command(), self.table.kind, rows)[WARM_TURNS:]]

    def one_liner_ms(self, round_number: int) -> list[float]:
        """A timed process has its output discarded, so another one gives the answer."""
        times = []
        for turn in range(ONE_LINER_TURNS):
            row = self.table.spread.row(-1 - round_number * ONE_LINER_TURNS - turn)
            times.append(process.wall_ms(self.command("-e", lookup(self.table.kind, row))))
            look_up(self.command(), self.table.kind, [row])
        return times

    def on_s3(self, row_of: Callable[[int], Row]) -> OnS3:
        with FolderServer(self.table.warehouse, DELAY_MS) as server:
            os.environ.update(server.environment())
            command = self.command(warehouse="s3://bench")

            def run(turns: range) -> tuple[list[list[Request]], list[float]]:
                server.requests.clear()
                counters = look_up(command, self.table.kind, list(map(row_of, turns)))
                counts = [int(stats["requests"]) for stats in counters]
                if sum(counts) != len(server.requests):
                    raise BenchError(f"minisql counts {sum(counts)} requests, and the server {len(server.requests)}")
                seen = iter(server.requests)
                return [list(itertools.islice(seen, n)) for n in counts], [stats["elapsed_ms"] for stats in counters]

            one_liners = [run(range(turn, turn + 1))[0][0] for turn in range(S3_ONE_LINER_TURNS)]
            running, times = run(range(S3_WARM_TURNS + S3_TIMED_TURNS))
            server.shutdown()
        return OnS3(one_liners, running[S3_WARM_TURNS:], times[S3_WARM_TURNS:])

    def commit_and_update(self) -> list[Line]:
        note(f"committing to {self.table.folder}")
        times, written = [], []
        for _ in self.table.commits():
            before = self.index_files()
            times.append(process.wall_ms(self.command("-e", "UPDATE INDEX by_id")))
            written.append(sum(size for file, size in self.index_files().items() if file not in before) / 1e6)
        return [*lines("UPDATE INDEX", times, report.ms), *lines("UPDATE INDEX, written", written, fine_mb)]

    def old_or_new_row(self, turn: int) -> Row:
        return self.table.spread.committed_row(turn) if turn % 4 == 3 else self.table.spread.row(turn)


def on_disk(small: Subject, large: Subject) -> list[Line]:
    """The sizes alternate, so that both meet the same noise."""
    os.sync()
    process.warm(small.table.warehouse, large.table.warehouse)
    result = []
    for title, measure in (("Running lookup", Subject.running_ms), ("One-liner", Subject.one_liner_ms)):
        rounds = [(measure(small, number), measure(large, number)) for number in range(ROUNDS)]
        few, many = (statistics.median(itertools.chain(*times)) for times in zip(*rounds, strict=True))
        result += [
            line(f"{title}, {small.table.spread.files:,} files", few, report.ms),
            line(f"{title}, {large.table.spread.files:,} files", many, report.ms),
            line(f"{title}, ratio", many / few, report.times, MOST_GROWTH),
        ]
    return result


def s3_lines(built: OnS3) -> list[Line]:
    return [
        *lines("One-liner, requests", built.counts()["One-liner"], count, ONE_LINER_REQUESTS),
        *lines("One-liner, read", built.one_liner_mb(), fine_mb, ONE_LINER_MB),
        *lines("Running lookup, requests", built.counts()["Running lookup"], count, RUNNING_REQUESTS),
        *lines("Running lookup", built.running_ms, report.ms, RUNNING_MS),
    ]


def s3_lines_after_commits(built: OnS3, updated: OnS3) -> list[Line]:
    requests = [
        line(f"{title}, requests, {name}", summary(counts), count, MOST_GROWTH * summary(built.counts()[title]))
        for title, counts in updated.counts().items()
        for name, summary in SUMMARIES.items()
    ]
    return [
        *requests,
        *lines("One-liner, read", updated.one_liner_mb(), fine_mb),
        *lines("Running lookup", updated.running_ms, report.ms),
    ]


def report_kind(workspace: Workspace, kind: str, args: argparse.Namespace) -> None:
    large = Subject(args.binary, BigTable(workspace, kind, Spread(args.files, commits=args.commits)))
    title = f"{kind.title()}, {args.files:,} files and {large.table.spread.keys:,} keys"
    with large.table.copy(args.keep):
        report.table(f"{title}: the index", HEADER, large.build())
        if "disk" in args.only:
            small = Subject(args.binary, BigTable(workspace, kind, Spread(SMALL_FILES)))
            with small.table.copy(args.keep):
                small.build()
                report.table(f"{title}: on a disk", HEADER, on_disk(small, large))
        if not {"s3", "commits"} & set(args.only):
            return
        built = large.on_s3(large.table.spread.row)
        report.table(f"{title}: on S3, at {DELAY_MS} ms a request", HEADER, s3_lines(built))
        if args.trace:
            built.trace(title)
        if "commits" in args.only:
            updates = large.commit_and_update()
            updated = large.on_s3(large.old_or_new_row)
            after = f"{title}: after {args.commits} small commits"
            report.table(after, HEADER, [*updates, *s3_lines_after_commits(built, updated)])
            if args.trace:
                updated.trace(after)


def report_users(workspace: Workspace, binary: pathlib.Path) -> None:
    lake = workspace.lake(1, ["users"])
    kinds = {kind: Minisql(binary, lake, 1, workspace.fresh_folder()) for kind in ("bloom", "hash")}
    builds: dict[str, list[float]] = {kind: [] for kind in kinds}
    lookups: dict[str, list[float]] = {kind: [] for kind in kinds}
    for _, (kind, minisql) in itertools.product(range(BUILD_TURNS), kinds.items()):
        minisql.warm("users")
        indexed = minisql.without_indexes()
        builds[kind].append(indexed.create_index(f"{kind} ON users (id)").ms)
        lookups[kind].append(indexed.running(POINT_ID).ms)
    result = []
    for title, times, most in (("Running lookup", lookups, 1), ("Build", builds, MOST_BUILD_RATIO)):
        medians = {kind: statistics.median(times[kind]) for kind in kinds}
        result += [line(f"{title}, {kind}", ms, report.ms) for kind, ms in medians.items()]
        result.append(line(f"{title}, ratio", medians["hash"] / medians["bloom"], report.times, most))
    report.table("users (id), beside bloom", HEADER, result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda path: pathlib.Path(path).resolve(), help="the minisql program")
    parser.add_argument("--files", type=int, default=10_000, help="of 100,000 keys each")
    parser.add_argument("--commits", type=int, default=MOST_COMMITS, help="fewer make a run quicker")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts share one build a kind")
    parser.add_argument("--trace", action="store_true", help="list the requests of the lookups that make the most")
    parser.add_argument("--keep", action="store_true", help="leave the indexed tables until the next run")
    parser.add_argument("--work", type=pathlib.Path, default=DEFAULT_WORK, help="the folder in which the tables stay")
    args = parser.parse_args()
    if args.files <= SMALL_FILES:
        parser.error(f"--files must be above {SMALL_FILES}, the size that it is compared with")
    if not 1 <= args.commits <= MOST_COMMITS:
        parser.error(f"--commits must be from 1 to {MOST_COMMITS}")
    for name in [name for name in os.environ if name.startswith(("AWS_", "MINISQL_"))]:
        del os.environ[name]
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    with workspace_in(args.work) as workspace:
        try:
            for kind in args.kinds if set(args.only) != {"users"} else ():
                report_kind(workspace, kind, args)
            if "users" in args.only:
                report_users(workspace, args.binary)
        except BenchError as error:
            sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
