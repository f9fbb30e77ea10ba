"""Peak memory and growth of large statements: python3 bench/statements.py [--only SHAPE ...]"""

import argparse
import dataclasses
import pathlib
import subprocess
import sys
import tempfile
from collections.abc import Callable

ROOT = pathlib.Path(__file__).resolve().parent.parent
LIMIT_BYTES = 64_000_000
PEAK_MB = 160
REFUSAL_SECONDS = 1.0
GROWTH = 15
TABLE_ROWS = 10_000
WIDE_COLUMNS = 16_000
WIDE_ROWS = 200


@dataclasses.dataclass(frozen=True)
class Shape:
    """A statement of any size. `parameters` says how the Go program fills its marks, if it has any."""

    size: int
    text: Callable[[int], str]
    parameters: str = ""


def series(form: str, size: int, separator: str = ", ") -> str:
    """Repeat a form, in which {i} counts and {key} is scattered over a wide range."""
    return separator.join(form.format(i=i, key=i * 2654435761 % 2**32) for i in range(size))


def listed(before: str, form: str, after: str, size: int, separator: str = ", ") -> Shape:
    return Shape(size, lambda n: before + series(form, n, separator) + after)


COUNT = "SELECT count(*) FROM t WHERE "
SHAPES = {
    "values": listed("SELECT count(*), max(a) FROM (VALUES ", "({i})", ") v (a)", 1_000_000),
    "values_pairs": listed("VALUES ", "({i}, 'user{i}@example.com')", "", 1_000_000, ",\n"),
    "values_join": listed("SELECT count(*) FROM t JOIN (VALUES ", "{key}", ") v (id) USING (id)", 1_000_000),
    "values_calls": listed("VALUES ", "({i}, lower('A{i}'))", "", 200_000),
    "in": listed(COUNT + "id IN (", "{i}", ")", 1_000_000),
    "in_scattered": listed(COUNT + "id IN (", "{key}", ")", 1_000_000, ",\n"),
    "in_texts": listed(COUNT + "name IN (", "'user{i}'", ")", 1_000_000),
    "in_addresses": listed(COUNT + "name IN (", "'user{i}@example.com'", ")", 1_000_000),
    "in_calls": listed(COUNT + "name IN (", "lower('USER{i}')", ")", 200_000),
    "or_equal": listed(COUNT, "id = {key}", "", 1_000_000, " OR "),
    "or_ranges": listed(COUNT, "id BETWEEN {key} AND {key} + 1", "", 20_000, " OR "),
    "or_pairs": listed(COUNT, "(id = {key} AND name = 'user{i}')", "", 20_000, " OR "),
    "and_unequal": listed(
        "SELECT count(*) FROM t JOIN t u USING (name) WHERE t.id = u.id AND ", "t.id <> {key}", "", 20_000, " AND "
    ),
    "case": listed("SELECT max(CASE id ", "WHEN {i} THEN 'n{i}'", " END) FROM t", 20_000, " "),
    "union_all": listed("", "SELECT {i}, 'user{i}'", "", 9_000, " UNION ALL "),
    "union_scans": listed("", "SELECT name FROM t WHERE id = {i}", "", 3_000, " UNION ALL "),
    "array": listed("SELECT count(*) FROM UNNEST(ARRAY[", "{i}", "])", 1_000_000),
    "arguments": listed("SELECT max(greatest(", "id + {i}", ")) FROM t", 10_000),
    "string": Shape(60_000_000, lambda n: "SELECT length('" + "x" * n + "')"),
    "string_out": Shape(10_000_000, lambda n: "SELECT '" + "x" * n + "'"),
    "comment": Shape(40_000_000, lambda n: "SELECT /*" + "x" * n + "*/ 1"),
    "constants": listed("SELECT ", "{i} AS c{i}", "", 20_000),
    "columns": listed("SELECT ", "id + {i} AS c{i}", " FROM t LIMIT 1000", 20_000),
    "text_columns": listed("SELECT ", "name || '{i}'", " FROM t LIMIT 1000", 10_000),
    "stars": listed("SELECT count(*) FROM (SELECT ", "*", " FROM wide)", 50),
    "aggregates": listed("SELECT ", "sum(id + {i})", " FROM t", 10_000),
    "windows": listed("SELECT ", "lag(id, {i}) OVER (ORDER BY id)", " FROM t WHERE id < 100", 5_000),
    "window_orders": listed("SELECT ", "rank() OVER (ORDER BY id + {i})", " FROM t WHERE id < 100", 500),
    "joins": listed("SELECT * FROM (TABLE t LIMIT 10) t ", "JOIN t t{i} ON t.id = t{i}.id", "", 900, " "),
    "subqueries": listed("SELECT ", "(SELECT max(id) FROM t WHERE id < {i})", "", 5_000),
    "group_keys": Shape(
        10_000, lambda n: "SELECT {0} FROM t WHERE id < 10 GROUP BY {0} ORDER BY {0}".format(series("id + {i}", n))
    ),
    "wide_table": listed("SELECT ", "c{i}", " FROM wide", WIDE_COLUMNS),
    "wide_list": listed("SELECT ", "c{i}", " FROM 'wide.csv'", WIDE_COLUMNS),
    "parameters": dataclasses.replace(listed(COUNT + "id IN (", "?", ")", 1_000_000), parameters="marks"),
    "slice": Shape(1_000_000, lambda _: COUNT + "id IN (?)", "slice"),
}


