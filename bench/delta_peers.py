"""Time delta.py's lookup on one peer, warm, and write its time and answers as JSON. Runs in the peers' environment.

The Python libraries open the table once and do not look for new commits, which minisql does for every statement.
"""

import argparse
import contextlib
import dataclasses
import json
import pathlib
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator

import deltalake
import pyarrow as pa

import engines
import process
from delta import PEER_TIMED_TURNS, key_of
from query import Timing, canonical

Lookup = Callable[[int], Iterable[Iterable[object]]]

WARM_TURNS, JVM_WARM_TURNS = 4, 20


@contextlib.contextmanager
def pyarrow(table: pathlib.Path) -> Iterator[Lookup]:
    from pyarrow import dataset, fs

    # pyarrow's own file system is faster than deltalake's, which it calls through Python.
    local = fs.SubTreeFileSystem(str(table), fs.LocalFileSystem())
    files = deltalake.DeltaTable(table).to_pyarrow_dataset(filesystem=local)
    yield lambda key: [row.values() for row in files.to_table(filter=dataset.field("id") == key).to_pylist()]


@contextlib.contextmanager
def datafusion(table: pathlib.Path) -> Iterator[Lookup]:
    session = deltalake.QueryBuilder().register("keys", deltalake.DeltaTable(table))

    def lookup(key: int) -> list[Iterable[object]]:
        rows = pa.table(session.execute(f"SELECT * FROM keys WHERE id = {key}").read_all())
        return [row.values() for row in rows.to_pylist()]

    yield lookup


@contextlib.contextmanager
def polars(table: pathlib.Path) -> Iterator[Lookup]:
    import polars

    frame = polars.scan_delta(deltalake.DeltaTable(table))
    yield lambda key: frame.filter(polars.col("id") == key).collect().rows()


@contextlib.contextmanager
def duckdb(table: pathlib.Path) -> Iterator[Lookup]:
    """conda-forge lacks DuckDB's Delta extension, so deltalake names the files."""
    import duckdb

    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        db.execute("SET parquet_metadata_cache = true")
        db.read_parquet(deltalake.DeltaTable(table).file_uris()).create_view("keys")
        yield lambda key: db.execute(f"SELECT * FROM keys WHERE id = {key}").fetchall()


@contextlib.contextmanager
def clickhouse(table: pathlib.Path) -> Iterator[Lookup]:
    path = str(table).replace("'", "''")
    with engines.clickhouse() as run:
        run(f"CREATE TABLE keys ENGINE = DeltaLakeLocal('{path}')")
        yield lambda key: run(f"SELECT * FROM keys WHERE id = {key}")


@contextlib.contextmanager
def trino(table: pathlib.Path) -> Iterator[Lookup]:
    path = str(table).replace("'", "''")
    with tempfile.TemporaryDirectory() as metastore, engines.trino(catalogs=engines.delta_catalog(metastore)) as run:
        run("CREATE SCHEMA delta.bench")
        run(f"CALL delta.system.register_table('bench', 'keys', 'file://{path}')")
        yield lambda key: run(f"SELECT * FROM delta.bench.keys WHERE id = {key}")


PEERS = {peer.__name__: peer for peer in (pyarrow, datafusion, polars, duckdb, clickhouse, trino)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("table", type=pathlib.Path)
    parser.add_argument("output", type=pathlib.Path)
    args = parser.parse_args()
    times, answers = [], []
    with PEERS[args.peer](args.table) as lookup:
        process.warm(args.table)
        for turn in range((JVM_WARM_TURNS if args.peer == "trino" else WARM_TURNS) + PEER_TIMED_TURNS):
            start = time.perf_counter()
            rows = lookup(key_of(turn))
            times.append((time.perf_counter() - start) * 1000)
            answers.append(canonical(rows))
    timing = Timing(statistics.median(times[-PEER_TIMED_TURNS:]), answers)
    args.output.write_text(json.dumps(dataclasses.asdict(timing)))


if __name__ == "__main__":
    main()
