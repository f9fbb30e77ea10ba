"""Tests on a Spark cluster of two executors on loopback. They need pyspark, pyarrow, pyiceberg, Java and the program:

MINISQL_BINARY=$PWD/minisql python -m unittest discover -s contrib/spark
"""

import contextlib
import io
import json
import os
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
import time
import unittest
import uuid
import warnings
import zlib
from datetime import date, datetime, timezone
from decimal import Decimal
from functools import reduce
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyspark
from minisql_spark import Minisql, MinisqlError, Unsupported
from pyarrow import orc, parquet
from pyiceberg.catalog.noop import NoopCatalog
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.partitioning import PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table import Table
from pyiceberg.table.metadata import new_table_metadata
from pyiceberg.table.sorting import SortOrder
from pyiceberg.types import LongType, NestedField
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

BINARY = os.path.abspath(os.environ["MINISQL_BINARY"])
FIXTURES = Path(__file__).resolve().parents[2] / "testdata"
NAN, INFINITY = float("nan"), float("inf")
spark: SparkSession


def setUpModule() -> None:
    global spark
    warnings.simplefilter("ignore", ResourceWarning)  # PySpark leaves sockets open
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_HOME=pyspark.__path__[0], PYSPARK_PYTHON=sys.executable)
    os.environ.update(SPARK_SCALA_VERSION="2.13", TZ="UTC")
    time.tzset()
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": quick_start,
        "spark.executor.extraJavaOptions": quick_start,
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.sql.session.timeZone": "America/Los_Angeles",  # which must change no answer
    }
    spark = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
    unittest.addModuleCleanup(spark.stop)


class LakeTest(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.scratch)
        self.lake = self.scratch / "the lake's $HOME"
        self.minisql = Minisql(spark, os.path.relpath(self.lake), binary=BINARY)

    def write(self, path: str, columns: dict[str, Any], **options: Any) -> None:
        (self.lake / path).parent.mkdir(parents=True, exist_ok=True)
        with open(self.lake / path, "wb") as file:
            orc.write_table(pa.table(columns), file, **options)

    def query(self, statement: str) -> tuple[list[Any], dict[str, int]]:
        """Returns the command line's rows and counters."""
        command = [BINARY, "-w", str(self.lake), "--format=jsonl", "--stats", "-e", statement]
        done = subprocess.run(command, capture_output=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()], json.loads(done.stderr.splitlines()[-1])


