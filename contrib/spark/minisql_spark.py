"""Builds minisql's indexes on a Spark cluster, and gives Spark only the files that they leave. See docs/spark.md."""

from __future__ import annotations

import ctypes
import hashlib
import json
import operator
import os
import re
import shutil
import signal
import struct
import subprocess
import sys
import warnings
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pyspark import SparkFiles, cloudpickle
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

__all__ = ["Minisql", "MinisqlError", "Unsupported"]

# An object in the output of EXPLAIN (FORMAT JSON).
Json = dict[str, Any]


class MinisqlError(RuntimeError):
    """A statement failed. The text is minisql's own message."""


class Unsupported(MinisqlError):
    """Spark cannot be made to give minisql's answer."""

    def __str__(self) -> str:
        return f"read does not support {self.args[0]}"


class Minisql:
    """A warehouse and its indexes, which the driver and every executor must reach by the same paths.

    `binary` is shipped to the executors. Without it, each machine runs the minisql on its PATH, and an
    executor that has none runs a copy of the driver's. `trust_folders` is minisql's --trust-folders.
    `catalog` is one value of --catalog, or a list of them. Each machine takes a catalog's secrets from its environment.
    """

    def __init__(
        self,
        spark: SparkSession,
        warehouse: str | os.PathLike[str] | None = None,
        index_dir: str | os.PathLike[str] | None = None,
        binary: str | os.PathLike[str] | None = None,
        trust_folders: bool = False,
        catalog: str | Sequence[str] = (),
    ) -> None:
        if warehouse is None and index_dir is None:
            raise MinisqlError("give a warehouse or an index_dir, so that all machines use one index folder")
        found = shutil.which(binary or "minisql")
        if found is None:
            raise MinisqlError(f"cannot find the program {os.fspath(binary or 'minisql')!r}; give its path as binary")
        self._spark = spark
        self._binary = os.path.abspath(found)
        self._prefer_installed = binary is None
        catalogs = [catalog] if isinstance(catalog, str) else catalog or os.environ.get("MINISQL_CATALOG", "").split()
        self._flags = ["--format=jsonl", *(f"--catalog={url}" for url in catalogs)]
        if warehouse is not None:
            self._flags.append(f"--warehouse={_absolute(warehouse)}")
        if index_dir is not None:
            self._flags.append(f"--index-dir={_absolute(index_dir)}")
        if trust_folders:
            self._flags.append("--trust-folders")

    def execute(self, statement: str) -> None:
        """Runs CREATE INDEX or UPDATE INDEX, with a task for each shard. Nothing is committed unless all succeed."""
        if ";" in re.sub(r"[;\s]+\Z", "", _outside_quotes(statement)):
            raise MinisqlError("execute takes one statement")
        context = self._spark.sparkContext
        # Two shards to a core even out tasks of unequal length.
        shards = [row["shard"] for row in self._query(f"SHOW SHARDS {2 * context.defaultParallelism} FOR {statement}")]
        if shards:
            flags = [*self._flags, f"--threads={context.getConf().get('spark.task.cpus', '1')}"]
            task = partial(_build_shard, self._shipped_name, self._prefer_installed, flags)
            try:
                context.parallelize(shards, len(shards)).foreach(task)
            except Exception as error:
                failure = re.search(f'{_TASK_FAILURE}(".*")$', str(error), re.MULTILINE)
                if failure is None:
                    raise
                raise MinisqlError(json.loads(failure[1])) from error
        *notes, stats = _run([self._binary, *self._flags, "--stats"], statement)[1]
        if opened := json.loads(stats)["files_opened"]:
            notes.append(f"the driver read {opened} of the files: they changed, or the index folder is not shared")
        for note in notes:
            warnings.warn(note, stacklevel=2)

    def read(self, table: str, where: str | None = None) -> DataFrame:
        """Returns the rows of `SELECT * FROM table WHERE where`, with the columns of the whole table."""
        if not re.fullmatch(rf"{_NAME}(\.{_NAME})*|('[^']*')+", table):
            raise MinisqlError(f"{table!r} is not a table's name, or a path in single quotes")
        query = f"EXPLAIN (FORMAT JSON) SELECT * FROM {table}"
        if where is not None:
            _check_one_predicate(where)
            query += f" WHERE (\n{where}\n)"
        (row,) = self._query(query)
        try:
            return self._frame(json.loads(row["Query Plan"]))
        except RecursionError:
            raise Unsupported("a predicate that is nested this deeply") from None

    def _query(self, statement: str) -> list[Json]:
        rows, notes = _run([self._binary, *self._flags], statement)
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return [json.loads(row) for row in rows]

    @cached_property
    def _shipped_name(self) -> str:
        # Spark takes a name only once, and from one path, so both follow from the content.
        content = Path(self._binary).read_bytes()
        copy = Path(SparkFiles.getRootDirectory(), "shipped", f"minisql-{hashlib.sha256(content).hexdigest()[:16]}")
        if not copy.exists():
            copy.parent.mkdir(exist_ok=True)
            copy.write_bytes(content)
            self._spark.sparkContext.addFile(str(copy))
        return copy.name

    @cached_property
    def _executors_use_utc(self) -> bool:
        zone = F.java_method(F.lit("java.util.TimeZone"), F.lit("getDefault"))
        return bool(re.search(r",offset=0,.*,transitions=0,", self._spark.range(0, 1, 1, 1).select(zone).head()[0]))

    def _frame(self, plan: Json) -> DataFrame:
        columns = plan["columns"]
        schema = _spark_type({"kind": "row", "fields": columns})
        if any(_has_kind(column["type"], ["timestamp"]) for column in columns) and not self._executors_use_utc:
            raise Unsupported(
                "timestamps unless the executors run in UTC, since Spark's ORC reader shifts them by that zone; "
                "set spark.executor.extraJavaOptions (in local mode, the driver's) to -Duser.timezone=UTC"
            )
        if not plan["files"]:
            nulls = [F.lit(None).cast(field.dataType).alias(field.name) for field in schema]
            return self._spark.range(0).select(nulls)
        files: list[list[Json]] = [[] for _ in plan["layouts"]]
        for file in plan["files"]:
            files[file["layout"]].append(file)
        frames = [self._scan(plan, layout, group) for layout, group in zip(plan["layouts"], files, strict=True)]
        return _combine(DataFrame.union, frames)

    def _scan(self, plan: Json, layout: Json, files: list[Json]) -> DataFrame:
        """Reads files of one layout by their own schema, which leaves Spark nothing to infer or to match."""
        if "format" in layout:
            raise Unsupported(f"{layout['format'].title()} files, such as {files[0]['path']}")
        if layout["type"]["kind"] != "row":
            raise Unsupported(f"{files[0]['path']}, whose root is not a struct")
        fields = layout["type"]["fields"]
        reader = self._spark.read.schema(_spark_type(layout["type"], T.TimestampType()))
        reader = reader.options(recursiveFileLookup=True, ignoreCorruptFiles=False, ignoreMissingFiles=False)
        frame = _without_pushdown(reader.orc([_spark_path(file["path"]) for file in files]))
        stored = [frame[f"`{field['name']}`"] for field in fields]
        sources = [
            (F.lit(None), _UNKNOWN) if at is None else (stored[at], fields[at]["type"]) for at in layout["columns"]
        ]
        frame, partition = self._with_partitions(frame, files)
        sources += [(text, {"kind": "varchar"}) for text in partition]
        named = list(zip(plan["columns"], sources, strict=True))
        if plan["filter"] is not None:
            ansi = self._spark.conf.get("spark.sql.ansi.enabled").lower() == "true"
            by_name = {column["name"].lower(): source for column, source in named}
            frame = frame.where(_Translator(by_name, ansi).translate(plan["filter"]))
        return frame.select(
            [_conform(value, of, column["type"]).alias(column["name"]) for column, (value, of) in named]
        )

    def _with_partitions(self, frame: DataFrame, files: list[Json]) -> tuple[DataFrame, list[Column]]:
        """Gives rows the text of their partition values as minisql read them. Spark's own rules differ."""
        first = files[0]["partition"]
        if all(file["partition"] == first for file in files):
            return frame, [F.lit(text).cast("string") for text in first]
        folders: dict[str, list[str | None]] = {}
        for file in files:
            path = file["path"].removeprefix("s3://").rpartition("/")[0].strip("/")
            if folders.setdefault(path, file["partition"]) != file["partition"]:
                raise Unsupported(f"{file['path']}, whose folder belongs to several partitions")
        listed = json.dumps([{"folder": folder, "texts": texts} for folder, texts in folders.items()])
        known = self._spark.range(0, 1, 1, 1).select(
            F.inline(F.from_json(F.lit(listed), "array<struct<folder:string,texts:array<string>>>"))
        )
        uri = frame.metadataColumn("_metadata")["file_path"]
        folder = F.url_decode(F.replace(F.regexp_extract(uri, r"^\w+:/*(.*)/", 1), F.lit("+"), F.lit("%2B")))
        texts = F.coalesce(known["texts"], F.raise_error("Spark read a folder that minisql did not list"))
        joined = frame.join(F.broadcast(known), folder == known["folder"], "left")
        return joined, [texts[i] for i in range(len(first))]


