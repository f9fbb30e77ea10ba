"""Tests the installed package. Run it from outside the checkout, so that it is not the folder that is imported."""

import datetime
import decimal
import ipaddress
import os
import pathlib
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
import uuid
import warnings

import numpy
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pyorc

import minisql

CHECKOUT = pathlib.Path(__file__).resolve().parents[2]
ENDLESS = "SELECT count(*) FROM users a, users b, users c WHERE a.id + b.id + c.id < 0"
MANY = "SELECT a.id, b.name FROM users a, (SELECT name FROM users LIMIT 50) b"


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = pathlib.Path(scratch.name)
        self.db = minisql.connect(CHECKOUT / "testdata/warehouse", index_dir=self.scratch / "a+b &c")
        self.addCleanup(self.db.close)

    def one(self, query, *parameters):
        (row,) = self.db.execute(query, parameters).fetchall()
        return row


class Statements(Case):
    def test_an_index_prunes(self):
        lookup = "SELECT * FROM hive.database.animals WHERE name = ?"
        self.assertEqual(self.db.execute(lookup, ["Monkey"]).stats["stripes_read"], 4)
        made = self.db.execute("CREATE INDEX index_name USING bloom ON hive.database.animals (name);")
        self.assertIsNone(made.description)
        self.assertRaises(minisql.ProgrammingError, made.fetchone)
        found = self.db.execute(lookup, ["Monkey"])
        self.assertEqual((found.fetchall(), found.stats["stripes_read"]), ([("Monkey",)], 1))
        self.assertTrue((self.scratch / "a+b &c/indexes").exists())

    def test_fetches_continue_each_other_across_batches(self):
        expected = self.db.execute(MANY).fetch_arrow_table()
        self.assertEqual(expected.num_rows, 300_000)
        self.assertGreater(expected.column(0).num_chunks, 2)
        cursor = self.db.execute(MANY)
        rows = [
            cursor.fetchone(),
            *cursor.fetchmany(),
            *cursor.fetchmany(0),
            *cursor.fetchmany(20_000),
            next(iter(cursor)),
        ]
        rest = list(cursor.fetch_record_batch(1000))
        self.assertEqual(max(batch.num_rows for batch in rest), 1000)
        self.assertEqual([row[0] for row in rows], expected["id"][:20_003].to_pylist())
        self.assertEqual(pyarrow.Table.from_batches(rest), expected.slice(20_003))
        self.assertEqual((cursor.fetchone(), cursor.fetchall()), (None, []))

    def test_no_rows_still_have_columns(self):
        cursor = self.db.execute("SELECT id, 1.50 AS price, ARRAY[name] AS names FROM users WHERE id < 0")
        self.assertEqual(cursor.description[1], ("price", "decimal(3,2)", None, None, 3, 2, True))
        self.assertEqual([column.type_code == minisql.NUMBER for column in cursor.description], [True, True, False])
        self.assertEqual(cursor.fetch_arrow_table().schema.field("names").type, pyarrow.list_(pyarrow.string()))

    def test_errors_have_a_class_and_a_place(self):
        for query, kind in {
            "SELECT\n  nothing": minisql.ProgrammingError,
            "SELECT ?": minisql.ProgrammingError,
            "SELECT '\ud800'": minisql.ProgrammingError,
            "SELECT 1 / 0": minisql.DataError,
            "SELECT CAST(X'ff' AS varchar)": minisql.DataError,
            "DELETE FROM users": minisql.NotSupportedError,
        }.items():
            with self.subTest(ascii(query)):
                self.assertRaises(kind, self.db.execute, query)
        with self.assertRaises(minisql.Error) as raised:
            self.db.execute("SELECT\n  nothing")
        self.assertEqual((raised.exception.line, raised.exception.column), (2, 3))
        self.assertRaises(minisql.ProgrammingError, minisql.connect, threads=-1)
        with minisql.connect(CHECKOUT / "testdata/warehouse", memory_limit=1 << 20, s3_timeout=1.5) as small:
            self.assertRaises(minisql.OperationalError, small.execute, f"SELECT array_agg(name) FROM ({MANY})")
        missing = CHECKOUT / "no such folder"
        with minisql.connect(CHECKOUT / "testdata/warehouse", memory_limit=1 << 20, temp_dir=missing) as small:
            self.assertRaisesRegex(minisql.OperationalError, "no such folder", small.execute, MANY + " ORDER BY 2")

    def test_a_late_error_is_never_a_short_result(self):
        cursor = self.db.execute(f"SELECT 1 / (row_number() OVER () - 200000) FROM ({MANY})")
        self.assertRaises(minisql.DataError, cursor.fetchall)
        self.assertRaises(minisql.InterfaceError, cursor.fetch_arrow_table)

    def test_closing_ends_the_cursors(self):
        cursor = self.db.execute(MANY)
        reader = self.db.execute(MANY).fetch_record_batch()
        self.db.close()
        for use in (cursor.fetchone, self.db.cursor, reader.read_all):
            self.assertRaises(minisql.InterfaceError, use)

    def test_a_reader_outlives_its_cursor_and_connection_objects(self):
        reader = minisql.connect(CHECKOUT / "testdata/warehouse").execute(MANY).fetch_record_batch()
        self.assertEqual(reader.read_all().num_rows, 300_000)

    def test_notes_are_warnings(self):
        self.db.execute("CREATE TABLE d (id bigint) WITH (external_location = 'hindex.db/users')")
        self.db.execute("CREATE INDEX i ON d (id)")
        with self.assertWarnsRegex(minisql.Warning, "the index i stays"):
            self.db.cursor().executemany("DROP TABLE d", [()])