class BuildTest(LakeTest):
    def setUp(self) -> None:
        super().setUp()
        for part in range(8):
            self.add_file(part)

    def add_file(self, part: int) -> None:
        # The files' ranges overlap, so only an index can tell them apart.
        self.write(f"t/p={part % 2}/{part}", {"id": range(part, 20_000, 20)})

    def with_faults(self, script: str) -> Minisql:
        """Returns a Minisql whose tasks first run a script in the scratch folder. It can call build."""
        wrapper = self.scratch / "wrapper"
        wrapper.write_text(f"""#!/bin/sh
            statement=$(cat)
            build() {{ printf %s "$statement" | {shlex.quote(BINARY)} "$@"; }}
            case $statement in BUILD*)
                echo "$PWD" >>{shlex.quote(str(self.scratch))}/executors
                cd {shlex.quote(str(self.scratch))}
                {script}
            esac
            build "$@"
        """)
        wrapper.chmod(0o755)
        return Minisql(spark, os.path.relpath(self.lake), binary=wrapper)

    def execute(self, minisql: Minisql, statement: str) -> None:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            minisql.execute(statement)
        self.assertEqual([str(note.message) for note in caught if note.category is UserWarning], [])

    def assert_lookup(self, key: int, unindexed: int = 0) -> None:
        rows, stats = self.query(f"SELECT id FROM t WHERE id = {key}")
        self.assertEqual(
            (rows, stats["files_unindexed"], stats["stripes_read"]), ([{"id": key}], unindexed, 1 + unindexed)
        )

    def test_tasks_build_an_expression_and_text(self) -> None:
        text = "'item ' || CAST(id AS varchar) || ' of ' || CAST(p AS varchar)"
        for kind, condition in (("bloom", f"{text} = 'item 5003 of 1'"), ("ngram", f"{text} LIKE '%item 5003 of 1%'")):
            self.execute(self.minisql, f"CREATE INDEX i USING {kind} ON t ({text})")
            rows, stats = self.query(f"SELECT id FROM t WHERE {condition}")
            self.assertEqual((rows, stats["files_unindexed"]), ([{"id": 5003}], 0))
            self.assertLess(stats["stripes_read"], 4)
            self.query("DROP INDEX i")

    def test_table_with_parquet_files_is_indexed_but_not_read(self) -> None:
        parquet.write_table(pa.table({"id": range(8, 20_000, 20)}), self.lake / "t/p=0/8")
        self.execute(self.minisql, "CREATE INDEX i USING bloom ON t (id)")
        self.assert_lookup(5003)
        self.assert_lookup(5008)
        for where in (None, "id = 5008"):
            with self.subTest(where), self.assertRaisesRegex(Unsupported, "Parquet files, such as .*t/p=0/8"):
                self.minisql.read("t", where)
        self.assertEqual([tuple(row) for row in self.minisql.read("t", "p = 1 AND id = 5003").collect()], [(5003, 1)])

    def test_acid_table_is_indexed_only_if_its_folders_are_trusted(self) -> None:
        self.write("acid/delta_0000001_0000001_0000/000000_0", {"id": [1, 2]})
        statement = "CREATE INDEX i USING bloom ON acid (id)"
        with self.assertRaisesRegex(MinisqlError, "trust-folders"):
            self.minisql.execute(statement)
        self.execute(Minisql(spark, self.lake, binary=BINARY, trust_folders=True), statement)
        self.assertEqual([row["files_covered"] for row in self.query("SHOW INDEX i")[0]], [1])

    def assert_indexed_but_not_read(self, table: str, kind: str, ids: dict[int, int]) -> None:
        """`ids` says how many rows each has."""
        for key, count in ids.items():
            rows, stats = self.query(f"SELECT id FROM {table} WHERE id = {key}")
            self.assertEqual((rows, stats["files_unindexed"]), ([{"id": key}] * count, 0))
            self.assertLessEqual(stats["files_opened"], 1)
        for where in (None, *(f"id = {key}" for key in ids)):
            with (
                self.subTest(where),
                self.assertRaisesRegex(MinisqlError, f"Spark's read.*{kind}|{kind}.*Spark's read"),
            ):
                self.minisql.read(table, where)

    def test_delta_table_is_indexed_but_not_read(self) -> None:
        folder = self.lake / "changed"
        (folder / "_delta_log").mkdir(parents=True)

        def add(part: int, **more: Any) -> dict[str, Any]:
            path = folder / f"{part}.parquet"
            if not path.exists():
                parquet.write_table(pa.table({"id": range(part, 2000, 20)}), path)
            file = {"path": path.name, "size": path.stat().st_size, "modificationTime": 0, "partitionValues": {}}
            return {"add": {**file, "dataChange": True, "stats": '{"numRecords":100}', **more}}

        def remove(part: int) -> dict[str, Any]:
            return {"remove": {"path": f"{part}.parquet", "dataChange": True}}

        def commit(version: int, *actions: dict[str, Any]) -> None:
            (folder / f"_delta_log/{version:020}.json").write_text("".join(f"{json.dumps(a)}\n" for a in actions))

        features = {"readerFeatures": ["deletionVectors"], "writerFeatures": ["deletionVectors"]}
        schema = '{"type":"struct","fields":[{"name":"id","type":"long","nullable":true,"metadata":{}}]}'
        metadata = {"id": "t", "format": {"provider": "parquet"}, "schemaString": schema, "partitionColumns": []}
        protocol = {"minReaderVersion": 3, "minWriterVersion": 7, **features}
        commit(0, {"protocol": protocol}, {"metaData": metadata}, *map(add, range(4)))
        self.execute(self.minisql, "CREATE INDEX i USING hash ON changed (id)")
        self.assert_indexed_but_not_read("changed", "Delta", {501: 1, 502: 1})

        # Delta's magic number, and a Roaring bitmap with one array that holds row 25. That row has the id 501.
        bitmap = struct.pack("<IQI IIHHI H", 1681511377, 1, 0, 12346, 1, 0, 0, 16, 25)
        stored = struct.pack(f">BI{len(bitmap)}sI", 1, len(bitmap), bitmap, zlib.crc32(bitmap))
        (folder / f"deletion_vector_{uuid.UUID(int=0)}.bin").write_bytes(stored)
        vector = {"storageType": "u", "pathOrInlineDv": "0" * 20, "offset": 1, "sizeInBytes": len(bitmap)}
        commit(1, remove(1), add(1, deletionVector={**vector, "cardinality": 1}), remove(2), add(4), add(5))
        self.execute(self.minisql, "UPDATE INDEX i")
        self.assert_indexed_but_not_read("changed", "Delta", {501: 0, 521: 1, 502: 0, 504: 1})
        self.query("DROP INDEX i")
        self.execute(self.minisql, "CREATE INDEX i USING bloom ON changed (id)")
        self.assert_indexed_but_not_read("changed", "Delta", {501: 0, 521: 1})

    def test_iceberg_table_is_indexed_but_not_read(self) -> None:
        folder = self.lake / "changed"
        schema = Schema(NestedField(1, "id", LongType()))
        metadata = new_table_metadata(schema, PartitionSpec(), SortOrder(), str(folder), {})
        changes = Table(("changed",), metadata, "", PyArrowFileIO(), NoopCatalog("none")).transaction()

        def commit(version: int) -> None:
            (folder / f"metadata/v{version}.metadata.json").write_text(changes.table_metadata.model_dump_json())
            (folder / "metadata/version-hint.text").write_text(str(version))

        for part in range(4):
            changes.append(pa.table({"id": range(part, 2000, 20)}))
        commit(1)
        self.execute(self.minisql, "CREATE INDEX i USING hash ON changed (id)")
        self.assert_indexed_but_not_read("changed", "Iceberg", {501: 1, 502: 1})
        changes.delete("id = 501")
        commit(2)
        self.execute(self.minisql, "UPDATE INDEX i")
        self.assert_indexed_but_not_read("changed", "Iceberg", {501: 0, 521: 1, 502: 1})

    def test_killed_tasks_are_retried(self) -> None:
        minisql = self.with_faults("""
            if mkdir first 2>/dev/null; then echo $$ >child; kill -KILL $PPID; exec sleep 60; fi
            if mkdir second 2>/dev/null; then build "$@"; kill -KILL $$; fi
        """)
        self.assertEqual(self.query("SELECT id FROM t WHERE id = 5003")[1]["stripes_read"], 8)
        self.execute(minisql, "CREATE INDEX i USING hash ON t (id);")
        attempts = (self.scratch / "executors").read_text().splitlines()
        self.assertEqual((len(attempts), len(set(attempts))), (4 + 2, 2))
        child = Path("/proc", (self.scratch / "child").read_text().strip(), "stat")
        self.assertTrue(not child.exists() or child.read_text().split()[2] == "Z", "the child outlived its worker")
        self.assert_lookup(5003)
        found = self.minisql.read("t", "id = 5003")
        self.assertEqual((len(found.inputFiles()), [tuple(row) for row in found.collect()]), (1, [(5003, 1)]))

    def test_failed_job_leaves_the_old_index_for_an_update(self) -> None:
        self.query("CREATE INDEX i USING hash ON t (id)")
        self.add_file(8)
        self.add_file(9)
        hidden = shlex.quote(str(self.lake / "t/p=1/9"))
        with self.assertRaisesRegex(MinisqlError, r"\Aerror: .*t/p=1/9"):
            self.with_faults(f"mv {hidden} gone 2>/dev/null").execute("UPDATE INDEX i")
        self.assert_lookup(5003, unindexed=1)
        self.add_file(9)
        self.execute(self.minisql, "UPDATE INDEX i")
        self.assert_lookup(5009)
        self.execute(self.minisql, "UPDATE INDEX i")

    def test_bad_statements(self) -> None:
        for statement, message in {
            "CREATE INDEX i USING bloom ON t (idd)": 'unknown column "idd"',
            "CREATE INDEX i USING bloom ON t (id); DROP INDEX i": "one statement",
            "DROP INDEX i": "CREATE",
        }.items():
            with self.subTest(statement), self.assertRaisesRegex(MinisqlError, message):
                self.minisql.execute(statement)
        self.assertEqual(self.query("SHOW INDEX")[0], [])


