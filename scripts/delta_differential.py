"""Has deltalake change Delta tables at random, and compares minisql's answers with its rows after each step.

minisql answers with no index, with stale ones and with fresh ones. Needs deltalake and pyarrow.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

import delta_changes
import delta_queries
import pyarrow as pa
from delta_changes import KEY, TEXT, Table
from delta_queries import EVERY_ROW, Condition, Row, counted
from pyarrow import parquet

INDEX_KINDS = {"hash": KEY, "ngram": TEXT}
"""Each kind, and the column on which every table has it."""
MOVING_KINDS = ("bloom", "hash")
STEPS_PER_TABLE = 20
ATTEMPTS = 20
STALE_FOR = 8  # steps


class Refusal(Exception):
    pass


class Session:
    """A minisql process that takes one statement after another. A failure ends it, so the next statement starts one."""

    def __init__(self, command: list[str], output: Path) -> None:
        self._command, self._output = command, output
        self._process: subprocess.Popen[str] | None = None

    def run(self, statement: str) -> tuple[list[Row], dict[str, int]]:
        # The rows go to a file, since a full pipe would hold back the counters that we wait for.
        with self._output.open("a+", encoding="utf-8", newline="\n") as rows:
            rows.truncate(0)
            if self._process is None:
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(self._command, stdin=pipe, stdout=rows, stderr=pipe, encoding="utf-8")
            assert self._process.stdin and self._process.stderr
            print(f"{statement};", file=self._process.stdin, flush=True)
            notes = ""
            for line in self._process.stderr:
                if line.startswith("{"):
                    rows.seek(0)
                    return [json.loads(row, parse_float=str) for row in rows], json.loads(line)
                notes += line
        self.close()
        raise Refusal(notes)

    def close(self) -> None:
        if self._process is not None:
            self._process.communicate()
            self._process = None


class Trial:
    """One table's life. `outcomes` counts its steps."""

    def __init__(self, binary: str, scratch: Path, name: str, outcomes: Counter[str]) -> None:
        self.name, self.outcomes, self.place = name, outcomes, name
        self.random = Random(name)
        self.table = Table(Random(name), scratch / "warehouse" / name)
        command = [binary, f"--warehouse={scratch}/warehouse", "--format=jsonl", "--stats"]
        self.sessions = {
            indexes: Session([*command, f"--index-dir={scratch / indexes / name}"], scratch / f"{indexes}.jsonl")
            for indexes in ("none", "stale", "fresh")
        }
        self.versions: dict[int, Any] = {}
        self.files: dict[str, list[Row]] = {}
        self.keys: set[int] = set()

    def report(self, what: str, difference: str) -> None:
        self.outcomes["differences"] += 1
        print(f"{self.place}, {what:.300}\n  {difference.strip():.1500}", flush=True)

    @contextmanager
    def reporting(self, what: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.report(what, str(refusal))

    def change(self) -> str:
        """Apply the next change that deltalake accepts."""
        for _ in range(ATTEMPTS):
            change = self.table.next_change()
            try:
                change(self.table.open())
            except Exception as error:
                self.outcomes[f"{change.__name__} refused by deltalake"] += 1
                refusal = error
            else:
                return change.__name__
        raise refusal

    def refresh(self, indexes: str, schema: Any) -> dict[str, int]:
        """Return how many files each kind opened. One more index moves from column to column."""
        session, opened = self.sessions[indexes], {}
        with self.reporting(f"building the {indexes} indexes"):
            for kind, column in INDEX_KINDS.items():
                statement = f"UPDATE INDEX by_{kind}"
                if not self.versions:
                    statement = f"CREATE INDEX by_{kind} USING {kind} ON {self.name} ({column})"
                opened[kind] = session.run(statement)[1]["files_opened"]
            fields = [field for field, _ in delta_queries.scalars(schema)]
            other = self.random.choice(
                [field for field in fields if field[0] not in (KEY, TEXT, *self.table.partitions)]
            )
            session.run("DROP INDEX IF EXISTS moving")
            kind = MOVING_KINDS[len(self.versions) % len(MOVING_KINDS)]
            session.run(f"CREATE INDEX moving USING {kind} ON {self.name} ({delta_queries.quoted(other)})")
        return opened

    def compare(self, indexes: str, source: str, theirs: Any, conditions: list[Condition]) -> None:
        """Whole rows are compared for the table and for lookups, and keys for the other conditions."""
        rows = theirs.to_pylist()
        for condition in conditions:
            whole = condition is EVERY_ROW or condition.sql.startswith(KEY)
            schema = theirs.schema if whole else pa.schema([theirs.schema.field(KEY)])
            statement = f"SELECT {'*' if whole else KEY} FROM {source} WHERE {condition.sql}"
            found, counters = self.sessions[indexes].run(statement)
            ours = counted(schema, found)
            wanted = counted(schema, (row if whole else {KEY: row[KEY]} for row in rows if condition.holds(row)))
            self.outcomes["queries compared"] += 1
            what = f"indexes {indexes}, {statement}"
            if ours != wanted:
                self.report(what, f"only minisql {list(ours - wanted)[:1]}\n  only deltalake {list(wanted - ours)[:1]}")
            elif indexes == "fresh" and source == self.name and counters["files_unindexed"]:
                self.report(what, f"{counters['files_unindexed']} files were not indexed")
        count = self.sessions[indexes].run(f"SELECT count(*) AS n FROM {source}")[0]
        if count != [{"n": len(rows)}]:
            self.report(f"indexes {indexes}, count of {source}", f"minisql {count}, deltalake {len(rows)}")

    def compare_earlier_version(self) -> None:
        """A version that deltalake can no longer read may be refused, but must not give other rows than it had."""
        version, theirs = self.random.choice(list(self.versions.items()))
        conditions = delta_queries.conditions(self.random, theirs.schema, theirs.to_pylist(), [], self.keys)
        source = f"{self.name} FOR VERSION AS OF {version}"
        try:
            self.compare(self.random.choice(list(self.sessions)), source, theirs, conditions)
            self.outcomes["earlier versions compared"] += 1
        except Refusal as refusal:
            try:
                delta_changes.read(self.table.open(version))
            except Exception:
                self.outcomes["earlier versions that both refused"] += 1
            else:
                self.report(source, str(refusal))

    def step(self, number: int) -> None:
        change = self.change() if number else "create"
        self.place = f"{self.name}, step {number}, after {change}"
        table = self.table.open()
        theirs = delta_changes.read(table)
        before, self.files = self.files, {}
        for path in self.table.files(table):
            self.files[path] = before.get(path) or parquet.ParquetFile(path).read().to_pylist()
        new = len(self.files.keys() - before.keys())
        for kind, opened in self.refresh("fresh", theirs.schema).items():
            if opened != new:
                self.report(f"the update of the {kind} index", f"it opened {opened} files, and {new} are new")
        if number % STALE_FOR == 0:
            self.refresh("stale", theirs.schema)
        rows = theirs.to_pylist()
        keys = {row[KEY] for row in rows}
        conditions = delta_queries.conditions(
            self.random, theirs.schema, rows, list(self.files.values()), self.keys - keys
        )
        for indexes in self.sessions:
            with self.reporting(f"indexes {indexes}"):
                self.compare(indexes, self.name, theirs, conditions)
        self.keys |= keys
        self.versions[table.version()] = theirs
        if number % 3 == 2:
            self.compare_earlier_version()
        self.outcomes["steps compared"] += 1
        # The process with stale indexes goes on, and so meets each change with the log that it has cached.
        self.sessions["none"].close()
        self.sessions["fresh"].close()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the minisql program")
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a new folder in which the tables and indexes stay")
    arguments = parser.parse_args()
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (arguments.keep or Path(temporary)).resolve()
        for number, first in enumerate(range(0, arguments.steps, STEPS_PER_TABLE)):
            trial = Trial(arguments.binary, scratch, f"t{arguments.seed}_{number}", outcomes)
            for step in range(min(STEPS_PER_TABLE, arguments.steps - first)):
                trial.step(step)
            trial.sessions["stale"].close()
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return 1 if outcomes["differences"] or not outcomes["steps compared"] else 0


if __name__ == "__main__":
    sys.exit(main())
