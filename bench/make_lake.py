"""Write the benchmark's tables with Apache ORC's C++ writer. At scale 1:

users      20M rows in 40 ZSTD files, partitioned by regionkey
users_bf   the same rows with ORC's own Bloom filters on id and email
users_pq   the same rows as Parquet, for DuckDB, which reads no ORC
events     5M rows in 10,000 small ZLIB files, partitioned by day
"""

import argparse
import concurrent.futures
import datetime
import functools
import pathlib
import tempfile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.orc
import pyarrow.parquet

from workload import KEY_MULTIPLIER, ROWS_PER_FILE, file_count

SYLLABLES = "an bel cor da el fi gor ha is jo ka lin mo nu or pa qui ra su ti"
WORDS = pa.array([(a + b).title() for a in SYLLABLES.split() for b in SYLLABLES.split()])
USERS_ORC = {"compression": "zstd", "stripe_size": 8 << 20, "dictionary_key_size_threshold": 0.2}


def ids(first: int, count: int) -> pa.Array:
    """workload.key for a run of rows."""
    return pa.array((np.arange(first, first + count, dtype=np.uint64) * KEY_MULTIPLIER % 2**32 * 2).astype(np.int64))


def users(file: int) -> pa.Table:
    count = ROWS_PER_FILE["users"]
    rng = np.random.default_rng(file * count)

    def words() -> pa.Array:
        return WORDS.take(rng.integers(0, len(WORDS), count))

    keys = ids(file * count, count)
    cents = pa.array(rng.integers(0, 10**7, count), mask=rng.random(count) < 0.05)
    return pa.table(
        {
            "id": keys,
            "phone": rng.integers(10**9, 10**10, count),
            "name": pc.binary_join_element_wise(words(), words(), " "),
            "email": pc.binary_join_element_wise("user", keys.cast(pa.string()), "@example.com", ""),
            "city": words(),
            "signup": pa.array(rng.integers(14000, 20000, count, dtype=np.int32), pa.date32()),
            "balance": cents.cast(pa.decimal128(19, 0)).cast(pa.decimal128(12, 0)).view(pa.decimal128(12, 2)),
            "score": rng.random(count),
            "active": rng.random(count) < 0.7,
        }
    )


def events(file: int) -> pa.Table:
    count = ROWS_PER_FILE["events"]
    rng = np.random.default_rng(file * count)
    return pa.table(
        {
            "id": ids(file * count, count),
            "kind": WORDS.take(rng.integers(0, 12, count)),
            "amount": rng.integers(0, 1000, count, dtype=np.int32),
        }
    )


def write_file(root: pathlib.Path, table: str, file: int) -> None:
    def path(partition: str, name: str) -> str:
        (root / partition).mkdir(parents=True, exist_ok=True)
        return str(root / partition / name)

    if table == "events":
        day = datetime.date(2025, 1, 1) + datetime.timedelta(file // 100)
        pyarrow.orc.write_table(events(file), path(f"day={day}", f"{file:06}_0"), compression="zlib")
        return
    stem = path(f"regionkey={file % 5}", f"part-{file:05}")
    if table == "users_pq":
        pyarrow.parquet.write_table(users(file), f"{stem}.parquet", compression="zstd", row_group_size=122_880)
        return
    filters = {"bloom_filter_columns": [1, 4], "bloom_filter_fpp": 0.001} if table == "users_bf" else {}
    pyarrow.orc.write_table(users(file), f"{stem}.orc", **USERS_ORC, **filters)


def write_table(lake: pathlib.Path, table: str, scale: float) -> None:
    """The table takes its name only when whole, so that a later run cannot measure half of one."""
    schema = lake / "bench.db"
    schema.mkdir(parents=True, exist_ok=True)
    files = range(file_count("events" if table == "events" else "users", scale))
    with tempfile.TemporaryDirectory(dir=lake, prefix=".") as scratch, concurrent.futures.ProcessPoolExecutor() as pool:
        root = pathlib.Path(scratch) / table
        list(pool.map(functools.partial(write_file, root, table), files, chunksize=1 + len(files) // 200))
        root.rename(schema / table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("lake", type=pathlib.Path)
    parser.add_argument("table", choices=["users", "users_bf", "users_pq", "events"])
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of files")
    args = parser.parse_args()
    write_table(args.lake, args.table, args.scale)


if __name__ == "__main__":
    main()
