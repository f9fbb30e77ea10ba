"""The rows of the speed table. An entry of WORK is all that a row needs: its query, keys, indexes and targets."""

import dataclasses
from collections.abc import Mapping
from typing import Literal

import lake
from query import Keys, Query


@dataclasses.dataclass(frozen=True)
class Target:
    """A bound on the ratio to the fastest of some rivals: so many times as fast, or at most so many times its time.

    A rival is a peer, `find`, or one of the work's twins. Without a factor the ratio is only shown.
    """

    rivals: tuple[str, ...]
    factor: float | None = None
    at_most: bool = False


@dataclasses.dataclass(frozen=True)
class Work:
    """The peers run `query`, and `method` says what is timed on minisql's side.

    `twins` are other queries on minisql, by title, that run in alternation with this one.
    """

    title: str
    query: Query
    targets: list[Target]
    method: Literal["running", "one-liner", "listing", "folders", "export", "build"] = "running"
    twins: Mapping[str, Query] = dataclasses.field(default_factory=dict)
    most_mb: int | None = None
    peer_turns: int | None = None  # where each takes so long that the peer needs no others to warm up


SERVERS = ("trino", "spark")
CLICKHOUSE = ("clickhouse",)
FASTEST = ("clickhouse", "duckdb")
FASTEST_ON_JSON = ("clickhouse", "duckdb_json")

USERS_ID = "bloom ON users (id)"
USERS_EMAIL = "bloom ON users (email)"
LOGS_MESSAGE = "ngram ON logs (message)"
ORDERS_USER_ID = "bloom ON orders (user_id)"

# The step between rows is odd, so every other key is absent.
HALF_STORED = Keys("users", 500, lambda row, _: lake.key(row) + row % 2)


def lookup(template: str, rows: int, keys: Keys, index: str) -> Query:
    """A search of users in which the peers get their best case."""
    return Query(template, rows, keys, returns_keys=True, indexes=(index,), peers_get_filters=True)


def needle(title: str, template: str, keys: Keys, index: str, **respelled: str) -> Work:
    """A search for one row by a key that is no plain column."""
    return Work(title, Query(template, 1, keys, indexes=(index,), respelled=respelled), [Target(FASTEST, 100)])


def list_join(title: str, template: str, rows: int, **respelled: str) -> Work:
    """A join with 2,000 keys, of which every other is among the first `rows` of its table.

    DuckDB tries every pair, so the template reads only as many rows as that can finish.
    """
    keys = Keys("logs", 2000, lambda row, _: lake.key(row % rows) + row % 2)
    return Work(title, Query(template, 1, keys, respelled=respelled), [Target(("duckdb",), 1)], peer_turns=3)


POINT_ID = lookup("SELECT * FROM {users} WHERE id = {keys}", 1, Keys("users"), USERS_ID)
EVENT = lookup("SELECT * FROM {events} WHERE id = {keys}", 1, Keys("events"), "bloom ON events (id)")
SCAN_INT = Query(f"SELECT count(*) FROM {{users}} WHERE phone = {lake.PHONE}", rows=1)
JSON_KEY = Query(
    """SELECT n FROM {logs_json} WHERE payload."order".ref = 'ORD-{keys}'""", 1, Keys("logs_json"), unindexed=True
)
JSON_GROUP = Query("SELECT payload.v, count(*) FROM {logs_json} GROUP BY 1", rows=9, unindexed=True)
REGEXP = "SELECT count(*) FROM {logs} WHERE regexp_like(message, '(?i)belra/86[0-9]+ ip')"
LIST = "(VALUES {key_rows}) AS wanted (k)"
LIST_REGEXP = (
    f"SELECT count(*), sum(n) FROM {{logs}} JOIN {LIST}"
    r" ON regexp_like(payload, '(?i)ord-' || CAST(k AS varchar) || '\b') WHERE n < 1000"
)