class Types(Case):
    def test_parameters_come_back(self):
        moment = datetime.datetime(2024, 2, 9, 13, 5, 7, 123456)
        values = [
            None, True, -7, 2**63, 0.1, float("inf"), "it's \0 ?", b"\xff", b"", decimal.Decimal("-1.50"), moment,
            moment.date(), moment.replace(tzinfo=datetime.timezone(datetime.timedelta(hours=2))),
            datetime.timedelta(days=-1, milliseconds=5), datetime.datetime.min,
        ]  # fmt: skip
        self.assertEqual(self.one("SELECT " + ", ".join("?" * len(values)), *values), tuple(values))
        key = uuid.uuid4()
        self.assertEqual(
            self.one("SELECT ?, contains('10.0.0.0/8', ?)", key, ipaddress.ip_address("10.0.0.1")), (str(key), True)
        )
        for wrong in (object(), {"a": 1}, 10**40, decimal.Decimal("NaN"), datetime.timedelta(microseconds=1)):
            self.assertRaises(minisql.ProgrammingError, self.one, "SELECT ?", wrong)
        self.assertRaises(minisql.ProgrammingError, self.db.execute, "SELECT ?", "a")

    def test_values_of_numpy_and_pandas_are_parameters(self):
        for keys in ([1, 2], {1, 2}, range(1, 3), numpy.array([1, 2]), pandas.Series([1, None, 2], dtype="Int64")):
            self.assertEqual(self.one("SELECT sum(id) FROM users WHERE id IN (?)", keys), (3,))
        nanos = "2024-02-09 13:05:07.000000001"
        values = numpy.int8(1), numpy.float32(0.5), numpy.datetime64(nanos), pandas.Timestamp(nanos), pandas.NaT
        texts = self.one("SELECT " + ", ".join(["CAST(? AS varchar)"] * 5), *values)
        self.assertEqual(texts, ("1", "5.0E-1", nanos, nanos, None))

    def test_arrow_equals_the_parquet_that_was_read(self):
        point = pyarrow.struct([("x", pyarrow.int8()), ("tags", pyarrow.list_(pyarrow.string()))])
        columns = {
            "flag": (pyarrow.bool_(), True),
            "small": (pyarrow.int16(), -3),
            "int": (pyarrow.int32(), 7),
            "real": (pyarrow.float32(), 0.5),
            "wide": (pyarrow.decimal128(30, 4), decimal.Decimal("-12345678901234567890123.5")),
            "text": (pyarrow.string(), "é"),
            "bytes": (pyarrow.binary(), b"\xff"),
            "day": (pyarrow.date32(), datetime.date(1969, 1, 1)),
            "clock": (pyarrow.timestamp("us"), -1),
            "instant": (pyarrow.timestamp("ns", "UTC"), -1),
            "points": (pyarrow.list_(point), [{"x": 1, "tags": ["a", None]}, None, {"x": None, "tags": []}]),
            "map": (pyarrow.map_(pyarrow.string(), pyarrow.float64()), [("a", 1.0), ("b", None)]),
        }
        written = pyarrow.table(
            {name: pyarrow.array([value, None, value] * 999, t) for name, (t, value) in columns.items()}
        )
        path = self.scratch / "t.parquet"
        pyarrow.parquet.write_table(written, path)
        read = self.db.execute(f"SELECT * FROM '{path}'").fetch_arrow_table()
        read.validate(full=True)
        self.assertEqual(read, written)
        self.assertEqual(self.one(f"SELECT map FROM '{path}' LIMIT 1"), ({"a": 1.0, "b": None},))

    def test_types_that_parquet_lacks(self):
        path = self.scratch / "t.orc"
        with path.open("wb") as file, pyorc.Writer(file, "struct<u:uniontype<int,string>>") as writer:
            writer.writerows([(1,), ("a",), (None,)])
        self.assertEqual(self.db.execute(f"SELECT u FROM '{path}'").fetchall(), [(1,), ("a",), (None,)])
        row = self.one("SELECT NULL, ARRAY[IPADDRESS '::1', NULL], INTERVAL '14' MONTH, JSON '[1]', ARRAY[]")
        self.assertEqual(row, (None, ["::1", None], (14, 0, 0), "[1]", []))

    def test_nanoseconds_that_come_late_are_kept_or_refused(self):
        query = f"SELECT from_unixtime_nanos(if(row_number() OVER () = 200000, 1, 0)) AS t FROM ({MANY})"
        self.assertEqual(self.db.execute(query).fetch_arrow_table()["t"][199_999].value, 1)
        self.assertRaises(minisql.DataError, self.db.execute(query).fetch_record_batch().read_all)


