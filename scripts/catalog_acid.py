"""ACID tables in the mock metastore, with open and aborted writes. pyarrow or Trino writes their files."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

import pyarrow as pa
from catalog_client import Minisql, expect
from catalog_mock_metastore import SCHEMA, MockMetastore
from catalog_servers import Server
from catalog_transactions import State
from hive_metastore import ttypes
from pyarrow import orc

sys.path.append(str(Path(__file__).resolve().parent.parent / "bench"))
import engines

INSERT, DELETE = 0, 2
FIRST_BUCKET = 1 << 29  # with the version of its encoding
EVENTS = pa.schema(
    [
        ("operation", pa.int32()),
        ("originalTransaction", pa.int64()),
        ("bucket", pa.int32()),
        ("rowId", pa.int64()),
        ("currentTransaction", pa.int64()),
        ("row", pa.struct([("id", pa.int64())])),
    ]
)


class AcidTables(Protocol):
    """Each insert and delete is a transaction that commits."""

    mock: MockMetastore

    def create(self, name: str) -> None: ...

    def insert(self, name: str, ids: list[int]) -> None: ...

    def delete(self, name: str, key: int) -> None: ...


class ArrowAcidTables:
    def __init__(self, mock: MockMetastore) -> None:
        self.mock = mock
        self._row_ids: dict[tuple[str, int], tuple[int, int]] = {}

    def create(self, name: str) -> None:
        storage = ttypes.StorageDescriptor(
            cols=[ttypes.FieldSchema("id", "bigint")],
            inputFormat="org.apache.hadoop.hive.ql.io.orc.OrcInputFormat",
            serdeInfo=ttypes.SerDeInfo(serializationLib="org.apache.hadoop.hive.ql.io.orc.OrcSerde"),
        )
        parameters = {"transactional": "true"}
        self.mock.create_table(ttypes.Table(name, SCHEMA, sd=storage, parameters=parameters, tableType="MANAGED_TABLE"))

    def insert(self, name: str, ids: list[int]) -> None:
        with self._transaction(name) as write:
            self._row_ids |= {(name, key): (write, row) for row, key in enumerate(ids)}
            events = [(INSERT, write, FIRST_BUCKET, row, write, {"id": key}) for row, key in enumerate(ids)]
            self._write(name, f"delta_{write:07}_{write:07}_0000", events)

    def delete(self, name: str, key: int) -> None:
        inserted_by, row = self._row_ids[name, key]
        with self._transaction(name) as write:
            event = (DELETE, inserted_by, FIRST_BUCKET, row, write, None)
            self._write(name, f"delete_delta_{write:07}_{write:07}_0000", [event])

    @contextlib.contextmanager
    def _transaction(self, name: str) -> Iterator[int]:
        # Transactions on other tables keep the two kinds of ID apart.
        *others, txn = self.mock.open_txns(ttypes.OpenTxnRequest(num_txns=3)).txn_ids
        self.mock.abort_txn(ttypes.AbortTxnRequest(others[0]))
        allocated = self.mock.allocate_table_write_ids(ttypes.AllocateTableWriteIdsRequest(SCHEMA, name, [txn]))
        yield allocated.txnToWriteIds[0].writeId
        self.mock.commit_txn(ttypes.CommitTxnRequest(txn))

    def _write(self, name: str, delta: str, events: Sequence[tuple[object, ...]]) -> None:
        folder = Path(self.mock.tables[name].sd.location.removeprefix("file://"), delta)
        folder.mkdir(parents=True)
        orc.write_table(pa.table(list(zip(*events, strict=True)), EVENTS), folder / "bucket_00000")


class TrinoAcidTables:
    def __init__(self, mock: MockMetastore, run: engines.RunSQL) -> None:
        self.mock = mock
        self._run = run

    def create(self, name: str) -> None:
        properties = "format = 'ORC', transactional = true, partitioned_by = ARRAY['k']"
        self._run(f"CREATE TABLE acid.{SCHEMA}.{name} (id bigint, k bigint) WITH ({properties})")

    def insert(self, name: str, ids: list[int]) -> None:
        self._run(f"INSERT INTO acid.{SCHEMA}.{name} SELECT id, id / 100 FROM UNNEST(ARRAY{ids}) AS t (id)")

    def delete(self, name: str, key: int) -> None:
        expect(self._run(f"DELETE FROM acid.{SCHEMA}.{name} WHERE id = {key}"), [[1]])


@contextlib.contextmanager
def trino_tables(server: Server, mock: MockMetastore) -> Iterator[TrinoAcidTables]:
    properties = f"connector.name=hive\nhive.metastore.uri={server.url}\nhive.security=allow-all\n"
    with engines.trino(catalogs={"acid": properties + "hive.collect-column-statistics-on-write=false\n"}) as run:
        yield TrinoAcidTables(mock, run)


def only_committed_writes_show(minisql: Minisql, tables: AcidTables) -> None:
    name, table = "events", f'"{SCHEMA}".events'

    def leave_last_write(state: State) -> int:
        """Its files are as a writer leaves them just before its commit."""
        txn = tables.mock.writers[f"{SCHEMA}.{name}"][-1]
        tables.mock.states[txn] = state
        return txn

    def expect_ids(wanted: list[int]) -> None:
        expect(minisql.ids(table), wanted)
        expect(minisql.ids(table, "id IN (1, 2, 3, 4, 5, 6, 7, 101, 102, 103)"), wanted)
        expect(minisql.query(f"SELECT count(*) FROM {table}").tuples(), [(len(wanted),)])

    tables.create(name)
    tables.insert(name, [1, 2, 3, 4, 101])
    tables.insert(name, [5, 102])
    leave_last_write(State.ABORTED)
    tables.insert(name, [6, 103])
    open_insert = leave_last_write(State.OPEN)
    tables.delete(name, 1)
    leave_last_write(State.ABORTED)
    tables.delete(name, 2)
    open_delete = leave_last_write(State.OPEN)
    tables.delete(name, 3)
    tables.insert(name, [7])
    expect_ids([1, 2, 4, 7, 101])

    minisql.query(f"CREATE INDEX by_id USING bloom ON {table} (id)")
    expect_ids([1, 2, 4, 7, 101])
    minisql.query(f"SELECT id FROM {table} WHERE id = 50").expect_counters(stripes_read=0, files_unindexed=0)

    # No file changes at a commit.
    tables.mock.commit_txn(ttypes.CommitTxnRequest(open_insert))
    expect_ids([1, 2, 4, 6, 7, 101, 103])
    tables.mock.commit_txn(ttypes.CommitTxnRequest(open_delete))
    expect_ids([1, 4, 6, 7, 101, 103])


CHECKS = [only_committed_writes_show]