WORK = {
    "point_id": Work("lookup by id, running", POINT_ID, [Target(CLICKHOUSE, 45), Target(SERVERS, 200)]),
    "point_email": Work(
        "lookup by email, running",
        lookup("SELECT * FROM {users} WHERE email = 'user{keys}@example.com'", 1, Keys("users"), USERS_EMAIL),
        [Target(CLICKHOUSE), Target(SERVERS, 100)],
    ),
    "absent_id": Work(
        "absent key, running",
        lookup(POINT_ID.template, 0, Keys("users", of_row=lambda row, _: lake.key(row) + 1), USERS_ID),
        [Target(CLICKHOUSE), Target(SERVERS, 500)],
    ),
    "in_100": Work(
        "IN of 100 keys, running",
        lookup("SELECT * FROM {users} WHERE id IN ({keys})", 100, Keys("users", 100), USERS_ID),
        [Target(CLICKHOUSE, 15), Target(SERVERS, 10)],
    ),
    "file_filters": Work(
        "lookup by id with ORC's own Bloom filters and no index, running",
        Query("SELECT * FROM {users_bf} WHERE id = {keys}", 1, Keys("users"), returns_keys=True),
        [Target(CLICKHOUSE, 1)],
    ),
    "parquet_point": Work(
        "lookup by id in Parquet, running",
        lookup("SELECT * FROM {users_pq} WHERE id = {keys}", 1, Keys("users"), "bloom ON users_pq (id)"),
        [Target(("duckdb",), 15)],
    ),
    "parquet_int": Work(
        "integer scan of Parquet",
        Query(f"SELECT count(*) FROM {{users_pq}} WHERE phone = {lake.PHONE}", rows=1),
        [Target(("duckdb",), 1.5)],
    ),
    "parquet_text": Work(
        "text scan of Parquet",
        Query(f"SELECT count(*) FROM {{users_pq}} WHERE email LIKE '%{lake.EMAIL_PART}%'", rows=1),
        [Target(("duckdb",), 1)],
    ),
    "one_liner": Work("lookup as a one-liner", POINT_ID, [Target(("orc_cpp",), 15)], "one-liner"),
    "lower_email": needle(
        "email in any case, running",
        "SELECT * FROM {users} WHERE lower(email) = 'user{keys}@example.com'",
        Keys("users"),
        "bloom ON users (lower(email))",
    ),
    "in_text": needle(
        "trace id in a log line, running",
        "SELECT * FROM {logs} WHERE message LIKE '%{keys}%'",
        Keys("logs", of_row=lambda row, _: lake.trace(row)),
        LOGS_MESSAGE,
    ),
    "in_array": needle(
        "device in an array, running",
        "SELECT * FROM {logs} WHERE contains(devices, 'dev-{keys}')",
        Keys("logs"),
        "bloom ON logs (devices)",
        clickhouse="SELECT * FROM {logs} WHERE has(devices, 'dev-{keys}')",
    ),
    "in_json": needle(
        "reference in JSON, running",
        "SELECT * FROM {logs} WHERE json_extract_scalar(payload, '$.order.ref') = 'ORD-{keys}'",
        Keys("logs"),
        "bloom ON logs (json_extract_scalar(payload, '$.order.ref'))",
        clickhouse="SELECT * FROM {logs} WHERE JSONExtractString(payload, 'order', 'ref') = 'ORD-{keys}'",
        duckdb="SELECT * FROM {logs} WHERE json_extract_string(payload, '$.order.ref') = 'ORD-{keys}'",
    ),
    "json_key": Work("key in JSON lines with no index, running", JSON_KEY, [Target(FASTEST_ON_JSON, 1.5)]),
    "json_key_one_liner": Work(
        "key in JSON lines with no index, as a one-liner", JSON_KEY, [Target(FASTEST_ON_JSON)], "one-liner"
    ),
    "json_key_indexed": Work(
        "key in JSON lines with an index, running",
        dataclasses.replace(JSON_KEY, unindexed=False, indexes=('bloom ON logs_json (payload."order".ref)',)),
        [Target(FASTEST_ON_JSON, 300)],
    ),
    "json_group": Work("GROUP BY on JSON lines, running", JSON_GROUP, [Target(FASTEST_ON_JSON, 1)]),
    "many_files": Work("one-liner on many small files", EVENT, [Target(("find",), 1.5, at_most=True)], "listing"),
    "folders": Work(
        "lookup in many small files with `freshness = 'folders'`, running",
        EVENT,
        [Target(("find",), 20)],
        "folders",
    ),
    "scan_int": Work("integer scan", SCAN_INT, [Target(FASTEST), Target(("orc_cpp",), 1.25)]),
    "scan_text": Work(
        "text scan",
        Query(f"SELECT count(*) FROM {{users}} WHERE email LIKE '%{lake.EMAIL_PART}%'", rows=1),
        [Target(FASTEST, 1.5), Target(("orc_cpp",), 2)],
    ),
    "group_by": Work(
        "GROUP BY",
        Query("SELECT city, count(*), sum(balance) FROM {users} GROUP BY city", rows=400),
        [Target(FASTEST, 1.5)],
    ),
    "lower_like": Work(
        "LIKE in any case",
        Query("SELECT count(*) FROM {logs} WHERE lower(message) LIKE '%belra/86%'", rows=1),
        [Target(FASTEST, 1.5)],
    ),
    "regexp": Work(
        "regular expression",
        Query(
            REGEXP,
            rows=1,
            respelled={
                "clickhouse": REGEXP.replace("regexp_like", "match"),
                "duckdb": REGEXP.replace("regexp_like", "regexp_matches"),
            },
        ),
        [Target(FASTEST, 1)],
    ),
    "distinct": Work("count(DISTINCT)", Query("SELECT count(DISTINCT id) FROM {users}", rows=1), [Target(FASTEST, 1)]),
    "join_lookup": Work(
        "a customer's orders, running",
        Query(
            "SELECT u.name, o.total FROM {users} u JOIN {orders} o ON o.user_id = u.id"
            " WHERE u.email = 'user{keys}@example.com'",
            rows=lake.ORDERS_PER_BUYER,
            keys=Keys("orders", of_row=lambda row, scale: lake.key(lake.buyer(row, scale))),
            indexes=(USERS_EMAIL, ORDERS_USER_ID),
        ),
        [Target(FASTEST, 50)],
    ),
    "join_all": Work(
        "join of all users and orders",
        Query("SELECT u.city, sum(o.total) FROM {users} u JOIN {orders} o ON o.user_id = u.id GROUP BY u.city", 400),
        [Target(FASTEST, 2)],
    ),
    "not_in_500": Work(
        "which of 500 keys are missing, running",
        Query(
            "SELECT k FROM (VALUES {key_rows}) AS wanted (k) WHERE k NOT IN (SELECT id FROM {users})",
            rows=250,
            keys=HALF_STORED,
            returns_keys=True,
            indexes=(USERS_ID,),
        ),
        [Target(FASTEST), Target(("IN (list)", "IN (SELECT …)"), 2, at_most=True)],
        twins={
            "IN (list)": lookup("SELECT id FROM {users} WHERE id IN ({keys})", 250, HALF_STORED, USERS_ID),
            "IN (SELECT …)": lookup(
                "SELECT k FROM (VALUES {key_rows}) AS wanted (k) WHERE k IN (SELECT id FROM {users})",
                250,
                HALF_STORED,
                USERS_ID,
            ),
        },
        most_mb=128,
    ),
    "list_or": list_join(
        "2,000 keys joined by OR to 500,000 rows",
        f"SELECT count(*), sum(total) FROM {{orders}} JOIN {LIST} ON id = k OR user_id = k"
        " WHERE day = DATE '2025-01-01'",
        500_000,
    ),
    "list_like": list_join(
        "2,000 keys joined by LIKE to 50,000 rows",
        f"SELECT count(*), sum(n) FROM {{logs}} JOIN {LIST}"
        " ON payload LIKE '%ORD-' || CAST(k AS varchar) || '%' WHERE n < 50000",
        50_000,
    ),
    "list_regexp": list_join(
        "2,000 keys joined by a regular expression to 1,000 rows",
        LIST_REGEXP,
        1000,
        duckdb=LIST_REGEXP.replace("regexp_like", "regexp_matches"),
    ),
    "export": Work(
        "export as CSV",
        Query(
            "SELECT * FROM {users}",
            rows=1,  # the peer's, which is the number that it wrote
            respelled={"duckdb": "COPY {users} TO '/dev/null' (FORMAT csv, USE_TMP_FILE false)"},
        ),
        [Target(("duckdb",), 1.5)],
        "export",
        peer_turns=3,
    ),
    "create_index": Work(
        "CREATE INDEX on id, beside a scan", SCAN_INT, [Target(("orc_cpp",), 9, at_most=True)], "build"
    ),
}


def indexes_on(tables: set[str]) -> list[str]:
    """Every row's indexes on these tables, so that a row run alone meets what it meets in a whole run."""
    indexes = {index for work in WORK.values() for index in work.query.indexes}
    return sorted(index for index in indexes if any(f" ON {table} " in index for table in tables))