@dataclasses.dataclass(frozen=True)
class Outcome:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    refused: bool

    def misses(self) -> bool:
        return self.peak_mb > PEAK_MB or self.refused and self.seconds > REFUSAL_SECONDS

    def __str__(self) -> str:
        verdict = "refused, " if self.refused else ""
        return f"{verdict}{self.peak_mb:.0f} MB, {self.seconds:.2f} s" + (" **missed**" if self.misses() else "")


class Bench:
    """The two programs, and a warehouse with the tables t and wide and the list wide.csv."""

    def __init__(self, work: pathlib.Path) -> None:
        self.work = work
        self.script = work / "statement.sql"
        self.cli = [str(work / "minisql"), "--warehouse", str(work), "--format", "tsv"]
        subprocess.run(["go", "build", "-o", work, "./cmd/minisql", "./bench/embedded"], cwd=ROOT, check=True)
        numbers = "FROM UNNEST(sequence(1, {})) AS u (id)"
        self.write("t/0.parquet", "SELECT id, 'user' || CAST(id AS varchar) AS name " + numbers.format(TABLE_ROWS))
        for name in ["wide/0.parquet", "wide.csv"]:
            self.write(name, f"SELECT {series('id AS c{i}', WIDE_COLUMNS)} {numbers.format(WIDE_ROWS)}")

    def write(self, name: str, query: str) -> None:
        written = self.work / pathlib.Path(name).name
        subprocess.run([self.work / "minisql", "-o", written], input=query, text=True, check=True, capture_output=True)
        (self.work / name).parent.mkdir(exist_ok=True)
        written.rename(self.work / name)

    def command(self, way: str, shape: Shape, size: int, limit: int) -> list[str]:
        if way == "go":
            fill = [f"-{shape.parameters}", str(size)] if shape.parameters else []
            return [
                str(self.work / "embedded"),
                "-warehouse",
                str(self.work),
                "-memory-limit",
                str(limit),
                *fill,
                str(self.script),
            ]
        flags = ["--memory-limit", str(limit)] if limit else []
        return [*self.cli, *flags, "-f", "-" if way == "stdin" else str(self.script)]

    def run(self, way: str, shape: Shape, size: int, limit: int = 0) -> Outcome:
        self.script.write_text(shape.text(size))
        report = self.work / "time.txt"
        command = ["time", "-q", "-f", "%e %U %S %M", "-o", str(report), *self.command(way, shape, size, limit)]
        with self.script.open() as stdin:
            done = subprocess.run(
                command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False
            )
        if done.returncode != 0 and not (limit and "more memory than the limit" in done.stderr):
            sys.exit(f"failed: {done.stderr[:500]}")
        seconds, user, system, kib = map(float, report.read_text().split())
        return Outcome(seconds, user + system, kib * 1024 / 1e6, done.returncode != 0)

    def limited(self, way: str, shape: Shape) -> str:
        """Run under the limit. After a refusal, find about the largest size that fits, whose peak is highest."""
        size = shape.size
        outcomes = [self.run(way, shape, size, LIMIT_BYTES)]
        while outcomes[-1].refused:
            size = size * 4 // 5
            outcomes.append(self.run(way, shape, size, LIMIT_BYTES))
        if len(outcomes) == 1:
            return str(outcomes[0])
        worst_refusal = max(outcomes[:-1], key=lambda outcome: (outcome.misses(), outcome.peak_mb))
        return f"{worst_refusal}; {size:,}: {outcomes[-1]}"

    def growth(self, way: str, shape: Shape) -> str:
        """Compare processor time at the default limit. GNU time is too coarse for runs under 0.05 s."""
        small = self.run(way, shape, shape.size // 10)
        large = self.run(way, shape, shape.size)
        ratio = large.cpu_seconds / max(small.cpu_seconds, 0.05)
        mark = " **missed**" if ratio > GROWTH else ""
        return f"{large.peak_mb:.0f} MB, {large.cpu_seconds:.2f} s | {ratio:.1f}{mark}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=SHAPES, default=list(SHAPES), metavar="SHAPE", help=", ".join(SHAPES)
    )
    parser.add_argument("--ways", nargs="+", choices=["file", "stdin", "go"], default=["file", "stdin", "go"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(pathlib.Path(work))
        print(
            "| Shape | Size | "
            + "".join(f"64 MB, {way} | " for way in arguments.ways)
            + "Default limit | Times a tenth |"
        )
        print("|---" * (len(arguments.ways) + 4) + "|")
        for name in arguments.only:
            shape = SHAPES[name]
            ways = ["go"] if shape.parameters else arguments.ways
            limited = [bench.limited(way, shape) if way in ways else "" for way in arguments.ways]
            print(f"| {name} | {shape.size:,} | {' | '.join(limited)} | {bench.growth(ways[0], shape)} |", flush=True)


if __name__ == "__main__":
    main()
