"""Tables in which every file spans nearly all ids, so that statistics rule out no file, and lookups in them."""

import dataclasses
import json
import subprocess
from collections.abc import Sequence

from query import ROW_STEP, BenchError

MOST_COMMITS, ROWS_PER_COMMIT = 100, 1000
BIG_ROWS_PER_FILE = 100_000

Row = dict[str, int]


@dataclasses.dataclass(frozen=True)
class Spread:
    """A row has an `id` and the number of its `file`. The first files have even ids, and later commits odd ones."""

    files: int
    rows_per_file: int = BIG_ROWS_PER_FILE
    commits: int = MOST_COMMITS

    @property
    def keys(self) -> int:
        return self.files * self.rows_per_file

    def ids(self, file: int) -> range:
        if file < self.files:
            return range(2 * file, 2 * self.keys, 2 * self.files)
        return range(2 * (file - self.files) + 1, 2 * self.keys, 2 * self.keys // ROWS_PER_COMMIT)

    def row(self, turn: int) -> Row:
        number = turn * ROW_STEP % self.keys
        return {"id": 2 * number, "file": number % self.files}

    def committed_row(self, turn: int) -> Row:
        commit, number = divmod(turn * ROW_STEP % (self.commits * ROWS_PER_COMMIT), ROWS_PER_COMMIT)
        return {"id": self.ids(self.files + commit)[number], "file": self.files + commit}


def lookup(table: str, row: Row) -> str:
    return f"SELECT * FROM {table} WHERE id = {row['id']}"


def look_up(command: list[str], table: str, rows: Sequence[Row]) -> list[dict[str, float]]:
    """Have one process find each row, check its answers, and return the counters of each lookup."""
    script = "".join(f"{lookup(table, row)};\n" for row in rows)
    done = subprocess.run([*command, "--format=jsonl", "--stats"], input=script, capture_output=True, text=True)
    # A warning means that something else than the intended path was measured.
    complaints = [line for line in done.stderr.splitlines() if not line.startswith("{")]
    if done.returncode != 0 or complaints:
        raise BenchError("\n".join([f"minisql exited with {done.returncode} in {table}", *complaints[:5]]))
    found = map(json.loads, done.stdout.splitlines())
    counters = [json.loads(line) for line in done.stderr.splitlines()]
    for row, stats in zip(rows, counters, strict=True):
        if stats["rows"] != 1 or next(found) != row:
            raise BenchError(f"minisql does not answer {lookup(table, row)} with {row} alone")
        if stats["files_unindexed"]:
            raise BenchError(f"the index of {table} lacks {stats['files_unindexed']} files")
    return counters