# Running the program

_NAME = r'(?:\w+|(?:"[^"]*")+)'
_TASK_FAILURE = "minisql failed: "
_PR_SET_PDEATHSIG = 1


def _absolute(location: str | os.PathLike[str]) -> str:
    path = re.sub(r"(?i)^file:(//localhost(?=/)|//|(?=/))", "", os.fspath(location))
    return path if re.match(r"\w+://", path) else os.path.abspath(path)


def _outside_quotes(sql: str) -> str:
    """Blanks out quotes and comments, by the rules with which minisql splits a script."""
    return re.sub(
        r"""'[^']*'|"[^"]*"|--[^\r\n]*|/\*.*?\*/""", lambda m: " " if m[0][0] in "-/" else "?", sql, flags=re.S
    )


def _check_one_predicate(where: str) -> None:
    depth = 0
    for sign in re.findall(r"""[();'"]|/\*""", _outside_quotes(where)):
        depth += 1 if sign == "(" else -1
        if sign not in "()" or depth < 0:
            raise MinisqlError(f"where must be one predicate, but it has a stray {sign}")


def _dying_with_parent() -> Callable[[], None] | None:
    """Returns what a child runs first, so that it does not outlive a killed worker."""
    if sys.platform != "linux":
        return None
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def arm() -> None:
        if prctl(_PR_SET_PDEATHSIG, signal.SIGKILL) != 0 or os.getppid() != parent:
            os._exit(1)

    return arm


