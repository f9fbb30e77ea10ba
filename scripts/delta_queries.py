"""Random conditions on a Delta table, each in SQL and in Python, and one spelling for the rows of both."""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from random import Random
from typing import Any

import pyarrow as pa
from delta_changes import KEY, KEYS, TEXT

Row = dict[str, Any]
Field = tuple[str, ...]
"""A column, and the names that lead into its structs."""

COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
FIELDS_PER_STEP = 5


@dataclass(frozen=True)
class Condition:
    sql: str
    holds: Callable[[Row], bool]


EVERY_ROW = Condition("true", lambda _: True)


def scalars(fields: Any, parent: Field = ()) -> Iterator[tuple[Field, Any]]:
    for field in fields:
        if pa.types.is_struct(field.type):
            yield from scalars(field.type, (*parent, field.name))
        elif not pa.types.is_nested(field.type):
            yield (*parent, field.name), field.type


def quoted(field: Field) -> str:
    return ".".join(f'"{name}"' for name in field)


def conditions(random: Random, schema: Any, rows: list[Row], files: list[list[Row]], gone: set[int]) -> list[Condition]:
    """`files` has the rows of each data file, and `gone` the keys that the table once had."""
    keys = sorted(row[KEY] for row in rows)
    wanted = [*random.sample(keys, min(2, len(keys))), *random.sample(sorted(gone), min(2, len(gone))), KEYS]
    found = [EVERY_ROW, Condition(f"{KEY} IN ({', '.join(map(str, wanted))})", lambda row: row[KEY] in wanted)]
    found += [_comparison((KEY,), pa.int64(), "=", key) for key in wanted]
    if texts := _values(rows, (TEXT,)):
        part = random.choice(texts)[-7:]
        found.append(Condition(f"strpos({TEXT}, {_literal(part)}) > 0", lambda row: part in (row[TEXT] or "")))
    for field, of in random.sample(list(scalars(schema)), FIELDS_PER_STEP):
        found += _null_tests(field)
        # A file does not hold its partition columns.
        per_file = [values for file in files if (values := _values(file, field))] or [_values(rows, field)]
        if values := random.choice(sorted(per_file)):
            edges = [(sign, values[0]) for sign in ("=", "<=", "<", "<>")]
            edges += [(sign, values[-1]) for sign in ("=", ">=", ">")]
            found += [_comparison(field, of, sign, edge) for sign, edge in edges]
    return found


def _at(row: Any, field: Field) -> Any:
    for name in field:
        row = row and row.get(name)
    return row


def _values(rows: list[Row], field: Field) -> list[Any]:
    """In order, and without NULL and NaN."""
    return sorted(value for row in rows if (value := _at(row, field)) is not None and value == value)


def _null_tests(field: Field) -> list[Condition]:
    return [
        Condition(f"{quoted(field)} IS NULL", lambda row: _at(row, field) is None),
        Condition(f"{quoted(field)} IS NOT NULL", lambda row: _at(row, field) is not None),
    ]


def _comparison(field: Field, of: Any, sign: str, constant: Any) -> Condition:
    literal = f"CAST({_literal(constant)} AS real)" if of == pa.float32() else _literal(constant)
    return Condition(
        f"{quoted(field)} {sign} {literal}",
        lambda row: (value := _at(row, field)) is not None and COMPARISONS[sign](value, constant),
    )


def _literal(value: Any) -> str:
    match value:
        case str():
            return "'" + value.replace("'", "''") + "'"
        case bytes():
            return f"X'{value.hex()}'"
        case float():
            return f"DOUBLE '{str(value).replace('inf', 'Infinity')}'"
        case Decimal():
            return f"DECIMAL '{value:f}'"
        case datetime():
            return f"TIMESTAMP '{_printed(value)}{' UTC' if value.tzinfo else ''}'"
        case date():
            return f"DATE '{value}'"
    return str(value)


def _printed(value: Any) -> str:
    match value:
        case bytes():
            return value.hex()
        case Decimal():
            return f"{value:f}"
        case datetime():
            return value.replace(tzinfo=None).isoformat(" ", "microseconds").rstrip("0").rstrip(".")
    return str(value)


def _canonical(value: Any, of: Any) -> Any:
    """Takes pyarrow's values, and minisql's JSON with its fractions as text."""
    if value is None:
        return None
    if pa.types.is_struct(of):
        return {name: _canonical(part, field.type) for (name, part), field in zip(value.items(), of, strict=True)}
    if pa.types.is_map(of):
        entries = (entry.values() if isinstance(entry, dict) else entry for entry in value)
        return [(key, _canonical(item, of.item_type)) for key, item in entries]
    if pa.types.is_nested(of):
        return [_canonical(element, of.value_type) for element in value]
    if pa.types.is_floating(of):
        return pa.scalar(float(value), of).as_py()
    return _printed(value)


def counted(schema: Any, rows: Iterable[Row]) -> Counter[str]:
    of = pa.struct(schema)
    return Counter(repr(_canonical(row, of)) for row in rows)
