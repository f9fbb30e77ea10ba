"""The shape of the lake: its tables, their sizes, and the keys that their rows hold."""

import hashlib

# A table's copies hold the same rows: `_pq` as Parquet, and `_bf` with ORC's own Bloom filters.
# `logs_json` holds the first half of `logs` as JSON lines.
TABLES = ["users", "users_bf", "users_pq", "events", "orders", "orders_pq", "logs", "logs_pq", "logs_json"]
FILES = {"users": 40, "events": 10_000, "orders": 20, "logs": 20, "logs_json": 10}
ROWS_PER_FILE = {"users": 500_000, "events": 500, "orders": 500_000, "logs": 500_000}
KEY_MULTIPLIER = 2654435761
ORDERS_PER_BUYER = 4
PHONE = 2721275916  # the first user's, so that a scan which finds nothing gives a wrong answer
EMAIL_PART = "776@"


def original(table: str) -> str:
    """The table that this one is a copy of, or itself."""
    return table.partition("_")[0]


def file_count(table: str, scale: float) -> int:
    files = FILES.get(table, FILES[original(table)])
    return max(1, round(files * scale))


def row_count(table: str, scale: float) -> int:
    return file_count(table, scale) * ROWS_PER_FILE[original(table)]


def key(row: int) -> int:
    """The id of a row. Ids are even, unique and scattered: min/max prunes nothing, and odd numbers are absent."""
    return row * KEY_MULTIPLIER % 2**32 * 2


def buyer(order: int, scale: float) -> int:
    """The row in users of the person who placed an order. Buyers are spread evenly, and their orders lie far apart."""
    buyers = row_count("orders", scale) // ORDERS_PER_BUYER
    return order % buyers * (row_count("users", scale) // buyers)


def trace(row: int) -> str:
    """The trace id in the message of a row of logs."""
    return hashlib.md5(str(row).encode()).hexdigest()