def _run(command: list[str], statement: str) -> tuple[list[str], list[str]]:
    """Returns the lines of standard output and of standard error."""
    # minisql drops one carriage return from the end of each line of a script.
    script = statement.replace("\r\n", "\r\r\n").encode(errors="surrogateescape")
    done = subprocess.run(command, input=script, capture_output=True, preexec_fn=_dying_with_parent(), check=False)
    notes = [line.decode(errors="replace") for line in done.stderr.splitlines()]
    if done.returncode != 0:
        raise MinisqlError("\n".join(notes) or f"minisql ended with status {done.returncode}")
    return [line.decode() for line in done.stdout.splitlines()], notes


def _build_shard(shipped_name: str, prefer_installed: bool, flags: list[str], shard: str) -> None:
    binary = prefer_installed and shutil.which("minisql") or SparkFiles.get(shipped_name)
    try:
        _run([binary, *flags], "BUILD SHARD '" + shard.replace("'", "''") + "'")
    except MinisqlError as error:
        # Only text gets back to the driver, in the midst of two stack traces.
        raise RuntimeError(_TASK_FAILURE + json.dumps(str(error))) from None


# Tasks carry their code, so the executors need no copy of this file.
cloudpickle.register_pickle_by_value(sys.modules[__name__])


# Paths, types and values

_UNKNOWN: Json = {"kind": "unknown"}
_INTEGER_BITS = {"tinyint": 8, "smallint": 16, "integer": 32, "bigint": 64}
_FLOATS = ("real", "double")
_MAX_PRECISION = 38
_PLAIN_TYPES = {
    "unknown": T.NullType(),
    "boolean": T.BooleanType(),
    "tinyint": T.ByteType(),
    "smallint": T.ShortType(),
    "integer": T.IntegerType(),
    "bigint": T.LongType(),
    "real": T.FloatType(),
    "double": T.DoubleType(),
    "date": T.DateType(),
    "varchar": T.StringType(),
    "char": T.StringType(),
    "varbinary": T.BinaryType(),
    "interval day to second": T.DayTimeIntervalType(),
    "interval year to month": T.YearMonthIntervalType(),
}


