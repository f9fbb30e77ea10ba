"""Write the Delta tables of delta.py. Needs deltalake, pyarrow and numpy."""

import argparse
import json
import pathlib
import random
import shutil
import uuid
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

import deltalake
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from delta import FILES, KEYS, LOG_FILES, LOG_KEY, ROWS_PER_FILE

FILES_PER_COMMIT, FILES_PER_DAY = 100, 200
START = datetime(2024, 1, 1, tzinfo=timezone.utc)
ORDERS = pa.schema(
    {
        "id": pa.int64(),
        "customer_id": pa.int64(),
        "email": pa.string(),
        "session": pa.string(),
        "country": pa.string(),
        "status": pa.string(),
        "url": pa.string(),
        "quantity": pa.int32(),
        "total": pa.decimal128(12, 2),
        "score": pa.float64(),
        "created": pa.timestamp("us", "UTC"),
        "due": pa.date32(),
        "day": pa.date32(),
    }
)


def write_keys(table: pathlib.Path) -> None:
    """Every file spans nearly all ids, so statistics rule out none. Its ids ascend, which suits a page index."""
    table.mkdir(parents=True)
    for n in range(FILES):
        rows = pa.table({"id": np.array(KEYS.ids(n)), "file": np.full(ROWS_PER_FILE, n)})
        path = table / f"part-{n:06}.parquet"
        pq.write_table(rows, path, use_dictionary=["file"], write_page_index=True, max_rows_per_page=1000)
    deltalake.convert_to_deltalake(table)
    deltalake.DeltaTable(table).create_checkpoint()


def order(key: int, day: date, pick: random.Random) -> dict[str, Any]:
    return {
        "id": key,
        "customer_id": pick.getrandbits(40),
        "email": f"user{pick.getrandbits(30)}@example.com",
        "session": f"{pick.getrandbits(128):032x}",
        "country": pick.choice(["AR", "DE", "JP", "ZA"]),
        "status": pick.choice(["cancelled", "paid", "shipped"]),
        "url": f"https://example.com/p/{pick.getrandbits(40):010x}",
        "quantity": pick.randrange(1000),
        "total": Decimal(pick.randrange(10**7)).scaleb(-2),
        "score": pick.random(),
        "created": START + timedelta(days=(day - START.date()).days, seconds=pick.randrange(86_400)),
        "due": day + timedelta(days=pick.randrange(30)),
    }


def as_json(value: Any) -> Any:
    return float(value) if isinstance(value, Decimal) else value.isoformat().replace("+00:00", ".000Z")


def add_file(table: pathlib.Path, n: int, pick: random.Random) -> dict[str, Any]:
    """Only the file that holds LOG_KEY is written, since the log rules out the others."""
    day = START.date() + timedelta(days=n // FILES_PER_DAY)
    path = f"day={day}/part-{n % FILES_PER_COMMIT:05}-{uuid.UUID(int=pick.getrandbits(128))}.c000.snappy.parquet"
    first, last = order(n * ROWS_PER_FILE, day, pick), order((n + 1) * ROWS_PER_FILE - 1, day, pick)
    size, count = pick.randrange(10**7, 10**8), ROWS_PER_FILE
    if first["id"] == LOG_KEY:
        (table / path).parent.mkdir()
        pq.write_table(pa.Table.from_pylist([first, last], ORDERS).drop_columns("day"), table / path)
        size, count = (table / path).stat().st_size, 2
    statistics = {
        "numRecords": count,
        "minValues": {name: min(first[name], last[name]) for name in first},
        "maxValues": {name: max(first[name], last[name]) for name in first},
        "nullCount": dict.fromkeys(first, 0),
    }
    return {
        "path": path,
        "partitionValues": {"day": str(day)},
        "size": size,
        "modificationTime": int(first["created"].timestamp()) * 1000,
        "dataChange": True,
        "stats": json.dumps(statistics, default=as_json, separators=(",", ":")),
    }


def write_commits(table: pathlib.Path) -> None:
    deltalake.DeltaTable.create(table, ORDERS, partition_by="day")
    pick = random.Random(1)
    for version, first in enumerate(range(0, LOG_FILES, FILES_PER_COMMIT), start=1):
        actions = [{"add": add_file(table, n, pick)} for n in range(first, first + FILES_PER_COMMIT)]
        lines = [json.dumps(action, separators=(",", ":")) + "\n" for action in actions]
        (table / f"_delta_log/{version:020}.json").write_text("".join(lines))


def write_checkpoint(commits: pathlib.Path, table: pathlib.Path) -> None:
    shutil.copytree(commits, table)
    deltalake.DeltaTable(table).create_checkpoint()
    for commit in sorted(table.glob("_delta_log/*.json"))[:-1]:
        commit.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse", type=pathlib.Path, help="a new folder")
    warehouse = parser.parse_args().warehouse
    write_keys(warehouse / "keys")
    write_commits(warehouse / "commits")
    write_checkpoint(warehouse / "commits", warehouse / "checkpoint")


if __name__ == "__main__":
    main()
