"""Has Trino change Iceberg tables at random, and compares minisql's answers with its own after each step.

minisql answers with no index, with stale ones and with fresh ones. Needs trino-server on PATH.
"""

import argparse
import copy
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import Any

from iceberg_changes import Table

sys.path.append(str(Path(__file__).resolve().parent.parent / "bench"))
import engines

INDEX_KINDS = ("hash", "hash", "bloom")  # in turn
STEPS_PER_TABLE = 25
CONDITIONS = 4
STALE_FOR = 8  # steps


def canonical(kind: str, value: Any) -> str:
    if value is not None and kind.startswith("timestamp") and "." in value:
        value = value.rstrip("0").rstrip(".")
    if value is not None and kind in ("real", "double"):
        value = float(value)
    return repr(None if value is None else str(value))


def counted(table: Table, rows: Iterable[Iterable[Any]]) -> Counter[str]:
    kinds = ["bigint", *(kind for _, kind in table.scalars())]
    return Counter(", ".join(canonical(*pair) for pair in zip(kinds, row, strict=True)) for row in rows)


class Trial:
    """One table's life. `outcomes` counts its steps."""

    def __init__(self, binary: str, run: engines.RunSQL, scratch: Path, name: str, outcomes: Counter[str]) -> None:
        self.command = [binary, "--warehouse", str(scratch / "warehouse"), "--trust-folders", "--format", "jsonl"]
        self.run, self.scratch, self.name, self.outcomes = run, scratch, name, outcomes
        self.table = Table(Random(name), f"iceberg.fuzz.{name}")

    def ask(self, indexes: str, statement: str) -> subprocess.CompletedProcess[str]:
        flags = ["--index-dir", str(self.scratch / indexes / self.name), "-e", statement]
        return subprocess.run([*self.command, *flags], capture_output=True, encoding="utf-8", check=False)

    def refresh(self, indexes: str, step: int) -> None:
        """Update what indexes there are, and add one. The update fails for a column that is gone."""
        self.ask(indexes, "UPDATE INDEXES")
        column = self.table.random.choice(self.table.scalars())[0] if step else self.table.key.name
        kind = INDEX_KINDS[step % len(INDEX_KINDS)]
        made = self.ask(indexes, f"CREATE INDEX i{step} USING {kind} ON {self.name} ({column})")
        if made.returncode != 0 and (step == 0 or "already" not in made.stderr):
            self.report(f"CREATE INDEX on {column}", made.stderr)

    def report(self, what: str, difference: str) -> None:
        self.outcomes["differences"] += 1
        print(f"{self.name}, {what}\n  {difference.strip():.600}", flush=True)

    def change(self) -> str:
        """Apply the next change that Trino accepts."""
        while True:
            before = copy.deepcopy((self.table.key, self.table.others))
            statement = self.table.change()
            try:
                self.run(statement)
            except RuntimeError:
                self.outcomes["changes that Trino refused"] += 1
                self.table.key, self.table.others = before
            else:
                return statement

    def step(self, number: int) -> None:
        statement = self.change()
        self.refresh("fresh", number)
        if number % STALE_FOR == 0:
            self.refresh("stale", number)
        conditions = [self.table.condition() for _ in range(CONDITIONS)]
        try:
            theirs = counted(self.table, self.run(self.table.query(self.table.name, conditions)))
        except RuntimeError:
            self.outcomes["steps after which Trino's query failed"] += 1
            return
        self.outcomes["steps compared"] += 1
        self.outcomes["rows compared"] += theirs.total()
        for indexes in ("none", "stale", "fresh"):
            done = self.ask(indexes, self.table.query(self.name, conditions))
            rows = [json.loads(line, parse_float=str).values() for line in done.stdout.split("\n")[:-1]]
            ours = counted(self.table, rows)
            what = f"step {number}, indexes {indexes}, after {statement:.150}, with {conditions}"
            if done.returncode != 0:
                self.report(what, done.stderr)
            elif ours != theirs:
                self.report(what, f"only minisql {list(ours - theirs)[:2]}, only Trino {list(theirs - ours)[:2]}")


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
        with engines.trino(catalogs=engines.iceberg_catalog(scratch / "metastore")) as run:
            run("CREATE SCHEMA iceberg.fuzz")
            for number, first in enumerate(range(0, arguments.steps, STEPS_PER_TABLE)):
                trial = Trial(arguments.binary, run, scratch, f"t{arguments.seed}_{number}", outcomes)
                run(trial.table.create(("ORC", "PARQUET")[number % 2], f"{scratch}/warehouse/{trial.name}"))
                for step in range(min(STEPS_PER_TABLE, arguments.steps - first)):
                    trial.step(step)
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return 1 if outcomes["differences"] or not outcomes["steps compared"] else 0


if __name__ == "__main__":
    sys.exit(main())
