"""Write the benchmark's tables with Apache ORC's C++ writer. At scale 1:

users      20M rows in 40 ZSTD files, partitioned by regionkey
events     5M rows in 10,000 small ZLIB files, partitioned by day
orders     10M rows in 20 ZSTD files, partitioned by day; every eighth user has four
logs       10M rows in 20 ZSTD files, partitioned by day, with keys inside text, an array and JSON
logs_json  the first 5M rows of logs as JSON lines in 10 files, with the payload as an object
users_bf   the rows of users, with ORC's own Bloom filters on id and email
*_pq       the rows of users, orders or logs as Parquet, for DuckDB, which reads no ORC
"""

import argparse
import datetime
import functools
import pathlib
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.orc
import pyarrow.parquet

import lake

SYLLABLES = "an bel cor da el fi gor ha is jo ka lin mo nu or pa qui ra su ti"
WORDS = pa.array([(a + b).title() for a in SYLLABLES.split() for b in SYLLABLES.split()])
LARGE_ORC = {"compression": "zstd", "stripe_size": 8 << 20, "dictionary_key_size_threshold": 0.2}
BLOOM_FILTERS = {"bloom_filter_columns": [1, 4], "bloom_filter_fpp": 0.001}
FIRST_DAY = datetime.date(2025, 1, 1)


def ids(rows: Sequence[int]) -> pa.Array:
    """lake.key for many rows."""
    return pa.array((np.array(rows, dtype=np.uint64) * lake.KEY_MULTIPLIER % 2**32 * 2).astype(np.int64))


def money(cents: pa.Array) -> pa.Array:
    return cents.cast(pa.decimal128(19, 0)).cast(pa.decimal128(12, 0)).view(pa.decimal128(12, 2))


def joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def users(rows: range, _scale: float) -> pa.Table:
    rng, count = np.random.default_rng(rows.start), len(rows)

    def words() -> pa.Array:
        return WORDS.take(rng.integers(0, len(WORDS), count))

    keys = ids(rows)
    cents = pa.array(rng.integers(0, 10**7, count), mask=rng.random(count) < 0.05)
    return pa.table(
        {
            "id": keys,
            "phone": rng.integers(10**9, 10**10, count),
            "name": joined(words(), " ", words()),
            "email": joined("user", keys.cast(pa.string()), "@example.com"),
            "city": words(),
            "signup": pa.array(rng.integers(14000, 20000, count, dtype=np.int32), pa.date32()),
            "balance": money(cents),
            "score": rng.random(count),
            "active": rng.random(count) < 0.7,
        }
    )


def events(rows: range, _scale: float) -> pa.Table:
    rng, count = np.random.default_rng(rows.start), len(rows)
    return pa.table(
        {
            "id": ids(rows),
            "kind": WORDS.take(rng.integers(0, 12, count)),
            "amount": rng.integers(0, 1000, count, dtype=np.int32),
        }
    )


def orders(rows: range, scale: float) -> pa.Table:
    rng, count = np.random.default_rng(rows.start), len(rows)
    cents = pa.array(rng.integers(100, 10**5, count))
    return pa.table(
        {
            "id": ids(rows),
            "user_id": ids([lake.buyer(row, scale) for row in rows]),
            "status": WORDS.take(rng.integers(0, 5, count)),
            "total": money(cents),
        }
    )


def logs(rows: range, _scale: float) -> pa.Table:
    """A row has its lake.trace in the message, and its lake.key after `dev-` in a device and `ORD-` in the payload."""
    rng, count = np.random.default_rng(rows.start), len(rows)

    def numbers(below: int) -> pa.Array:
        return pa.array(rng.integers(0, below, count)).cast(pa.string())

    keys = ids(rows).cast(pa.string())
    devices_then_hubs = pa.concat_arrays([joined("dev-", keys), joined("hub-", numbers(1000))])
    in_pairs = devices_then_hubs.take(np.arange(2 * count).reshape(2, count).T.ravel())
    request = joined("GET /api/", WORDS.take(rng.integers(0, 40, count)), "/", numbers(10_000))
    address = joined("10.4.", numbers(256), ".", numbers(256))
    traces = pa.array([lake.trace(row) for row in rows])
    return pa.table(
        {
            "n": np.array(rows, dtype=np.int64),
            "message": joined(request, " ip=", address, " trace=", traces, " took ", numbers(900), " ms"),
            "devices": pa.ListArray.from_arrays(np.arange(0, 2 * count + 1, 2, dtype=np.int32), in_pairs),
            "payload": joined('{"v":', numbers(9), ',"order":{"ref":"ORD-', keys, '"}}'),
        }
    )


def json_lines(rows: pa.Table) -> list[str]:
    """Rows of logs as JSON. None of their text needs an escape."""
    number = joined('{"n":', rows["n"].cast(pa.string()))
    message = joined(',"message":"', rows["message"], '"')
    devices = joined(',"devices":["', pc.binary_join(rows["devices"], '","'), '"]')
    return list(joined(number, message, devices, ',"payload":', rows["payload"], "}\n").to_pylist())


MAKERS = {"users": users, "events": events, "orders": orders, "logs": logs}


def file_stem(table: str, file: int) -> str:
    if lake.original(table) == "users":
        return f"regionkey={file % 5}/part-{file:05}"
    if table == "events":
        return f"day={FIRST_DAY + datetime.timedelta(file // 100)}/{file:06}_0"
    if table == "logs_json":
        return f"part-{file:05}"
    return f"day={FIRST_DAY + datetime.timedelta(file)}/part-0"


def write_file(root: pathlib.Path, table: str, scale: float, file: int) -> None:
    original = lake.original(table)
    count = lake.ROWS_PER_FILE[original]
    rows = MAKERS[original](range(file * count, (file + 1) * count), scale)
    stem = root / file_stem(table, file)
    stem.parent.mkdir(parents=True, exist_ok=True)
    if table == "events":
        pyarrow.orc.write_table(rows, str(stem), compression="zlib")
    elif table == "logs_json":
        stem.with_suffix(".jsonl").write_text("".join(json_lines(rows)))
    elif table.endswith("_pq"):
        pyarrow.parquet.write_table(rows, f"{stem}.parquet", compression="zstd", row_group_size=122_880)
    elif table.endswith("_bf"):
        pyarrow.orc.write_table(rows, f"{stem}.orc", **LARGE_ORC, **BLOOM_FILTERS)
    else:
        pyarrow.orc.write_table(rows, f"{stem}.orc", **LARGE_ORC)


def write_table(folder: pathlib.Path, table: str, scale: float) -> None:
    """The table takes its name only when whole, so that a later run cannot measure half of one."""
    schema = folder / "bench.db"
    schema.mkdir(parents=True, exist_ok=True)
    files = range(lake.file_count(table, scale))
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch, ProcessPoolExecutor() as pool:
        root = pathlib.Path(scratch) / table
        list(pool.map(functools.partial(write_file, root, table, scale), files, chunksize=1 + len(files) // 200))
        root.rename(schema / table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("lake", type=pathlib.Path)
    parser.add_argument("table", choices=lake.TABLES)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of files")
    args = parser.parse_args()
    write_table(args.lake, args.table, args.scale)


if __name__ == "__main__":
    main()
