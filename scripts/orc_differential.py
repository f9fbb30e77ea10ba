"""Writes seeded random tables with ORC C++ and checks that minisql returns exactly what was written.

Needs pyorc and pyarrow. Table i has the seed SEED + i, so `--seed S --tables 1` repeats a failure.
"""

import argparse
import itertools
import json
import math
import operator
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any
from zoneinfo import ZoneInfo

import pyorc
from pyarrow import orc

EPOCH = datetime(1970, 1, 1)
YEAR_1, YEAR_1900, YEAR_2200, YEAR_10000 = -62135596800, -2208988800, 7258118400, 253402300800
DAY = 86400
# Each zone has its standard offset, which holds before 1900.
ZONES = {"UTC": 0, "America/Los_Angeles": -28800, "Asia/Kolkata": 19800, "Australia/Sydney": 36000}
CODECS = {
    "NONE": "uncompressed",
    "ZLIB": "zlib",
    "SNAPPY": "snappy",
    "LZ4": "lz4",
    "ZSTD": "zstd",
}  # to pyarrow's names
# A column changes between the densities of one list.
NULL_DENSITIES: list[list[float]] = [[0], [0], [0.001], [0.1], [0.5], [0.99], [1], [0, 1], [0, 0.3, 1]]
OPERATORS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Number:
    """A JSON number, digit for digit."""

    text: str


@dataclass(eq=False)
class Float:
    """Equal to any JSON number that reads back as the same bits."""

    value: float
    code: str

    def __eq__(self, other: object) -> bool:
        pack = struct.Struct(self.code).pack
        return isinstance(other, Number) and pack(float(other.text)) == pack(self.value)


@dataclass
class Column:
    """An ORC type, with an endless supply of values as the writer takes them."""

    type: str
    values: Iterator[Any]
    show: Callable[[Any], Any]  # a value as jsonl has it
    literal: Callable[[Any], str] | None = None  # a value in SQL, if the type has an order
    key: Callable[[Any], Any] = lambda value: value  # orders values as SQL does

    def shown(self, value: Any) -> Any:
        return None if value is None else self.show(value)


class Unconverted:
    """Lets pyorc take days, unscaled decimals, and (seconds, nanoseconds) as they are."""

    to_orc = from_orc = staticmethod(lambda *args: args[0] if isinstance(args[-1], ZoneInfo) else args[-1])


