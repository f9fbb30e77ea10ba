"""Runs the minisql program on a catalog, and compares what it says with what is expected."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from catalog_servers import Server

STATEMENT_SECONDS = 120


@dataclass(frozen=True)
class Answer:
    rows: list[dict[str, Any]]
    stats: dict[str, float]

    def column(self, name: str) -> list[Any]:
        return [row[name] for row in self.rows]

    def tuples(self) -> list[tuple[Any, ...]]:
        return [tuple(row.values()) for row in self.rows]

    def expect_counters(self, **wanted: int) -> None:
        expect({name: self.stats[name] for name in wanted}, wanted)


@dataclass(frozen=True)
class Minisql:
    binary: Path
    server: Server
    folder: Path
    """An empty warehouse, which holds the indexes."""

    def query(self, statement: str, *flags: str) -> Answer:
        done = self._run(statement, flags)

        if done.returncode != 0:
            raise AssertionError(f"{statement} failed:\n{done.stderr}")
        rows = [json.loads(line, parse_float=Decimal) for line in done.stdout.split("\n")[:-1]]
        return Answer(rows, json.loads(done.stderr.splitlines()[-1]))

    def ids(self, table: str, where: str = "true") -> list[int]:
        return self.query(f"SELECT id FROM {table} WHERE {where} ORDER BY id").column("id")

    def expect_refusal(self, statement: str, *words: str) -> None:
        done = self._run(statement, ())
        if done.returncode != 1 or done.stdout or not all(word in done.stderr for word in words):
            raise AssertionError(f"{statement} was not refused with {words}:\n{done.stdout}{done.stderr}")

    def _run(self, statement: str, flags: Sequence[str]) -> subprocess.CompletedProcess[str]:
        command = [str(self.binary), f"--catalog={self.server.url}", f"--warehouse={self.folder}"]
        command += ["--format=jsonl", "--stats", *flags, "-e", statement]
        environment = dict(os.environ)
        if self.server.aws_endpoint:
            environment["AWS_ENDPOINT_URL"] = self.server.aws_endpoint
        return subprocess.run(
            command, env=environment, capture_output=True, encoding="utf-8", timeout=STATEMENT_SECONDS
        )


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        raise AssertionError(f"\n  found  {found!r:.2000}\n  wanted {wanted!r:.2000}")