def _spark_path(path: str) -> str:
    name, escaped = path.rpartition("/")[2], re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)
    local, rest = not path.startswith("s3://"), escaped.removeprefix("s3://")
    if name.startswith(("_", ".")) or name.endswith("._COPYING_"):
        raise Unsupported(f"{path}, since Spark skips a file with such a name")
    if ":" in name and local or ":" in rest and escaped != path or re.search(r"/\.{0,2}/", rest):
        raise Unsupported(f"{path}, since Hadoop misreads the colon or the folders in this path")
    return ("file://" if local else "s3a://") + rest


def _without_pushdown(frame: DataFrame) -> DataFrame:
    """Keeps every later filter from Spark's ORC reader, which loses rows by a file's statistics and Bloom filters.

    The setting for that belongs to the whole session. But no filter moves past one that Spark takes for random.
    """
    return frame.where(F.spark_partition_id() >= 0)


def _spark_type(of: Json, timestamp: T.DataType | None = None) -> T.DataType:
    kind, fields = of["kind"], of.get("fields", [])
    parts = [_spark_type(field["type"], timestamp) for field in fields]
    if kind == "row":
        names = [field.get("name", "") for field in fields]
        if "" in names or len({name.lower() for name in names}) < len(names):
            raise Unsupported(f"empty or repeated names, as in {names}")
        if any("`" in name for name in names):
            raise Unsupported(f"a name with a backtick, which Spark reads as NULLs, as in {names}")
        return T.StructType([T.StructField(name, part) for name, part in zip(names, parts, strict=True)])
    if kind == "array":
        return T.ArrayType(*parts)
    if kind == "map":
        return T.MapType(*parts)
    if kind == "decimal":
        return T.DecimalType(of["precision"], of.get("scale", 0))
    if kind == "timestamp":
        return T.TimestampNTZType() if timestamp is None or of.get("micros") else timestamp
    if kind not in _PLAIN_TYPES:
        raise Unsupported(f"the type {kind}")
    return _PLAIN_TYPES[kind]


def _has_kind(of: Json, kinds: Sequence[str]) -> bool:
    return of["kind"] in kinds or any(_has_kind(field["type"], kinds) for field in of.get("fields", []))


def _field(value: Column, of: Json, name: str) -> tuple[Column, Json]:
    for field in of.get("fields", []):
        if field["name"].lower() == name.lower():
            return value.getField(field["name"]), field["type"]
    return F.lit(None), _UNKNOWN


def _conform(value: Column, stored: Json, wanted: Json) -> Column:
    """Turns a value as Spark read it from a file into minisql's value of the same or a wider type."""
    kind, fields = stored["kind"], wanted.get("fields", [])
    if stored == wanted and not _has_kind(stored, ("char", "date", "timestamp")):
        return value
    if kind == "row":
        parts = [_conform(*_field(value, stored, f["name"]), f["type"]).alias(f["name"]) for f in fields]
        return F.when(value.isNotNull(), F.struct(parts))
    if kind in ("array", "map"):
        first, last = stored["fields"][0]["type"], stored["fields"][-1]["type"]
        if kind == "array":
            return F.transform(value, lambda element: _conform(element, first, fields[0]["type"]))
        value = F.transform_keys(value, lambda key, _: _conform(key, first, fields[0]["type"]))
        return F.transform_values(value, lambda _, item: _conform(item, last, fields[1]["type"]))
    if kind == "varchar" and wanted["kind"] == "varbinary":
        return F.unhex(value)  # a partition value, as minisql prints it
    if kind == "char":
        return F.rtrim(value)
    if stored.get("micros"):
        return _widen(value, stored, wanted)
    if kind == "timestamp":
        # A cast would go through the session's zone.
        value = F.expr("TIMESTAMP_NTZ '1970-01-01'") + F.expr("INTERVAL '0.000001' SECOND") * F.unix_micros(value)
    if kind in ("date", "timestamp"):
        # Spark takes a file that names no calendar for Julian, and has no days between the calendars.
        doubtful = value.cast("date") < F.expr("DATE '1582-10-15'")
        refusal = str(Unsupported("days before 1582-10-15, which Spark may shift"))
        value = F.when(doubtful, F.raise_error(refusal)).otherwise(value)
    return _widen(value, stored, wanted)


def _widen(value: Column, narrow: Json, wide: Json) -> Column:
    if wide["kind"] == "decimal" and narrow["kind"] in ("decimal", *_INTEGER_BITS):
        digits = narrow.get("precision") or len(str(2 ** (_INTEGER_BITS[narrow["kind"]] - 1)))
        if digits - narrow.get("scale", 0) + wide.get("scale", 0) > _MAX_PRECISION:
            raise Unsupported(f"numbers that need more than {_MAX_PRECISION} digits in their common type")
    return F.rtrim(value.cast("string")) if wide["kind"] == "char" else value.cast(_spark_type(wide))


