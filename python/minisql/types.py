"""The types of DB-API 2.0, and the form in which parameters reach the engine."""

import datetime
import decimal
import ipaddress
import re
import uuid
from collections.abc import Iterable, Mapping

from .errors import ProgrammingError

Binary = bytes
Date = datetime.date
Time = datetime.time
Timestamp = datetime.datetime
DateFromTicks = datetime.date.fromtimestamp
TimestampFromTicks = datetime.datetime.fromtimestamp


def TimeFromTicks(ticks: float) -> datetime.time:
    return TimestampFromTicks(ticks).time()


class TypeFamily:
    """Equals the `type_code` of each of some types."""

    def __init__(self, *kinds: str) -> None:
        self._kinds = kinds

    def __eq__(self, type_code: object) -> bool:
        return type_code is self or isinstance(type_code, str) and re.split("[ (]", type_code)[0] in self._kinds

    def __hash__(self) -> int:
        return hash(self._kinds)


STRING = TypeFamily("varchar", "char", "json", "uuid", "ipaddress")
BINARY = TypeFamily("varbinary")
NUMBER = TypeFamily("tinyint", "smallint", "integer", "bigint", "decimal", "real", "double")
DATETIME = TypeFamily("date", "timestamp")
ROWID = TypeFamily()


def encode_parameter(value: object) -> dict[str, object]:
    """Return a value as its SQL type and its text, or a collection as its members."""
    if hasattr(value, "tolist") and not isinstance(value, memoryview):
        value = _from_numpy(value)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray | memoryview | Mapping):
        return {"Type": "list", "Members": [encode_parameter(member) for member in value]}
    kind, text = _as_text(value)
    return {"Type": kind, "Text": text}


def _from_numpy(value: object) -> object:
    """Also takes a column of pandas."""
    dtype = str(getattr(value, "dtype", ""))
    if isinstance(value, Iterable):
        return list(value)
    if dtype.startswith("datetime64"):
        # Its tolist would give nanoseconds as an integer.
        return None if str(value) == "NaT" else _Typed("date" if dtype.endswith("[D]") else "timestamp", str(value))
    if dtype == "float32":
        return _Typed("real", str(value))
    if dtype.startswith("timedelta64"):
        return value.astype("timedelta64[us]").tolist()  # type: ignore[attr-defined]
    return value.tolist()  # type: ignore[attr-defined]


class _Typed:
    def __init__(self, kind: str, text: str) -> None:
        self.kind, self.text = kind, text


def _as_text(value: object) -> tuple[str, str]:
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return "null", ""
    match value:
        case _Typed():
            return value.kind, value.text
        case str():
            return "varchar", value
        case bool():
            return "boolean", str(value)
        case int():
            return "integer", str(int(value))
        case float():
            return "double", repr(float(value))
        case decimal.Decimal():
            return "decimal", format(value, "f")
        case bytes() | bytearray() | memoryview():
            return "varbinary", value.hex()
        case datetime.datetime():
            return "timestamp" if value.utcoffset() is None else "instant", value.isoformat()
        case datetime.date():
            return "date", value.isoformat()
        case datetime.timedelta() if value.microseconds % 1000 == 0:
            return "interval", str(value // datetime.timedelta(milliseconds=1))
        case uuid.UUID():
            return "varchar", str(value)
        case ipaddress.IPv4Address() | ipaddress.IPv6Address():
            return "ipaddress", str(value)
    raise ProgrammingError(f"this {type(value).__name__} cannot be a parameter: {value!r:.80}")