class Frames(Case):
    QUERY = "SELECT * FROM typed WHERE n IN (?)"

    def test_pandas(self):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "pandas only supports SQLAlchemy")
            frame = pandas.read_sql("SELECT * FROM users WHERE id = ?", self.db, params=[1101])
            self.assertEqual(frame[["id", "name"]].values.tolist(), [[1101, "user1101"]])
            self.assertEqual(len(pandas.read_sql(self.QUERY, self.db, params=[range(20)])), 20)

    def test_polars(self):
        for query in (self.QUERY, "SELECT n, tags, person FROM nested WHERE n IN (?)"):
            frame = polars.read_database(query, self.db, execute_options={"parameters": [range(300)]})
            self.assertEqual(frame.rows(), self.db.execute(query, [range(300)]).fetchall())
        batches = polars.read_database(MANY, self.db, iter_batches=True, batch_size=50_000)
        self.assertEqual(sum(len(batch) for batch in batches), 300_000)


class Process(Case):
    def test_ctrl_c_cancels_and_other_threads_run_meanwhile(self):
        # A shell starts its background jobs with the signal ignored.
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        # The timer's thread needs the interpreter's lock to send the signal.
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        self.assertRaises(KeyboardInterrupt, self.db.execute, ENDLESS)
        self.assertEqual(self.one("SELECT 1"), (1,))

    def test_another_thread_may_close_the_connection(self):
        threading.Timer(0.2, self.db.close).start()
        self.assertRaises(minisql.InterfaceError, self.db.execute, ENDLESS)

    def test_a_forked_child_is_refused_and_exit_does_not_wait(self):
        script = f"""
import minisql, os
db = minisql.connect({str(CHECKOUT / "testdata/warehouse")!r})
unread = db.execute({MANY!r})
if os.fork() == 0:
    try:
        db.execute("SELECT 1")
    except minisql.InterfaceError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60, check=True)
        self.assertIn("forked", done.stdout)