def _python_value(text: str, of: Json) -> object:
    """Returns a constant as Py4J passes it on unchanged, so a date is its number of days."""
    kind = of["kind"]
    if kind in _INTEGER_BITS:
        return int(text)
    if kind in _FLOATS:
        return struct.unpack("f", struct.pack("f", float(text)))[0] if kind == "real" else float(text)
    if kind == "decimal" and len(Decimal(text).as_tuple().digits) <= _MAX_PRECISION:
        return Decimal(text)
    if kind == "date" and re.match(r"(?!0000)\d{4}-", text):
        return (date.fromisoformat(text) - date(1970, 1, 1)).days
    if kind == "timestamp" and re.fullmatch(r"\d{4}-[^.]*(\.\d{1,6})?", text) or kind in ("varchar", "char"):
        return text
    if kind == "boolean":
        return text == "true"
    if kind == "varbinary":
        return bytes.fromhex(text)
    raise Unsupported(f"the {kind} constant {text}")


def _combine(pair: Callable[[Any, Any], Any], items: Sequence[Any]) -> Any:
    """Joins items into a balanced tree, since a long chain overflows Spark's stack."""
    half = len(items) // 2
    return pair(_combine(pair, items[:half]), _combine(pair, items[half:])) if half else items[0]


# Predicates

_MAX_LIST = 100_000
_COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[..., Column]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": partial(F.call_function, "div"),
    "%": operator.mod,
    "negate": operator.neg,
    "abs": F.abs,
}
_SAME_IN_SPARK: dict[str, Callable[..., Column]] = {
    "and": lambda *terms: _combine(operator.and_, terms),
    "or": lambda *terms: _combine(operator.or_, terms),
    "not": operator.invert,
    "is null": F.isnull,
    "coalesce": F.coalesce,
    "||": F.concat,
    "concat": F.concat,
    "starts_with": F.startswith,
}
_INTEGER_FUNCTIONS: dict[str, Callable[..., Column]] = {
    "length": F.length,
    "year": F.year,
    "quarter": F.quarter,
    "month": F.month,
    "day": F.day,
    "hour": F.hour,
    "minute": F.minute,
    "second": F.second,
}


class _Translator:
    """Turns minisql's typed filter into a Column. What is not known to mean the same in Spark is refused."""

    def __init__(self, sources: dict[str, tuple[Column, Json]], ansi: bool) -> None:
        self._sources = sources
        self._ansi = ansi

    def translate(self, node: Json) -> Column:
        op, of, nodes = node["op"], node["type"], node.get("args", [])
        if op == "column":
            return self._column(node["name"], of)
        if op == "constant":
            return _constant(node["values"][0], of)
        args = [self.translate(arg) for arg in nodes]
        operand = nodes[0]["type"] if nodes else _UNKNOWN
        if operand["kind"] == "timestamp" and (op in _COMPARISONS or op in ("in", "is distinct from")):
            _check_microseconds_suffice(op, nodes)
        if op in _SAME_IN_SPARK:
            return _SAME_IN_SPARK[op](*args)
        if op in _INTEGER_FUNCTIONS:
            # Spark would take the hour of a date in the session's zone.
            argument = args[0].cast(T.TimestampNTZType()) if operand["kind"] == "date" else args[0]
            return _INTEGER_FUNCTIONS[op](argument).cast("long")
        if op in _COMPARISONS:
            return _compare(op, operand["kind"], args[0], args[1])
        if op == "is distinct from" and "fields" not in operand:
            return ~args[0].eqNullSafe(args[1])
        if op == "in":
            return _among(args[0], operand, node.get("values", []))
        if op == "like" and all(arg["op"] == "constant" and arg["values"] != [None] for arg in nodes[1:]):
            return args[0].rlike(_like_regex(*(arg["values"][0] for arg in nodes[1:])))
        if op == "case":
            case = F.when(args[0], args[1])
            for condition, result in zip(args[2:-1:2], args[3::2], strict=True):
                case = case.when(condition, result)
            return case.otherwise(args[-1])
        if op in _ARITHMETIC and (of["kind"] in _INTEGER_BITS or of["kind"] in _FLOATS and op not in ("/", "%")):
            if not self._ansi:
                raise Unsupported(f"{op} without spark.sql.ansi.enabled, since Spark would hide an overflow")
            return _ARITHMETIC[op](*args).cast(_spark_type(of))
        if op == "promote" and "fields" not in of or op == "cast" and _is_widening(operand, of):
            return _widen(args[0], operand, of)
        if op == "cast" and (operand["kind"], of["kind"]) == ("timestamp", "date"):
            return args[0].cast("date")
        if op == "cast" and operand.get("digits") and of == {"kind": "decimal", "precision": _MAX_PRECISION}:
            return args[0].cast(_spark_type(of))
        if op == "cast" and operand["kind"] in (*_INTEGER_BITS, "date") and of == {"kind": "varchar"}:
            return args[0].cast("string")
        kinds = ", ".join(arg["type"]["kind"] for arg in nodes)
        raise Unsupported(f"{op} of ({kinds}) as {of['kind']}, which Spark may evaluate differently")

    def _column(self, name: list[str], of: Json) -> Column:
        if name[0].lower() not in self._sources:
            raise Unsupported(f"the hidden column {name[0]}")
        value, stored = self._sources[name[0].lower()]
        for field in name[1:]:
            value, stored = _field(value, stored, field)
        return _conform(value, stored, of)