def integers(rng: Random, low: int, high: int) -> Iterator[int]:
    """Yields stretches that suit each run-length mode in turn, at every width."""
    widest = (high - low).bit_length()
    while True:
        length = rng.choice([1, 2, 3, 10, 11, 100, 511, 512, 513, 1200])
        width = rng.randint(1, widest)
        base = rng.choice([0, low, high, rng.randint(low, high), -rng.getrandbits(width), rng.getrandbits(width)])
        sign, step, outlier = rng.choice([-1, 1]), rng.getrandbits(rng.randint(1, width)), rng.randint(width, widest)
        rarity = rng.choice([0.003, 0.02, 0.04])
        pattern = rng.choice(["repeat", "sequence", "monotonic", "scattered", "outliers", "outliers"])
        value = base
        for _ in range(length):
            if pattern == "sequence":
                value += sign * step
            elif pattern == "monotonic":
                value += sign * rng.randint(0, step)
            elif pattern == "scattered":
                value = base + sign * rng.getrandbits(width)
            elif pattern == "outliers":
                value = base + rng.getrandbits(outlier if rng.random() < rarity else width // 2 + 1)
            yield max(low, min(high, value))


class Maker:
    """Makes random columns. Format 0.11 is written by way of Arrow, which has fewer types and years."""

    def __init__(self, rng: Random, zone: str, via_arrow: bool) -> None:
        self.rng, self.zone, self.via_arrow = rng, zone, via_arrow

    def column(self, depth: int = 0) -> Column:
        makers = [self.boolean, self.floating, self.decimal, self.date, self.timestamp, self.binary]
        makers += [self.integer] * 3 + [self.text] * 2
        if depth == 0 and not self.via_arrow and self.rng.random() < 0.05:
            return self.union()  # at the top and never NULL: after a NULL union, ORC C++ writes wrong values
        if depth < 3 and self.rng.random() < 0.25:
            column = self.rng.choice([self.struct, self.array, self.map])(depth + 1)
        else:
            column = self.rng.choice(makers)()
        column.values = self.with_nulls(column.values)
        return column

    def with_nulls(self, values: Iterator[Any]) -> Iterator[Any]:
        densities = self.rng.choice(NULL_DENSITIES)
        while True:
            density = self.rng.choice(densities)
            for _ in range(self.rng.randint(1, 1500)):
                yield None if self.rng.random() < density else next(values)

    def boolean(self) -> Column:
        return Column("boolean", map(bool, integers(self.rng, 0, 1)), bool, lambda value: str(value).lower())

    def integer(self) -> Column:
        name, bits = self.rng.choice([("tinyint", 7), ("smallint", 15), ("int", 31), ("bigint", 63), ("bigint", 63)])
        return Column(name, integers(self.rng, -(2**bits), 2**bits - 1), lambda value: Number(str(value)), str)

    def floating(self) -> Column:
        name, code, sql = self.rng.choice([("float", "f", "REAL"), ("double", "d", "DOUBLE")])
        odd = self.rng.choice([[0.0, -0.0], [math.nan], [math.inf, -math.inf, 1e-40, 3e38], [0.1]])
        values = (
            self.rng.choice(odd) if self.rng.random() < 0.01 else n / 10 for n in integers(self.rng, -(2**40), 2**40)
        )

        def stored(value: float) -> float:
            return float(struct.unpack(code, struct.pack(code, value))[0])

        def show(value: float) -> object:
            return Float(value, code) if math.isfinite(value) else json.dumps(value)

        return Column(name, values, show, lambda value: f"{sql} '{json.dumps(stored(value))}'", stored)

    def decimal(self) -> Column:
        precision = self.rng.choice([1, 9, 18, 19, 38, self.rng.randint(1, 38)])
        scale = self.rng.randint(0, precision)

        def text(value: int) -> str:
            return f"{Decimal(f'{value}e-{scale}'):f}"

        values = integers(self.rng, 1 - 10**precision, 10**precision - 1)
        return Column(
            f"decimal({precision},{scale})", values, lambda v: Number(text(v)), lambda v: f"DECIMAL '{text(v)}'"
        )

    def date(self) -> Column:
        def show(days: int) -> str:
            return (date(1970, 1, 1) + timedelta(days=days)).isoformat()

        return Column(
            "date", integers(self.rng, YEAR_1 // DAY, YEAR_10000 // DAY - 1), show, lambda v: f"DATE '{show(v)}'"
        )

    def timestamp(self) -> Column:
        instant = self.rng.random() < 0.25
        zone = "UTC" if instant else self.zone
        low, high = (YEAR_1900, YEAR_2200) if self.via_arrow or self.rng.random() < 0.5 else (YEAR_1, YEAR_10000)
        unit = 10 ** self.rng.randint(0, 9)
        pairs = zip(integers(self.rng, low + DAY, high - DAY), integers(self.rng, 0, 10**9 - 1), strict=True)
        # The format cannot tell a fraction of the last second of 1969 from one of the first of 1970.
        values = ((seconds, 0 if seconds == -1 else nanos // unit * unit) for seconds, nanos in pairs)

        def clock(value: tuple[int, int]) -> tuple[datetime, int]:
            if value[0] < YEAR_1900:
                return EPOCH + timedelta(seconds=value[0] + ZONES[zone]), value[1]
            return datetime.fromtimestamp(value[0], ZoneInfo(zone)).replace(tzinfo=None), value[1]

        def show(value: tuple[int, int]) -> str:
            return clock(value)[0].isoformat(" ") + f".{value[1]:09}".rstrip("0").rstrip(".")

        name = "timestamp with local time zone" if instant else "timestamp"
        return Column(name, values, show, lambda value: f"TIMESTAMP '{show(value)}'", clock)

    def words(self, longest: int) -> Iterator[str]:
        letters = self.rng.choice(["ab", "abcdefghijklmnopqrstuvwxyz0123456789", "a \t\n\"'\\\0é日\ufffd😀"])
        lengths = integers(self.rng, 0, longest)
        fresh = ("".join(self.rng.choices(letters, k=length)) for length in lengths)
        if self.rng.random() < 0.5 and longest < 100:
            return fresh
        pool = list(itertools.islice(fresh, self.rng.choice([1, 5, 300])))
        return (pool[at] for at in integers(self.rng, 0, len(pool)) if at < len(pool))

    def text(self) -> Column:
        longest = self.rng.choice([1, 8, 8, 40, 40, 1100])
        name = self.rng.choice(["string", f"varchar({longest})", "string" if self.via_arrow else f"char({longest})"])
        if name.startswith("char"):
            return Column(name, self.words(longest), lambda value: value.rstrip(" "))
        return Column(name, self.words(longest), str, lambda value: "'" + value.replace("'", "''") + "'")

    def binary(self) -> Column:
        return Column("binary", map(self.rng.randbytes, integers(self.rng, 0, 20)), bytes.hex)

    def struct(self, depth: int) -> Column:
        fields = {f"f{i}": self.column(depth) for i in range(self.rng.randint(1, 3))}
        return struct_of(fields)

    def array(self, depth: int) -> Column:
        element = self.column(depth)
        values = (list(itertools.islice(element.values, length)) for length in integers(self.rng, 0, 4))
        return Column(f"array<{element.type}>", values, lambda value: [element.shown(item) for item in value])

    def map(self, depth: int) -> Column:
        keys, items = self.rng.choice([self.integer, self.binary])(), self.column(depth)
        values = ({next(keys.values): next(items.values) for _ in range(size)} for size in integers(self.rng, 0, 3))

        def show(value: dict[Any, Any]) -> object:
            return [{"key": keys.shown(key), "value": items.shown(item)} for key, item in value.items()]

        return Column(f"map<{keys.type},{items.type}>", values, show)

    def union(self) -> Column:
        variants = [self.integer(), Column("string", self.words(8), str)]

        def show(value: int | str) -> object:
            tag = int(isinstance(value, str))
            return {"tag": Number(str(tag)), "value": variants[tag].shown(value)}

        values = (next(variants[tag].values) for tag in integers(self.rng, 0, 1))
        return Column(f"uniontype<{variants[0].type},string>", values, show)


def struct_of(fields: dict[str, Column]) -> Column:
    return Column(
        "struct<" + ",".join(f"{name}:{field.type}" for name, field in fields.items()) + ">",
        zip(*(field.values for field in fields.values()), strict=True),
        lambda value: {name: field.shown(item) for (name, field), item in zip(fields.items(), value, strict=True)},
    )


def write(rng: Random, path: Path, maker: Maker, schema: str, rows: list[Any]) -> None:
    codec, block = rng.choice(list(CODECS)), rng.choice([64, 256, 1024, 4096, 65536, 262144])
    options = {
        "batch_size": max(len(rows) // 8, rng.choice([77, 1024, 5000])),
        "stripe_size": rng.choice([1, 20_000, 2**26]),
        "row_index_stride": rng.choice([0, 10_000, *(1 + len(rows) // rng.randint(2, 30) for _ in range(6))]),
    }
    threshold = rng.choice([0.0, 0.5, 1.0])
    kinds = [pyorc.TypeKind.DATE, pyorc.TypeKind.DECIMAL, pyorc.TypeKind.TIMESTAMP]
    with (
        path.open("wb") as file,
        pyorc.Writer(
            file,
            schema,
            compression=pyorc.CompressionKind[codec],
            compression_strategy=rng.choice(list(pyorc.CompressionStrategy)),  # SPEED rounds bit widths up
            compression_block_size=block,
            memory_block_size=block,
            dict_key_size_threshold=threshold,
            bloom_filter_columns=["pick"] if options["row_index_stride"] and rng.random() < 0.2 else None,
            timezone=ZoneInfo(maker.zone),
            converters=dict.fromkeys(kinds, Unconverted),
            **options,
        ) as writer,
    ):
        writer.writerows(rows)
    if maker.via_arrow:
        options["row_index_stride"] = options["row_index_stride"] or 10_000
        table = orc.read_table(path)
        orc.write_table(
            table,
            path,
            file_version="0.11",
            compression=CODECS[codec],
            dictionary_key_size_threshold=threshold,
            **options,
        )


def row_groups(path: Path) -> Iterator[range]:
    with path.open("rb") as file:
        reader = pyorc.Reader(file)
        for stripe in reader.iter_stripes():
            rows = range(stripe.row_offset, stripe.row_offset + len(stripe))
            stride = reader.row_index_stride or len(rows)
            yield from (rows[first : first + stride] for first in range(0, len(rows), stride))


Query = tuple[str, str, list[int]]  # what to select, a filter, and the numbers of the rows that it keeps


def seeks(rng: Random, rows: list[Any], groups: list[range]) -> Iterator[Query]:
    yield "*", "true", list(range(len(rows)))
    for below in (2, 30, 500):
        yield "*", f"pick < {below}", [n for n, pick, *_ in rows if pick < below]
    for group in groups:
        part = group[rng.choice([0, rng.randrange(len(group))]) :][:20]
        yield "*", f"n BETWEEN {part[0]} AND {part[-1]}", list(part)
    if ends := [group[-1] for group in groups[::2]]:
        yield "*", f"n IN ({', '.join(map(str, ends))})", ends


def comparisons(rng: Random, name: str, column: Column, values: list[Any], groups: list[range]) -> Iterator[Query]:
    """Compares with the ends of row groups, where a bound that is slightly wrong loses rows."""
    yield "n", f"{name} IS NULL", [n for n, value in enumerate(values) if value is None]
    yield "n", f"{name} IS NOT NULL", [n for n, value in enumerate(values) if value is not None]
    if column.literal is None:
        return
    keys = {n: column.key(value) for n, value in enumerate(values) if value is not None}
    for (sign, holds), side in itertools.product(OPERATORS.items(), (0, -1)):
        if groups and (candidates := [n for n in rng.choice(groups) if n in keys]):
            end = sorted(candidates, key=keys.__getitem__)[side]
            if "\0" not in (literal := column.literal(values[end])):  # an argument cannot hold one
                yield "n", f"{name} {sign} {literal}", [n for n, key in keys.items() if holds(key, keys[end])]


def check(binary: str, folder: Path, seed: int) -> tuple[int, str]:
    """Returns the number of queries, and the first fault."""
    rng = Random(seed)
    via_arrow = rng.random() < 0.2
    maker = Maker(rng, "UTC" if via_arrow else rng.choice(list(ZONES)), via_arrow)
    columns = {
        "n": Column("int", itertools.count(), lambda value: Number(str(value)), str),
        "pick": Column("int", (rng.randrange(1000) for _ in itertools.count()), lambda value: Number(str(value)), str),
        **{f"c{i}": maker.column() for i in range(rng.randint(1, 6))},
    }
    root, path = struct_of(columns), folder / f"t{seed}" / "data.orc"
    rows = list(itertools.islice(root.values, rng.choice([0, 1, 9, 600, 600, 2000, 2000, 4097, 4097, 11_000])))
    path.parent.mkdir()
    write(rng, path, maker, root.type, rows)

    groups = list(row_groups(path))
    queries = list(seeks(rng, rows, groups))
    for at, (name, column) in enumerate(columns.items()):
        queries += comparisons(rng, name, column, [row[at] for row in rows], groups)
    statements = [f"SELECT {i} AS q, {what} FROM t{seed} WHERE {where}" for i, (what, where, _) in enumerate(queries)]
    command = [binary, "-w", str(folder), "--format", "jsonl", *(arg for sql in statements for arg in ("-e", sql))]
    result = subprocess.run(command, capture_output=True, timeout=300, check=False)
    if result.returncode != 0:
        return len(queries), f"exit {result.returncode}: {result.stderr.decode(errors='replace')}"

    answers: list[list[Any]] = [[] for _ in queries]
    decoder = json.JSONDecoder(parse_int=Number, parse_float=Number)
    for line in result.stdout.splitlines():
        row = decoder.decode(line.decode())
        answers[int(row.pop("q").text)].append(row)
    shown = [root.shown(row) for row in rows]
    for statement, (what, _, kept), answer in zip(statements, queries, answers, strict=True):
        wanted = (shown[n] if what == "*" else {"n": shown[n]["n"]} for n in kept)
        for want, got in itertools.zip_longest(wanted, answer):
            if want != got:
                return len(queries), f"{root.type}\n{statement!r}\nwant {want}\n got {got}"
    return len(queries), ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the minisql to check")
    parser.add_argument("--tables", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    folder, queries, failures = Path(tempfile.mkdtemp(prefix="orc_differential_")), 0, 0
    for seed in range(args.seed, args.seed + args.tables):
        count, fault = check(args.binary, folder, seed)
        queries += count
        if fault:
            failures += 1
            print(f"seed {seed}, kept in {folder}: {fault}", flush=True)
        else:
            shutil.rmtree(folder / f"t{seed}")
    if not failures:
        folder.rmdir()
    print(f"{args.tables} tables, {queries} queries, {failures} tables failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
