"""Time queries on one peer, warm, and write its times and answers as JSON. Runs in that peer's environment."""

import argparse
import concurrent.futures
import contextlib
import dataclasses
import json
import math
import os
import pathlib
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import engines
import lake
import process
from query import Answer, Timing, canonical
from workload import POINT_ID, WORK

# A peer answers the query of a row, by name, with the keys of one turn.
Peer = Callable[[str, int], Iterable[Iterable[object]]]

# A JVM is several times slower until some dozens of statements have had its hot paths compiled.
WARM_STATEMENTS = {"orc_cpp": 6, "duckdb": 6, "duckdb_json": 6, "clickhouse": 6, "spark": 60, "trino": 60}
TIMED_TURNS = 9
USERS_COLUMNS = (
    "id bigint, phone bigint, name varchar, email varchar, city varchar, signup date,"
    " balance decimal(12,2), score double, active boolean, regionkey integer"
)
# Left to infer them, ClickHouse makes every column nullable, which is slower.
CLICKHOUSE_COLUMNS = {
    "users": "id Int64, phone Int64, name String, email String, city String, signup Date32,"
    " balance Nullable(Decimal(12,2)), score Float64, active Bool, regionkey Int64",
    "orders": "id Int64, user_id Int64, status String, total Decimal(12,2), day Date",
    "logs": "n Int64, message String, devices Array(String), payload String, day Date",
}
CLICKHOUSE_JSON_COLUMNS = "n Int64, payload Tuple(v Int64, order Tuple(ref String))"


def sql_peer(peer: str, scale: float, run: Callable[[str], Any], relation: Callable[[str], str] = str) -> Peer:
    return lambda name, turn: run(WORK[name].query.sql(turn, scale, peer, relation))


@contextlib.contextmanager
def orc_cpp(tables: list[pathlib.Path], scale: float) -> Iterator[Peer]:
    """Apache ORC's C++ reader: through pyarrow on all cores for scans, through pyorc for its Bloom filters."""
    import pyarrow.compute as pc
    import pyarrow.orc
    import pyorc

    files = {table.name: sorted(table.glob("*/*")) for table in tables}

    def count(column: str, test: Callable[[Any], Any]) -> list[list[object]]:
        def count_file(path: pathlib.Path) -> int:
            return int(pc.sum(test(pyarrow.orc.ORCFile(str(path)).read([column])[column])).as_py())

        return [[sum(pool.map(count_file, files["users"]))]]

    def lookup(key: int | str) -> list[list[object]]:
        where = pyorc.PredicateColumn(pyorc.TypeKind.LONG, "id") == key
        rows = []
        for path in files["users_bf"]:
            region = path.parent.name.removeprefix("regionkey=")
            with path.open("rb") as file:
                rows += [[*row, region] for row in pyorc.Reader(file, predicate=where) if row[0] == key]
        return rows

    work: dict[str, Callable[[int], list[list[object]]]] = {
        "one_liner": lambda turn: lookup(*POINT_ID.keys.take(turn, scale)),
        "scan_int": lambda _: count("phone", lambda column: pc.equal(column, lake.PHONE)),
        "scan_text": lambda _: count("email", lambda column: pc.match_substring(column, lake.EMAIL_PART)),
    }
    work["create_index"] = work["scan_int"]
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        yield lambda name, turn: work[name](turn)


@contextlib.contextmanager
def duckdb(tables: list[pathlib.Path], scale: float) -> Iterator[Peer]:
    """DuckDB on the Parquet copy: what a user gets after converting the lake."""
    import duckdb

    with duckdb.connect() as db:
        for table in tables:
            db.read_parquet(f"{table}/*/*", hive_partitioning=True).create_view(table.name)
        yield sql_peer("duckdb", scale, lambda sql: db.execute(sql).fetchall())


@contextlib.contextmanager
def duckdb_json(tables: list[pathlib.Path], scale: float) -> Iterator[Peer]:
    """DuckDB on the JSON files where they lie."""
    import duckdb

    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        for table in tables:
            files = f"{table}/*".replace("'", "''")
            db.execute(f"CREATE VIEW {table.name} AS FROM read_json('{files}')")
        yield sql_peer("duckdb_json", scale, lambda sql: db.execute(sql).fetchall())


def clickhouse_relation(table: pathlib.Path) -> str:
    folder = str(table).replace("'", "''")
    if table.name == "logs_json":
        return f"file('{folder}/*', JSONEachRow, '{CLICKHOUSE_JSON_COLUMNS}')"
    return f"file('{folder}/*/*', ORC, '{CLICKHOUSE_COLUMNS[lake.original(table.name)]}')"


@contextlib.contextmanager
def clickhouse(tables: list[pathlib.Path], scale: float) -> Iterator[Peer]:
    """ClickHouse on the ORC or JSON files where they lie."""
    relations = {table.name: clickhouse_relation(table) for table in tables}
    with engines.clickhouse() as run:
        yield sql_peer("clickhouse", scale, run, relations.__getitem__)


@contextlib.contextmanager
def spark(tables: list[pathlib.Path], scale: float) -> Iterator[Peer]:
    with engines.spark() as session:
        for table in tables:
            session.read.orc(str(table)).createOrReplaceTempView(table.name)
        yield sql_peer("spark", scale, lambda sql: session.sql(sql).collect())


@contextlib.contextmanager
def trino(tables: list[pathlib.Path], scale: float) -> Iterator[Peer]:
    with engines.trino() as run:
        run("CREATE SCHEMA hive.bench")
        for table in tables:
            location = f"file://{table}".replace("'", "''")
            run(
                f"CREATE TABLE hive.bench.{table.name} ({USERS_COLUMNS})"
                f" WITH (format = 'ORC', external_location = '{location}', partitioned_by = ARRAY['regionkey'])"
            )
            run(f"CALL hive.system.sync_partition_metadata('bench', '{table.name}', 'ADD')")
        yield sql_peer("trino", scale, run, lambda table: f"hive.bench.{table}")


PEERS = {peer.__name__: peer for peer in (orc_cpp, duckdb, duckdb_json, clickhouse, spark, trino)}


def measure(peer: Peer, names: list[str], warm_turns: int) -> dict[str, Timing]:
    """The queries alternate, so that none of them meets a colder peer than the others."""
    times: dict[str, list[float]] = {name: [] for name in names}
    answers: dict[str, list[Answer]] = {name: [] for name in names}
    for turn in range(warm_turns + TIMED_TURNS):
        for name in names:
            if turn >= (WORK[name].peer_turns or math.inf):
                continue
            start = time.perf_counter()
            rows = peer(name, turn)
            times[name].append((time.perf_counter() - start) * 1000)
            answers[name].append(canonical(rows))
    return {name: Timing(statistics.median(times[name][-TIMED_TURNS:]), answers[name]) for name in names}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("lake", type=pathlib.Path)
    parser.add_argument("scale", type=float)
    parser.add_argument("output", type=pathlib.Path)
    parser.add_argument("rows", nargs="+", choices=WORK)
    args = parser.parse_args()
    names = {table for row in args.rows for table in WORK[row].query.tables(args.peer).values()}
    tables = [args.lake / "bench.db" / name for name in sorted(names)]
    with PEERS[args.peer](tables, args.scale) as peer:
        process.warm(*tables)
        timings = measure(peer, args.rows, max(1, WARM_STATEMENTS[args.peer] // len(args.rows)))
    args.output.write_text(json.dumps(timings, default=dataclasses.asdict))


if __name__ == "__main__":
    main()
