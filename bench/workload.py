"""The shape of the lake and the queries that every engine answers on it."""

import dataclasses
import decimal
from collections.abc import Iterable

FILES = {"users": 40, "events": 10_000}
ROWS_PER_FILE = {"users": 500_000, "events": 500}
KEY_MULTIPLIER = 2654435761
PHONE = 2721275916  # the first user's, so that a scan which finds nothing gives a wrong answer
EMAIL_PART = "776@"

# A prime step visits every row before it repeats one, and sends successive keys to different files.
ROW_STEP = 7_368_787

Answer = list[list[str]]


class BenchError(Exception):
    """A reason why the run has no figures to give."""


@dataclasses.dataclass(frozen=True)
class Timing:
    """One engine's median time for a query, and its answer on each turn."""

    ms: float
    answers: list[Answer]


@dataclasses.dataclass(frozen=True)
class Query:
    """A statement that takes `key_count` new keys on each turn and returns `rows` rows."""

    template: str
    rows: int
    key_count: int = 0
    table: str = "users"
    absent: bool = False

    def keys(self, turn: int, scale: float) -> list[int]:
        steps = range(turn * self.key_count + 1, (turn + 1) * self.key_count + 1)
        return [key(step * ROW_STEP % row_count(self.table, scale)) + self.absent for step in steps]

    def sql(self, turn: int, scale: float, table: str = "") -> str:
        return self.template.format(table=table or self.table, keys=", ".join(map(str, self.keys(turn, scale))))


QUERIES = {
    "point_id": Query("SELECT * FROM {table} WHERE id = {keys}", rows=1, key_count=1),
    "point_email": Query("SELECT * FROM {table} WHERE email = 'user{keys}@example.com'", rows=1, key_count=1),
    "absent_id": Query("SELECT * FROM {table} WHERE id = {keys}", rows=0, key_count=1, absent=True),
    "in_100": Query("SELECT * FROM {table} WHERE id IN ({keys})", rows=100, key_count=100),
    "many_files": Query("SELECT * FROM {table} WHERE id = {keys}", rows=1, key_count=1, table="events"),
    "scan_int": Query(f"SELECT count(*) FROM {{table}} WHERE phone = {PHONE}", rows=1),
    "scan_text": Query(f"SELECT count(*) FROM {{table}} WHERE email LIKE '%{EMAIL_PART}%'", rows=1),
    "group_by": Query("SELECT city, count(*), sum(balance) FROM {table} GROUP BY city", rows=400),
}


def key(row: int) -> int:
    """The id of a row. Ids are even, unique and scattered: min/max prunes nothing, and odd numbers are absent."""
    return row * KEY_MULTIPLIER % 2**32 * 2


def file_count(table: str, scale: float) -> int:
    return max(1, round(FILES[table] * scale))


def row_count(table: str, scale: float) -> int:
    return file_count(table, scale) * ROWS_PER_FILE[table]


def peer_table(peer: str, query: Query) -> str:
    """The peer's best case: Parquet for DuckDB, and files with ORC's own Bloom filters for a lookup."""
    if peer == "duckdb":
        return "users_pq"
    return "users_bf" if query.key_count else "users"


def canonical(rows: Iterable[Iterable[object]]) -> Answer:
    """Rows in a form that is the same for every client: sorted, as text, with one spelling for each number."""
    return sorted([_canonical_value(value) for value in row] for row in rows)


def _canonical_value(value: object) -> str:
    try:
        return format(decimal.Decimal(str(value)).normalize(), "f")
    except decimal.InvalidOperation:
        return str(value)


def check_answer(name: str, turn: int, scale: float, answer: Answer) -> None:
    """Check what is known without a peer: the number of rows, and the ids that a lookup finds."""
    query = QUERIES[name]
    if len(answer) != query.rows:
        raise BenchError(f"expected {query.rows} rows, got {len(answer)}: {query.sql(turn, scale)}")
    if query.key_count and not {int(row[0]) for row in answer} <= set(query.keys(turn, scale)):
        raise BenchError(f"got a row with another id: {query.sql(turn, scale)}")
