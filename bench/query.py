"""A query with new keys for each turn, and the answers that engines give to it."""

import dataclasses
import decimal
import string
from collections.abc import Callable, Iterable, Mapping

import lake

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
class Keys:
    """What a query looks for: on each turn, `of_row(row, scale)` for `count` new rows of a table."""

    table: str
    count: int = 1
    of_row: Callable[[int, float], int | str] = lambda row, _: lake.key(row)

    def take(self, turn: int, scale: float) -> list[int | str]:
        steps = range(turn * self.count + 1, (turn + 1) * self.count + 1)
        rows = lake.row_count(self.table, scale)
        return [self.of_row(step * ROW_STEP % rows, scale) for step in steps]


@dataclasses.dataclass(frozen=True)
class Query:
    """A statement that returns `rows` rows.

    In the template, `{users}` and its like are tables, `{keys}` is `1, 2` and `{key_rows}` is `(1), (2)`.
    """

    template: str
    rows: int
    keys: Keys = Keys("users", count=0)
    returns_keys: bool = False  # in its first column
    indexes: tuple[str, ...] = ()  # minisql's, each as in CREATE INDEX after USING
    unindexed: bool = False  # minisql has no index at all, not even to remember the table's columns
    peers_get_filters: bool = False  # they read users_bf for users
    respelled: Mapping[str, str] = dataclasses.field(default_factory=dict)  # templates for peers with other words

    @property
    def keys_looked_up(self) -> int:
        """How many keys a statement finds without a scan, which decides how many turns it can afford."""
        return 0 if self.unindexed else self.keys.count

    def tables(self, engine: str = "minisql") -> dict[str, str]:
        """The lake's table that an engine reads for each one in the template."""
        names = [name for _, name, _, _ in string.Formatter().parse(self.template) if name and name in lake.TABLES]
        return {name: self._copy_for(engine, name) for name in names}

    def _copy_for(self, engine: str, table: str) -> str:
        if engine == "duckdb":
            return f"{lake.original(table)}_pq"
        if engine != "minisql" and table == "users" and self.peers_get_filters:
            return "users_bf"
        return table

    def sql(self, turn: int, scale: float, engine: str = "minisql", relation: Callable[[str], str] = str) -> str:
        """The statement of a turn. `relation` gives the engine's way to name a table of the lake."""
        keys = self.keys.take(turn, scale)
        return self.respelled.get(engine, self.template).format(
            keys=", ".join(map(str, keys)),
            key_rows=", ".join(f"({key})" for key in keys),
            **{name: relation(table) for name, table in self.tables(engine).items()},
        )

    def check(self, turn: int, scale: float, answer: Answer) -> None:
        """Check what is known without a peer: the number of rows, and the keys that a lookup finds."""
        if len(answer) != self.rows:
            raise BenchError(f"expected {self.rows} rows, got {len(answer)}: {self.sql(turn, scale)}")
        if self.returns_keys and not {row[0] for row in answer} <= set(map(str, self.keys.take(turn, scale))):
            raise BenchError(f"got a row with another key: {self.sql(turn, scale)}")


def canonical(rows: Iterable[Iterable[object]]) -> Answer:
    """Rows in a form that is the same for every client: sorted, as text, with one spelling for each number."""
    return sorted([_canonical_value(value) for value in row] for row in rows)


def _canonical_value(value: object) -> str:
    try:
        return format(decimal.Decimal(str(value)).normalize(), "f")
    except decimal.InvalidOperation:
        return str(value)
