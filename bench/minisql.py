"""Measure the minisql binary on one lake."""

import dataclasses
import decimal
import itertools
import json
import pathlib
import shutil
import statistics
import subprocess

import process
from workload import QUERIES, Answer, BenchError, Timing, canonical, check_answer, row_count

# Turns to warm up and turns to time, by the number of keys in a statement.
TURNS = {0: (3, 12), 1: (100, 1000), 100: (8, 30)}
ONE_LINER_WARM_TURNS, ONE_LINER_TIMED_TURNS = 15, 40
BUILD_TURNS = 3


@dataclasses.dataclass(frozen=True)
class Result:
    """One statement's rows and its line of --stats."""

    answer: Answer
    stats: dict[str, float]


@dataclasses.dataclass(frozen=True)
class Minisql:
    binary: pathlib.Path
    lake: pathlib.Path
    scale: float
    index_dir: pathlib.Path

    def command(self, *flags: str) -> list[str]:
        return [str(self.binary), f"--warehouse={self.lake}", f"--index-dir={self.index_dir}", "--schema=bench", *flags]

    def run(self, name: str, turns: range, *flags: str) -> list[Result]:
        """Feed one process a query's statement for each turn, and check what comes back."""
        script = "".join(f"{QUERIES[name].sql(turn, self.scale)};\n" for turn in turns)
        command = self.command("--format=jsonl", "--stats", *flags)
        done = subprocess.run(command, input=script, capture_output=True, text=True)
        # A warning means that something else than the intended path was measured.
        complaints = [line for line in done.stderr.splitlines() if not line.startswith("{")]
        if done.returncode != 0 or complaints:
            raise BenchError("\n".join([f"minisql exited with {done.returncode} in {name}", *complaints]))
        rows = (json.loads(line, parse_float=decimal.Decimal).values() for line in done.stdout.splitlines())
        results = []
        for turn, stats in zip(turns, map(json.loads, done.stderr.splitlines()), strict=True):
            answer = canonical(itertools.islice(rows, stats["rows"]))
            check_answer(name, turn, self.scale, answer)
            results.append(Result(answer, stats))
        return results

    def warm(self, table: str) -> None:
        process.warm(self.lake / "bench.db" / table, self.index_dir)

    def running(self, name: str, *flags: str) -> Timing:
        self.warm(QUERIES[name].table)
        warm, timed = TURNS[QUERIES[name].key_count]
        results = self.run(name, range(warm + timed), *flags)
        return Timing(statistics.median(r.stats["elapsed_ms"] for r in results[warm:]), [r.answer for r in results])

    def one_liner(self, name: str) -> Timing:
        """Time a process for each statement. The warm-up turns give the answers."""
        self.warm(QUERIES[name].table)
        answers = [self.run(name, range(turn, turn + 1))[0].answer for turn in range(ONE_LINER_WARM_TURNS)]
        return Timing(statistics.median(map(process.wall_ms, self._one_liners(name))), answers)

    def one_liner_beside_find(self, name: str) -> tuple[float, float]:
        """The times of a one-liner and of listing its table, taken in alternation so that both meet the same noise."""
        find = ["find", str(self.lake / "bench.db" / QUERIES[name].table), "-printf", r"%s %T@\n"]
        self.warm(QUERIES[name].table)
        self.run(name, range(ONE_LINER_WARM_TURNS))
        ours, theirs = zip(*[(process.wall_ms(c), process.wall_ms(find)) for c in self._one_liners(name)], strict=True)
        return statistics.median(ours), statistics.median(theirs)

    def _one_liners(self, name: str) -> list[list[str]]:
        turns = range(ONE_LINER_WARM_TURNS, ONE_LINER_WARM_TURNS + ONE_LINER_TIMED_TURNS)
        return [self.command("-e", QUERIES[name].sql(turn, self.scale)) for turn in turns]

    def query_usage(self, name: str) -> process.Usage:
        return process.usage(self.command("-e", QUERIES[name].sql(0, self.scale)))

    def export(self) -> process.Usage:
        self.warm("users")
        usage = process.usage(self.command("--no-header", "-e", "SELECT * FROM users"))
        if usage.lines != row_count("users", self.scale):
            raise BenchError(f"the export has {usage.lines} rows of {row_count('users', self.scale)}")
        return usage

    def create_index(self, table: str, column: str, properties: str = "") -> process.Usage:
        statement = f"CREATE INDEX {table}_{column} USING bloom ON {table} ({column}) {properties}"
        return process.usage(self.command("-e", statement))

    def without_indexes(self) -> "Minisql":
        """The same lake with an empty index folder beside this one, which the next call empties again."""
        spare = self.index_dir.with_suffix(".spare")
        if spare.exists():
            shutil.rmtree(spare)
        return dataclasses.replace(self, index_dir=spare)

    def build_usage(self, column: str) -> process.Usage:
        """The median time and the highest peak of building an index on users from nothing."""
        self.warm("users")
        builds = [self.without_indexes().create_index("users", column) for _ in range(BUILD_TURNS)]
        return process.Usage(statistics.median(b.ms for b in builds), max(b.peak_mb for b in builds), lines=0)
