"""A Delta table that deltalake changes at random."""

import math
import struct
from collections.abc import Callable
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import unquote

import deltalake
import pyarrow as pa

KEY, TEXT = "id", "note"
"""Every table has these two columns."""
KEYS = 5000
# Writers cut the bounds of text at 32 or 64 bytes, where these have a character of several bytes, or the last one.
PREFIXES = ["", "", "x" * 31 + "é", "y" * 63 + "😀", "\U0010ffff" * 20, "z" * 100, "\x7f" * 70]
ODD_TEXTS = ["a b", "a/b", "a=b", "100%", "%41", "a+b", "é😀", "it's", 'x"\\y', "#?&", "12:30", " ", "null", "a\nb", ""]
FLOATS = [math.nan, math.inf, -math.inf, 0.0, -0.0, 0.1, -1e30]
INSTANT, CLOCK = pa.timestamp("us", "UTC"), pa.timestamp("us")
PARTITION_TYPES = [pa.string()] * 4 + [pa.int32(), pa.bool_(), pa.date32(), INSTANT, CLOCK, pa.decimal128(5, 2)]
TYPES = [
    *(pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.float32(), pa.float64(), pa.bool_(), pa.string(), pa.binary()),
    *(pa.date32(), INSTANT, CLOCK, pa.decimal128(5, 2), pa.decimal128(18, 4), pa.decimal128(38, 10)),
    pa.struct([("n", pa.int64()), ("inner", pa.struct([("s", pa.string()), ("at", INSTANT)]))]),
    pa.list_(pa.struct([("x", pa.float64())])),
    pa.map_(pa.string(), pa.list_(pa.int32())),
]
PROPERTIES = {
    "delta.checkpointInterval": ["3", "100"],
    "delta.checkpoint.writeStatsAsStruct": ["true", "false"],
    "delta.dataSkippingNumIndexedCols": ["2", "32", "32"],
    "delta.enableChangeDataFeed": ["true", "false"],
    "delta.logRetentionDuration": ["interval 0 seconds"],
    "delta.enableExpiredLogCleanup": ["false"],
}


def value(random: Random, of: Any) -> Any:
    if random.random() < 0.15:
        return None
    if pa.types.is_struct(of):
        return {field.name: value(random, field.type) for field in of}
    if pa.types.is_map(of):
        return [(key, value(random, of.item_type)) for key in random.sample(ODD_TEXTS, random.randrange(3))]
    if pa.types.is_list(of):
        return [value(random, of.value_type) for _ in range(random.randrange(3))]
    if pa.types.is_boolean(of):
        return random.random() < 0.5
    if pa.types.is_integer(of):
        limit = 2 ** (of.bit_width - 1)
        return random.choice([-limit, limit - 1, random.randrange(-limit, limit), *random.sample(range(-99, 99), 5)])
    if pa.types.is_floating(of):
        return random.choice(FLOATS) if random.random() < 0.3 else random.uniform(-100, 100)
    if pa.types.is_decimal(of):
        # deltalake rounds bounds to a double, and cannot open its table again if that adds a digit.
        limit = 9 * 10 ** random.choice([1, of.precision - 1])
        return Decimal(f"{random.choice([limit - 1, random.randrange(1 - limit, limit)])}e-{of.scale}")
    if pa.types.is_binary(of):
        return struct.pack("<d", random.random())[: random.randrange(8)]
    if pa.types.is_string(of):
        return random.choice(PREFIXES) + random.choice(ODD_TEXTS) + f"{random.getrandbits(32):x}"
    year = random.choice([1500, 1890, 1969, 1970, *[2024] * 6, 9998])
    if pa.types.is_date(of):
        return date(year, 1, 1) + timedelta(days=random.randrange(365))
    start = datetime(year, 12, 31, 23, 59, 58, tzinfo=timezone.utc if of.tz else None)
    return start + timedelta(microseconds=random.randrange(4_000_000))


def read(table: Any) -> Any:
    """All rows, so that the comparison does not rest on deltalake's own pruning."""
    return pa.table(deltalake.QueryBuilder().register("t", table).execute("SELECT * FROM t").read_all())


