"""Measure the minisql binary on one lake."""

import dataclasses
import decimal
import itertools
import json
import pathlib
import re
import shutil
import statistics
import subprocess

import process
from lake import row_count
from query import Answer, BenchError, Query, Timing, canonical

# Turns to warm up and turns to time: by the number of keys in a statement, and for any list of them.
TURNS, LIST_TURNS = {0: (3, 12), 1: (100, 1000)}, (8, 30)
ONE_LINER_WARM_TURNS, ONE_LINER_TIMED_TURNS = 15, 40
BUILD_TURNS = 3
EXPORT_TURNS = 3


def _one_liner_turns(query: Query) -> tuple[int, int]:
    return (ONE_LINER_WARM_TURNS, ONE_LINER_TIMED_TURNS) if query.keys_looked_up else TURNS[0]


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

    def run(self, query: Query, turns: range) -> list[Result]:
        return self._run([(query, turn) for turn in turns])

    def _run(self, statements: list[tuple[Query, int]], *flags: str) -> list[Result]:
        """Feed one process the statement of each query and turn, and check what comes back."""
        script = "".join(f"{query.sql(turn, self.scale)};\n" for query, turn in statements)
        command = self.command("--format=jsonl", "--stats", *flags)
        done = subprocess.run(command, input=script, capture_output=True, text=True)
        # A warning means that something else than the intended path was measured.
        complaints = [line for line in done.stderr.splitlines() if not line.startswith("{")]
        if done.returncode != 0 or complaints:
            first_query, _ = statements[0]
            raise BenchError(
                "\n".join([f"minisql exited with {done.returncode} in {first_query.template}", *complaints])
            )
        rows = (json.loads(line, parse_float=decimal.Decimal).values() for line in done.stdout.splitlines())
        results = []
        for (query, turn), stats in zip(statements, map(json.loads, done.stderr.splitlines()), strict=True):
            answer = canonical(itertools.islice(rows, stats["rows"]))
            query.check(turn, self.scale, answer)
            results.append(Result(answer, stats))
        return results

    def warm(self, *tables: str) -> None:
        process.warm(*(self.lake / "bench.db" / table for table in tables), self.index_dir)

    def running(self, query: Query, *flags: str) -> Timing:
        return self.running_in_alternation([query], *flags)[0]

    def running_in_alternation(self, queries: list[Query], *flags: str) -> list[Timing]:
        """Time queries in one process, each in turn, so that all meet the same noise."""
        self.warm(*{table for query in queries for table in query.tables()})
        warm, timed = TURNS.get(queries[0].keys_looked_up, LIST_TURNS)
        results = self._run([(query, turn) for turn in range(warm + timed) for query in queries], *flags)
        timings = []
        for place in range(len(queries)):
            its_results = results[place :: len(queries)]
            median = statistics.median(result.stats["elapsed_ms"] for result in its_results[warm:])
            timings.append(Timing(median, [result.answer for result in its_results]))
        return timings

    def one_liner(self, query: Query) -> Timing:
        """Time a process for each statement. The warm-up turns give the answers."""
        self.warm(*query.tables())
        warm, _ = _one_liner_turns(query)
        answers = [self.run(query, range(turn, turn + 1))[0].answer for turn in range(warm)]
        return Timing(statistics.median(map(process.wall_ms, self._one_liners(query))), answers)

    def one_liner_beside_find(self, query: Query) -> tuple[float, float]:
        """The times of a one-liner and of listing its table, taken in alternation so that both meet the same noise."""
        find = self._find(query)
        self.warm(*query.tables())
        self.run(query, range(ONE_LINER_WARM_TURNS))
        ours, theirs = zip(*[(process.wall_ms(c), process.wall_ms(find)) for c in self._one_liners(query)], strict=True)
        return statistics.median(ours), statistics.median(theirs)

    def trusting_folders_beside_find(self, query: Query) -> tuple[float, float]:
        """The times of a running query whose index has freshness = 'folders', and of listing its table."""
        alone = self.without_indexes()
        for index in query.indexes:
            alone.create_index(f"{index} WITH (freshness = 'folders')")
        ours = alone.running(query).ms
        return ours, statistics.median(process.wall_ms(self._find(query)) for _ in range(ONE_LINER_TIMED_TURNS))

    def _find(self, query: Query) -> list[str]:
        (table,) = query.tables()
        return ["find", str(self.lake / "bench.db" / table), "-printf", r"%s %T@\n"]

    def _one_liners(self, query: Query) -> list[list[str]]:
        warm, timed = _one_liner_turns(query)
        return [self.command("-e", query.sql(turn, self.scale)) for turn in range(warm, warm + timed)]

    def query_usage(self, query: Query, *flags: str) -> process.Usage:
        return process.usage(self.command(*flags, "-e", query.sql(0, self.scale)))

    def export(self) -> process.Usage:
        self.warm("users")
        usage = process.usage(self.command("--no-header", "-e", "SELECT * FROM users"))
        if usage.lines != row_count("users", self.scale):
            raise BenchError(f"the export has {usage.lines} rows of {row_count('users', self.scale)}")
        return usage

    def csv_export(self, query: Query) -> Timing:
        """Time a process whose output is discarded. The answer is the number of rows that an earlier one writes."""
        self.warm(*query.tables())
        command = self.command("--format=csv", "-e", query.sql(0, self.scale))
        rows = process.usage(command).lines - 1
        return Timing(statistics.median(process.wall_ms(command) for _ in range(EXPORT_TURNS)), [canonical([[rows]])])

    def create_index(self, definition: str) -> process.Usage:
        """Build an index from what follows USING. It is named after its table and key."""
        words = re.findall(r"\w+", definition.partition(" WITH ")[0])
        return process.usage(self.command("-e", f"CREATE INDEX {'_'.join(words[2:])} USING {definition}"))

    def index_size(self) -> int:
        return sum(path.stat().st_size for path in self.index_dir.rglob("*") if path.is_file())

    def without_indexes(self) -> "Minisql":
        """The same lake with an empty index folder beside this one, which the next call empties again."""
        spare = self.index_dir.with_suffix(".spare")
        if spare.exists():
            shutil.rmtree(spare)
        return dataclasses.replace(self, index_dir=spare)

    def build_usage(self, definition: str, turns: int = BUILD_TURNS) -> process.Usage:
        """The median time and the highest peak of building an index from nothing."""
        _kind, _on, table, *_key = definition.split()
        self.warm(table)
        builds = [self.without_indexes().create_index(definition) for _ in range(turns)]
        return process.Usage(statistics.median(b.ms for b in builds), max(b.peak_mb for b in builds), lines=0)