def _is_widening(source: Json, target: Json) -> bool:
    bits = _INTEGER_BITS.get(source["kind"])
    if bits is None:
        return (source["kind"], target["kind"]) in (("real", "double"), ("decimal", "double"), ("date", "timestamp"))
    return target["kind"] in _FLOATS or bits <= _INTEGER_BITS.get(target["kind"], 0)


def _check_microseconds_suffice(op: str, nodes: list[Json]) -> None:
    """Spark drops a timestamp's nanoseconds. That is harmless only beside a bound that has none, in two directions."""
    whole = [
        node["op"] == "constant" or node["op"] == "promote" and node["args"][0]["type"]["kind"] == "date"
        for node in nodes
    ]
    if not (all(whole) or op in (">=", "<") and whole[1] or op in ("<=", ">") and whole[0]):
        raise Unsupported(f"{op} on a timestamp, whose nanoseconds Spark drops; compare it with a constant by >= or <")


def _constant(text: str | None, of: Json) -> Column:
    value = None if text is None else _python_value(text, of)
    if of["kind"] == "date":
        return F.date_from_unix_date(F.lit(value).cast("int"))
    # Beside a column, a number has that column's type even if it is out of its range.
    limit = 2 ** (_INTEGER_BITS.get(of["kind"], 64) - 1)
    if isinstance(value, Decimal) or isinstance(value, int) and not -limit <= value < limit:
        return F.lit(value)
    return F.lit(value).cast(_spark_type(of))


def _compare(op: str, kind: str, a: Column, b: Column) -> Column:
    if kind == "char":
        width = F.greatest(F.length(a), F.length(b))
        a, b = F.rpad(a, width, " "), F.rpad(b, width, " ")
    result = _COMPARISONS[op](a, b)
    if kind in _FLOATS:
        # To Spark, NaN equals itself and is the greatest number.
        return F.when(result.isNotNull() & (F.isnan(a) | F.isnan(b)), op == "<>").otherwise(result)
    return result


def _among(value: Column, of: Json, texts: list[str | None]) -> Column:
    if len(texts) > _MAX_LIST:
        raise Unsupported(f"IN with more than {_MAX_LIST} values")
    members: list[Any] = [_python_value(text, of) for text in texts if text is not None]
    if of["kind"] in _FLOATS:
        # Spark's sets tell the two zeros apart. Adding zero leaves only one.
        value, members = value.cast("double") + 0.0, [member + 0.0 for member in members]
    elif of["kind"] == "date":
        value = F.unix_date(value)
    elif of["kind"] == "timestamp":
        members = [_constant(member, of) for member in members]
    found = value.isin(members) if members else F.when(value.isNotNull(), False)
    return found | F.lit(None).cast("boolean") if None in texts else found


def _like_regex(pattern: str, escape: str | None = None) -> str:
    parts, characters = [], iter(pattern)
    for character in characters:
        if character == escape or character not in "%_":
            parts.append(f"\\x{{{ord(next(characters) if character == escape else character):x}}}")
        else:
            parts.append(".*" if character == "%" else ".")
    return r"(?s)\A" + "".join(parts) + r"\z"