class ReadTest(LakeTest):
    def assert_same_rows(self, table: str, predicates: list[str]) -> None:
        """Compares the column n. One Spark job serves all the predicates."""
        frames = [self.minisql.read(table, where).select(F.lit(i), "n") for i, where in enumerate(predicates)]
        found = reduce(DataFrame.union, frames).collect()
        for i, where in enumerate(predicates):
            with self.subTest(where[:100]):
                wanted = [row["n"] for row in self.query(f"SELECT n FROM {table} WHERE {where}\n")[0]]
                self.assertEqual(sorted(n for at, n in found if at == i), sorted(wanted))

    def assert_same_values(self, table: str) -> None:
        def text(value: Any) -> Any:
            if isinstance(value, datetime):
                return value.replace(tzinfo=None).isoformat(" ", "microseconds").rstrip("0").rstrip(".")
            return (
                value.hex() if isinstance(value, bytes) else float(value) if isinstance(value, Decimal) else str(value)
            )

        rows = [row.asDict(recursive=True) for row in self.minisql.read(table).collect()]
        found = json.loads(json.dumps(sorted(rows, key=lambda row: row["n"]), default=text))
        wanted = self.query(f"SELECT * FROM {table} ORDER BY n")[0]
        self.assertEqual((len(found), list(found[0])), (len(wanted), list(wanted[0])))
        for got, want in zip(found, wanted, strict=True):
            self.assertEqual(got, want)

    def test_numbers(self) -> None:
        floats = [1.0, NAN, 0.0, -0.0, 0.1, INFINITY, -INFINITY, None]
        decimals = [Decimal(text) for text in ("1", "-1.5", "0", "0.1", "0.1", "99.99", "7")]
        columns = {
            "n": range(8),
            "d": floats,
            "r": pa.array(floats, pa.float32()),
            "i": pa.array([7, -7, 0, 1, 127, -128, None, 3], pa.int8()),
            "big": [2**53 + 1, 2**53, -(2**63), 2**63 - 1, 0, 1, None, 3],
            "m": pa.array([*decimals, None], pa.decimal128(4, 2)),
            "b": [True, False, None, True, False, None, True, False],
        }
        self.write("t/0", columns)
        self.write("nan/0", {"n": range(3), "d": [1.0, NAN, 1.0]})
        many = ", ".join(str(n) for n in range(3, 3000))
        predicates = f"""
            d = d; d <> d; d > 0; NOT d <= 0; d = -0e0; d < r; d <> 'NaN'; d IS DISTINCT FROM r; d * 2 - 1 >= 1
            d IN (0, {many}); r NOT IN (-0e0, 0.1, {many}); r = 0.1; r = 0.1e0; r = m; d = m; m < 100000; m IN (0.1, 7)
            m <> 0.101; m > i; i / 2 = -3; i % 2 = -1; i < 300; NOT i = 1.5; i IN (1, NULL); (i IN (1, NULL)) IS NULL
            big = 9007199254740993; big = 9007199254740992e0; big IN (-9223372036854775808, {many}); abs(-n) = 3
            b; NOT b OR i = 0; b < true; coalesce(i, n) = 6; CASE WHEN b THEN i WHEN n > 3 THEN n ELSE m END > 1
            n > 0 AND 6 / n = 2; CAST(i AS double) BETWEEN 0.5 AND 7; NULL; n = 1 -- a comment (
        """
        wide = " OR ".join(f"n > {n}" for n in range(5, 300))
        self.assert_same_rows("t", [*cases(predicates), wide])
        self.assert_same_rows("nan", ["NOT d = 1", "NOT d <= 1"])
        with self.assertRaisesRegex(Exception, "OVERFLOW"):
            self.minisql.read("t", "big + 1 > 0").collect()

    def test_statistics_and_bloom_filters_lose_no_rows(self) -> None:
        # ORC C++ leaves the first tinyints of a batch out of its Bloom filter.
        self.write("t/0", {"n": range(40), "i": pa.array(range(77, 117), pa.int8())}, bloom_filter_columns=[2])
        self.assert_same_rows("t", ["i = 77", "i IN (77, 78)", "i IS NOT DISTINCT FROM 77", "CAST(i AS bigint) = 77"])
        self.assertEqual(self.minisql.read("t").where("i = 77").count(), 1)
        # In a file of ORC Java, a field has no NULL where its struct is one.
        nested = "if(id = 1, NULL, named_struct('x', 1, 'deep', if(id = 2, NULL, named_struct('y', 1))))"
        spark.range(0, 3, 1, 1).selectExpr("id AS n", f"{nested} AS s").write.orc(str(self.lake / "java"))
        predicates = "s.x IS NULL; s.deep.y IS NULL; s.x IS DISTINCT FROM 1; s.x IS NULL OR s.x > 1; s.deep IS NULL"
        self.assert_same_rows("java", cases(predicates))
        self.assertEqual(self.minisql.read("java").where("s.x IS NULL").count(), 1)

    def test_reader_gets_no_filter_and_only_the_columns_in_use(self) -> None:
        for part in range(2):
            self.write(f"t/p={part}/0", {"n": [5], "i": [77], "s": [{"x": 1, "y": 2}], "unused": [0]})
        plan = io.StringIO()
        with contextlib.redirect_stdout(plan):
            self.minisql.read("t", "n > 3").where("i = 77").select("s.x").explain("formatted")
        self.assertNotIn("PushedFilters", plan.getvalue())
        self.assertIn("ReadSchema: struct<n:bigint,i:bigint,s:struct<x:bigint>>", plan.getvalue())

    def test_text(self) -> None:
        texts = ["a\\b", "a%b", "a_b", "a\nb", "a\r\nb", "", "a ", "a", "\U0001f600", "\uffee", "it's; (", None]
        self.write(
            "t/0", {"n": range(12), "s": texts, "a.b, c:é": texts, "x": [text and text.encode() for text in texts]}
        )
        predicates = r"""
            s = 'a\b'; s LIKE 'a\b'; s LIKE 'a\%'; s LIKE 'a_b'; s LIKE 'a!%b' ESCAPE '!'; s NOT LIKE 'a%'; s LIKE '_'
            s LIKE 'a%%b' ESCAPE '%'; s = 'a'; s IN ('', 'a '); length(s) = 1; s || 'x' = 'ax'; starts_with(s, 'a\')
            "a.b, c:é" < 'a'; x = X'61'; x IN (X'61', X''); x > X'7f'
        """
        self.assert_same_rows("t", [*cases(predicates), "s = 'a\r\nb'", "s > '\uffee'", "s = 'it''s; ('"])
        self.assert_same_values("t")

    def test_types_that_spark_marks(self) -> None:
        clocks = "TIMESTAMP_NTZ '1500-03-01 02:30:00.000001' AS at, array(TIMESTAMP_NTZ '2024-03-10 02:30:00') AS all"
        spark.sql(f"SELECT 0 AS n, {clocks}").write.orc(str(self.lake / "clocks"))
        self.assert_same_values("clocks")
        self.assert_same_rows("clocks", ["at < '1500-03-02'", "at >= '1500-03-02'"])
        spans = spark.sql("SELECT INTERVAL '36' HOUR AS wait, INTERVAL '14' MONTH AS term")
        spans.write.orc(str(self.lake / "spans"))
        self.assertEqual(self.query("SELECT * FROM spans")[0], [{"wait": "1 12:00:00.000", "term": "1-2"}])
        same = self.minisql.read("spans").where("wait = INTERVAL '36' HOUR AND term = INTERVAL '14' MONTH")
        self.assertEqual(same.count(), 1)

    def test_char_and_times(self) -> None:
        shutil.copytree(FIXTURES / "warehouse/sample.db/typed", self.lake / "typed")
        predicates = """
            c_char = 'c0  '; c_char IN ('c0 ', 'c1237'); c_char > 'c1\t'; c_char LIKE 'c_'; length(c_char) < 4
            c_timestamp >= '2024-02-21 13:00:00.001'; c_timestamp < DATE '2024-01-02'; hour(c_timestamp) = 2
            CAST(c_timestamp AS date) = DATE '2024-03-10'; c_date > TIMESTAMP '2023-05-22 00:00:01'
            c_date IN (DATE '2020-01-01', '2023-05-22'); year(c_date) = 2021 AND month(c_date) = 2
            c_timestamp >= c_date
        """
        self.assert_same_rows("typed", cases(predicates))
        self.assert_same_values("typed")
        times = [datetime(2024, 3, 10, 2, 30), datetime(1969, 12, 31, 23, 59, 58), datetime(1582, 10, 15, 1), None]
        days = [date(1582, 10, 15), date(1700, 3, 1), date(9999, 12, 31), None]
        self.write("t/0", {"n": range(4), "at": times, "day": days, "all": [times] * 4})
        self.assert_same_rows("t", ["at >= '2024-03-10 02:30:00'", "hour(at) = 2", "day = '1700-03-01'"])
        self.assert_same_values("t")
        self.write("nanos/0", {"n": range(3), "at": pa.array([999, 1000, 1001], pa.timestamp("ns"))})
        self.assert_same_rows("nanos", [f"at {op} '1970-01-01 00:00:00.000001'" for op in ("<", ">=")])
        old = "SELECT 0 AS n, DATE '1700-03-01' AS day, TIMESTAMP '1969-12-31 23:59:57.5Z' AS at"
        spark.sql(old).write.orc(str(self.lake / "java"))
        self.assert_same_values("java")
        self.write("reform/day", {"day": [date(1582, 10, 10)]})
        self.write("reform/at", {"at": [datetime(1500, 3, 1)]})
        for name in ("day", "at"):
            with self.subTest(name), self.assertRaisesRegex(Exception, "does not support days before 1582"):
                self.minisql.read("'" + str(self.lake / "reform" / name).replace("'", "''") + "'").collect()

    def test_partitions_and_paths(self) -> None:
        folders = [
            "a%2Fb",
            "a+b c",
            "100%",
            "__HIVE_DEFAULT_PARTITION__",
            "[x]{y,z}*?\\",
            "12:30",
            "%2541",
            "x/sub",
            "#",
        ]
        for n, folder in enumerate(folders):
            self.write(
                f"t/month={n + 5:02}/day=2024-01-0{n + 1}/k={folder}/part [{n}]"[: -4 if ":" in folder else None],
                {"n": [n]},
            )
        self.assert_same_values("t")
        predicates = (
            "month = 6; month = 6 OR n = 3; month = '06'; k IS NULL OR n = 0; k = 'a/b'; day > '2024-01-07' OR n = 1"
        )
        self.assert_same_rows("t", cases(predicates))
        for where in ("month = 99", "n = 99"):
            nothing = self.minisql.read("t", where)
            self.assertEqual(nothing.dtypes, [("n", "bigint"), ("month", "string"), ("day", "date"), ("k", "string")])
            self.assertEqual(nothing.collect(), [])

    def test_keys_keep_their_folders_text(self) -> None:
        self.write("t/_source=web/dt=20240105/day=2024-01-05/ok=true/price=9.25/a", {"n": [0], "dt": ["stored"]})
        self.write("t/_source=app/dt=20240201/day=2024-02-01/ok=false/price=10.50/a", {"n": [1]})
        self.write("t/_source=app/dt=20240201/day=2024-02-01/ok=false/price=10.50/b._COPYING_", {"n": [2]})
        self.assert_same_values("t")
        as_text = cases("_source = 'web'; dt >= '202402'; dt LIKE '%05'; day < '2024-02'; day || '!' = '2024-02-01!'")
        as_other_types = ["ok", "price > 9.5"]
        # minisql applies a term on keys alone, and leaves to Spark one that names a stored column too.
        self.assert_same_rows("t", [*as_text, *as_other_types, *(f"{where} OR n < 0" for where in as_text)])
        for where in as_other_types:
            with self.subTest(where), self.assertRaisesRegex(Unsupported, "cast of .varchar"):
                self.minisql.read("t", f"{where} OR n < 0")

    def test_file_that_stores_its_key(self) -> None:
        self.write("t/k=1/a", {"n": [0]})
        self.write("t/other/a", {"n": [1], "k": [7]})
        for where in (None, "k = 7", "k IS NULL OR n = 1"):
            with self.subTest(where), self.assertRaisesRegex(MinisqlError, 'other/a.*not support.*column "k"'):
                self.minisql.read("t", where)
        self.assert_same_rows("t", ["n = 0"])
        self.write("bytes/k=ab/a", {"n": [0]})
        self.write("bytes/other/a", {"n": [1], "k": [b"cd"]})
        self.assertEqual([tuple(row) for row in self.minisql.read("bytes", "n = 0").collect()], [(0, b"ab")])
        # Where g = 1, k is the text 9.250. In the whole table it is the number 9.25.
        self.write("price/g=1/k=9.250/a", {"n": [0]})
        self.write("price/g=2/other/a", {"n": [1], "k": [7.5]})
        with self.assertRaisesRegex(MinisqlError, 'not support.*column "k"'):
            self.minisql.read("price", "g = 1 AND (k = '9.250' OR n = 5)")

    def test_streaming_log_names_the_files(self) -> None:
        self.write("source/a", {"n": [0, 1], "p": [1, 2]})
        stream = spark.readStream.schema("n long, p long").orc(str(self.lake / "source")).writeStream
        stream = stream.partitionBy("p").option("checkpointLocation", str(self.scratch / "checkpoint"))
        stream.format("orc").trigger(availableNow=True).start(str(self.lake / "t")).awaitTermination()
        self.write("t/p=1/left-by-a-failed-task.orc", {"n": [0]})
        self.assertEqual(sorted(map(tuple, self.minisql.read("t").collect())), [(0, 1), (1, 2)])
        self.assert_same_rows("t", ["n = 0", "p = 2"])

    def test_files_with_different_columns(self) -> None:
        self.write("t/p=0/a", {"n": pa.array([0], pa.int32()), "v": pa.array([7], pa.int16()), "s": [{"a": 1}]})
        self.write("t/p=1/a", {"V": [7.5, 1], "N": [1, 2], "s": [{"b": "x", "A": 2.5}, None], "list": [[1], None]})
        self.write("t/p=2/a", {"_col0": [3], "_col1": [2**40]})
        self.write("t/p=3/a", {"n": [4], "p": [99], "list": [[0.5]]})
        self.assert_same_values("t")
        # Among the files of p = 0, v is an integer, and so is its half.
        predicates = "v > 7; v IS NULL; s.a = 1; s.b IS NULL; s IS NULL; p = 2 AND n = 3; p = 0 AND v / 2 = 3; p = 3"
        self.assert_same_rows("t", cases(predicates))
        self.assertEqual(self.minisql.read("t", "p = 0").dtypes, self.minisql.read("t").dtypes)
        self.write("maps/a", {"n": [0], "m": pa.array([[(1, 2)]], pa.map_(pa.int8(), pa.int8()))})
        self.write("maps/b", {"n": [1], "m": pa.array([[(300, 0.5)]], pa.map_(pa.int64(), pa.float64()))})
        self.assertEqual(sorted(map(tuple, self.minisql.read("maps").collect())), [(0, {1: 2.0}), (1, {300: 0.5})])

    def test_refusals(self) -> None:
        shutil.copytree(FIXTURES / "warehouse/sample.db", self.lake)
        for path in ("colon/12:30", "glob/k=[12:30]/a", "copying/a._COPYING_"):
            self.write(path, {"n": [1]})
        self.write("backtick/a", {"a`b": [1]})
        self.write("instant/a", {"at": [datetime(2024, 1, 1, tzinfo=timezone.utc)]})
        self.write("twice/a", {"n": [1], "N": [2]})
        for table, where, message in [
            ("typed", "upper(c_varchar) = 'V0'", "upper"),
            ("typed", "regexp_like(c_varchar, 'v')", "regexp_like"),
            ("typed", "c_decimal / 3 > 1", "/ of .decimal"),
            ("typed", "CAST(c_double AS integer) = 1", "cast of .double"),
            ("typed", "c_timestamp > '2024-01-02'", "nanoseconds"),
            ("typed", "c_timestamp >= '2024-01-02 00:00:00.000000001'", "timestamp constant"),
            ("typed", '"$file_size" > n', "hidden column .file_size"),
            ("nested", None, "union"),
            ("colon", None, "colon"),
            ("glob", None, "colon"),
            ("'copying/a._COPYING_'", None, "skips"),
            ("backtick", None, "backtick"),
            ("instant", None, "timestamp with time zone"),
            ("twice", None, "repeated"),
        ]:
            with self.subTest(where or table), self.assertRaisesRegex(Unsupported, message):
                self.minisql.read(table, where)
        spark.conf.set("spark.sql.ansi.enabled", "false")
        self.addCleanup(spark.conf.unset, "spark.sql.ansi.enabled")
        with self.assertRaisesRegex(Unsupported, "ansi"):
            self.minisql.read("typed", "n + 1 = 2")

    def test_where_stays_one_predicate(self) -> None:
        self.write("t/0", {"n": [1]})
        for table, where, message in [
            ("t", "true); CREATE INDEX i USING bloom ON t (n); SELECT (1", "one predicate"),
            ("t", "true; SELECT 1", "one predicate"),
            ("t", "true) AND (true", "one predicate"),
            ("t", "true /*", "one predicate"),
            ("t", "true LIMIT 1", "LIMIT"),
            ("t LIMIT 1", None, "not a table's name"),
            ("t", "m = 1", 'unknown column "m"'),
        ]:
            with self.subTest(where or table), self.assertRaisesRegex(MinisqlError, message):
                self.minisql.read(table, where)
        self.assertEqual(self.query("SHOW INDEX")[0], [])


def cases(text: str) -> list[str]:
    return [case.strip() for line in text.strip().split("\n") for case in line.split(";")]
