"""Sends seeded random queries to minisql, with and without indexes, and to Trino, and reports where they differ.

Needs pyorc, and trino-server on PATH. The engines agree if they return the same rows, or if both fail.
"""

import argparse
import base64
import json
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any

import trino_table
from trino_everyday import Everyday
from trino_functions import Functions
from trino_queries import FLOATS, Generator, Query
from trino_relations import Relations

sys.path.append(str(Path(__file__).resolve().parent.parent / "bench"))
import engines

SCHEMA = "fuzz"
CLIENTS = 4
KINDS = {"expressions": Generator, "relations": Relations, "functions": Functions, "everyday": Everyday}
Row = tuple[str, ...]


@dataclass(frozen=True)
class Failure:
    message: str


Answer = list[Row] | Failure


def from_trino(sort: str, value: Any) -> Any:
    """Return a value that is not NULL in the form that minisql prints it in."""
    match sort:
        case "binary":
            return base64.b64decode(value).hex()
        case "char":
            return value.rstrip(" ")
        case "timestamp":
            return value.rstrip("0").rstrip(".") if "." in value else value
        case "map":
            return [{"key": key, "value": entry} for key, entry in value.items()]
        case "row":
            return {"id": value[0], "sub": value[1] and {"tag": value[1][0]}}
        case _:
            return value


def canonical(query: Query, sort: str, value: Any) -> str:
    if value is None:
        return "NULL"
    if sort in FLOATS:
        number = float(value) + 0.0 if query.merges_zeros else float(value)
        return repr(struct.unpack("f", struct.pack("f", number))[0] if sort == "real" else number)
    if sort == "map":
        value = sorted(value, key=lambda entry: entry["key"])
    return json.dumps(str(value) if sort in ("money", "decimal") else value, ensure_ascii=False)


def answer(query: Query, rows: list[list[Any]]) -> list[Row]:
    texts = [tuple(canonical(query, sort, value) for sort, value in zip(query.sorts, row, strict=True)) for row in rows]
    return texts if query.ordered else sorted(texts)


def ask_trino(run: Callable[[str], list[list[Any]]], query: Query) -> Answer:
    try:
        rows = run(query.text)
    except RuntimeError as error:
        return Failure(str(error))
    pairs = [zip(query.sorts, row, strict=True) for row in rows]
    return answer(query, [[None if value is None else from_trino(sort, value) for sort, value in row] for row in pairs])


def ask_minisql(command: list[str], query: Query) -> Answer:
    done = subprocess.run([*command, "-e", query.text], capture_output=True, encoding="utf-8", check=False)
    if done.returncode not in (0, 1) or "internal error" in done.stderr:
        raise RuntimeError(f"minisql crashed on {query.text}\n{done.stderr}")
    if done.returncode == 1:
        return Failure(done.stderr.partition("\n")[0])
    # A decimal is compared digit for digit, so that its scale counts.
    return answer(query, [list(json.loads(line, parse_float=str).values()) for line in done.stdout.split("\n")[:-1]])


def difference(ours: Answer, theirs: Answer) -> str | None:
    if ours == theirs or isinstance(ours, Failure) and isinstance(theirs, Failure):
        return None
    if isinstance(ours, Failure) or isinstance(theirs, Failure):
        return f"  minisql {ours!s:.200}\n  peer    {theirs!s:.200}"
    extra, missing = list(Counter(ours) - Counter(theirs)), list(Counter(theirs) - Counter(ours))
    if not extra and not missing:
        return f"  minisql's order {ours[:8]}\n  the peer's      {theirs[:8]}"
    return f"  only minisql {extra[:3]}\n  only peer    {missing[:3]}"


def check(command: list[str], run: Callable[[str], list[list[Any]]], query: Query) -> str:
    """Print any difference, and return what came of the query."""
    theirs = ask_trino(run, query)
    for flags in (["--no-index"], []):
        if report := difference(ask_minisql(command + flags, query), theirs):
            print(f"{query.text}{'' if flags else ' -- only with indexes'}\n{report}", flush=True)
            return "differed"
    if isinstance(theirs, Failure):
        return "failed in both"
    return "returned the same rows" if theirs else "returned no rows in both"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the minisql program")
    parser.add_argument("--queries", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=KINDS, help="one kind of query; without it, the kinds take turns")
    arguments = parser.parse_args()
    kinds = cycle([KINDS[arguments.only]] if arguments.only else KINDS.values())
    seeds = [Random(f"{arguments.seed} {i}") for i in range(arguments.queries)]
    queries = [next(kinds)(seed, f"hive.{SCHEMA}.t").query() for seed in seeds]
    with tempfile.TemporaryDirectory() as warehouse, engines.trino() as run, ThreadPoolExecutor(CLIENTS) as pool:
        folder = Path(warehouse, f"{SCHEMA}.db", "t")
        trino_table.write(folder, Random(arguments.seed))
        for statement in trino_table.declaration(SCHEMA, folder):
            run(statement)
        command = [arguments.binary, "--warehouse", warehouse, "--format", "jsonl"]
        indexes = [f"CREATE INDEX i{i} USING bloom ON t ({column})" for i, column in enumerate(trino_table.INDEXED)]
        subprocess.run([*command, "-e", ";".join(indexes)], check=True)
        outcomes = Counter(pool.map(lambda query: check(command, run, query), queries))
    print(f"{len(queries)} queries: " + ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    return 1 if outcomes["differed"] else 0


if __name__ == "__main__":
    sys.exit(main())