class Table:
    def __init__(self, random: Random, path: Path) -> None:
        self.random, self.path = random, path
        self.partitions = {f"p{n}": random.choice(PARTITION_TYPES) for n in range(random.choice([0, 1, 1, 2]))}
        self._partition_values = {name: self._few_values(of) for name, of in self.partitions.items()}
        others = [*self.partitions.items(), *self._other_columns()]
        random.shuffle(others)
        rows = self._rows(pa.schema([(KEY, pa.int64()), (TEXT, pa.string()), *others]))
        properties = {name: random.choice(values) for name, values in PROPERTIES.items()}
        deltalake.write_deltalake(path, rows, partition_by=list(self.partitions), configuration=properties)

    def open(self, version: int | None = None) -> Any:
        return deltalake.DeltaTable(self.path, version)

    def files(self, table: Any) -> list[str]:
        paths = pa.table(table.get_add_actions())["path"].to_pylist() if table.file_uris() else []
        return [str(self.path / unquote(path)) for path in paths]

    def next_change(self) -> Callable[[Any], None]:
        """A function that changes the opened table, and that deltalake may refuse."""
        changes: list[Callable[[Any], None]] = [
            *[self.append] * 4,
            *(self.overwrite, self.delete, self.delete, self.update, self.merge, self.compact, self.z_order),
            *(self.add_column, self.replace_schema, self.restore, self.vacuum, self.clean_log, self.checkpoint),
        ]
        return self.random.choice(changes)

    def append(self, table: Any) -> None:
        settings = deltalake.WriterProperties(
            max_row_group_size=self.random.choice([7, 1000]), compression=self.random.choice(["SNAPPY", "ZSTD"])
        )
        deltalake.write_deltalake(table, self._rows(_schema(table)), mode="append", writer_properties=settings)

    def overwrite(self, table: Any) -> None:
        first = self.random.choice([0, KEYS // 2, KEYS * 3 // 4])
        rows = self._rows(_schema(table), first)
        deltalake.write_deltalake(table, rows, mode="overwrite", predicate=f"{KEY} >= {first}" if first else None)

    def delete(self, table: Any) -> None:
        table.delete(None if self.random.random() < 0.05 else self._some_rows())

    def update(self, table: Any) -> None:
        table.update({KEY: f"({KEY} + 1) % {KEYS}", TEXT: f"concat({TEXT}, '!')"}, predicate=self._some_rows())

    def merge(self, table: Any) -> None:
        rows = self._rows(_schema(table), keys=read(table)[KEY].to_pylist())
        merger = table.merge(rows, f"s.{KEY} = t.{KEY}", source_alias="s", target_alias="t")
        merger.when_matched_delete(f"s.{KEY} % 3 = 0").when_matched_update_all().when_not_matched_insert_all().execute()

    def compact(self, table: Any) -> None:
        table.optimize.compact()

    def z_order(self, table: Any) -> None:
        table.optimize.z_order([KEY, TEXT])

    def add_column(self, table: Any) -> None:
        field = pa.field(f"Added {table.version()}", self.random.choice(TYPES))
        if self.random.random() < 0.5:
            table.alter.add_columns(deltalake.Schema.from_arrow(pa.schema([field])).fields)
        else:
            deltalake.write_deltalake(
                table, self._rows(_schema(table).append(field)), mode="append", schema_mode="merge"
            )

    def replace_schema(self, table: Any) -> None:
        """Keep some names, and give them other types."""
        kept = [field for field in _schema(table) if field.name in (KEY, TEXT, *self.partitions)]
        others = self._other_columns()
        deltalake.write_deltalake(
            table, self._rows(pa.schema(kept + others)), mode="overwrite", schema_mode="overwrite"
        )

    def restore(self, table: Any) -> None:
        table.restore(max(0, table.version() - self.random.randint(1, 5)))

    def vacuum(self, table: Any) -> None:
        table.vacuum(retention_hours=0, dry_run=False, enforce_retention_duration=False)

    def clean_log(self, table: Any) -> None:
        table.cleanup_metadata()

    def checkpoint(self, table: Any) -> None:
        table.create_checkpoint()

    def _other_columns(self) -> list[Any]:
        """Nested types have names of their own, since deltalake cannot give their columns another type."""
        types = enumerate(self.random.sample(TYPES, 7))
        return [pa.field(f"nested{TYPES.index(of)}" if pa.types.is_nested(of) else f"c{n}", of) for n, of in types]

    def _some_rows(self) -> str:
        first = self.random.randrange(KEYS)
        whole_partitions = [f"{name} IS NULL" for name in self.partitions]
        return self.random.choice(
            [f"{KEY} % 7 = {first % 7}", f"{KEY} BETWEEN {first} AND {first + 500}", *whole_partitions]
        )

    def _few_values(self, of: Any) -> list[Any]:
        if pa.types.is_string(of):
            return [None, *self.random.sample(ODD_TEXTS, 3)]
        values = [value(self.random, of) for _ in range(2)]
        # deltalake writes the partition value -1.25 as "-1.-25".
        return [None, *(abs(one) if isinstance(one, Decimal) else one for one in values)]

    def _rows(self, schema: Any, first_key: int = 0, keys: list[int] | None = None) -> Any:
        """Rows with distinct keys, of which some are among `keys`."""
        chosen = self.random.sample(range(first_key, KEYS), self.random.choice([1, 3, 20, 40]))
        chosen = list(dict.fromkeys(chosen + sorted(keys or [])[::4]))
        columns = {KEY: chosen}
        for field in schema:
            if field.name in self.partitions:
                columns[field.name] = self.random.choices(self._partition_values[field.name], k=len(chosen))
            elif field.name != KEY:
                columns[field.name] = [value(self.random, field.type) for _ in chosen]
        return pa.table(columns, schema)


def _schema(table: Any) -> Any:
    return pa.schema(table.schema().to_arrow())
