"""How minisql's time and memory grow from one lake to a larger one."""

import dataclasses
from collections.abc import Iterator

import report
from lake import file_count, row_count
from process import Usage
from program import BUILD_TURNS, Minisql
from resources import BUILD_MB, EXPORT_MB, LOOKUP_MB
from workload import LOGS_MESSAGE, USERS_EMAIL, USERS_ID, WORK
from workspace import note

# The rows of the speed table that are repeated, each with its limit on peak memory if it has one.
QUERIES = {"point_id": LOOKUP_MB, "join_lookup": None, "scan_int": None, "scan_text": None, "join_all": None}
BUILDS = [USERS_ID, USERS_EMAIL, LOGS_MESSAGE]
# How much faster than its tables the time of a row may grow. A larger hash table misses the caches more often.
ALLOWANCE = {"join_all": 1.2}
TABLES = {"users", "orders", "logs", "events"}
INDEXES = sorted({index for name in [*QUERIES, "many_files"] for index in WORK[name].query.indexes})


@dataclasses.dataclass(frozen=True)
class Measured:
    work: str
    usage: Usage
    most_mb: int | None
    allowance: float = 1


def measure(db: Minisql, build_turns: int) -> Iterator[Measured]:
    note(f"timing minisql at scale {db.scale:g}")
    for name, most_mb in QUERIES.items():
        work = WORK[name]
        ms = db.running(work.query).ms
        usage = dataclasses.replace(db.query_usage(work.query), ms=ms)
        yield Measured(work.title, usage, most_mb, ALLOWANCE.get(name, 1))
    yield Measured("`SELECT *` into a pipe", db.export(), EXPORT_MB)
    for index in BUILDS:
        yield Measured(f"CREATE INDEX, `{index}`", db.build_usage(index, build_turns), BUILD_MB)


def print_tables(small: Minisql, large: Minisql) -> None:
    sizes = [f"Scale {db.scale:g}" for db in (small, large)]
    data_growth = row_count("users", large.scale) / row_count("users", small.scale)
    times, peaks = [], []
    # A large build is long enough to even out the noise by itself.
    for first, second in zip(measure(small, BUILD_TURNS), measure(large, 1), strict=True):
        before, after, limit = first.usage, second.usage, first.most_mb
        growth = after.ms / before.ms
        most = data_growth * first.allowance
        judgement = [report.times(growth), f"{most:g}×", report.verdict(growth <= most)]
        times.append([first.work, report.ms(before.ms), report.ms(after.ms), *judgement])
        peak = max(before.peak_mb, after.peak_mb)
        judgement = [report.mb(limit), report.verdict(peak <= limit)] if limit else ["", ""]
        peaks.append([first.work, report.mb(before.peak_mb), report.mb(after.peak_mb), *judgement])
    report.table("Time as the tables grow", ["Work", *sizes, "Growth", "At most", "Result"], times)
    report.table("Peak resident memory as the tables grow", ["Work", *sizes, "At most", "Result"], peaks)


def print_events(small: Minisql, large: Minisql) -> None:
    note("timing minisql beside find")
    (our_before, find_before), (our_after, find_after) = (
        db.one_liner_beside_find(WORK["many_files"].query) for db in (small, large)
    )
    ours, finds = our_after / our_before, find_after / find_before
    judgement = [report.times(finds), report.verdict(ours <= finds)]
    rows = [
        ["lookup as a one-liner", report.ms(our_before), report.ms(our_after), report.times(ours), *judgement],
        ["`find -printf`", report.ms(find_before), report.ms(find_after), report.times(finds), "", ""],
    ]
    sizes = [f"{file_count('events', db.scale):,} files" for db in (small, large)]
    report.table("Time as files multiply", ["Work", *sizes, "Growth", "At most", "Result"], rows)
