"""A mock of Hive 3's metastore, in memory, with just enough for Trino 434 to write ACID tables in the schema default.

The real metastore among Spark's jars has no write IDs. Thrift's bindings come with pyiceberg.
"""

import contextlib
import socketserver
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from catalog_servers import Server
from catalog_transactions import Transactions
from hive_metastore import ThriftHiveMetastore, ttypes
from loopback import HOST
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TTransport import TFileObjectTransport, TTransportException

SCHEMA = "default"


class MockMetastore(Transactions):
    """The methods have the names of Thrift's calls. Partition values must need no escapes."""

    def __init__(self, warehouse: str) -> None:
        super().__init__()
        self.warehouse = warehouse
        self.tables: dict[str, Any] = {}
        self.partitions: dict[str, dict[str, Any]] = {}

    def get_all_databases(self) -> list[str]:
        return [SCHEMA]

    def get_database(self, _name: str) -> Any:
        return ttypes.Database(SCHEMA, "", self.warehouse, {})

    def get_all_tables(self, _schema: str) -> list[str]:
        return sorted(self.tables)

    def create_table(self, table: Any) -> None:
        table.sd.location = table.sd.location or f"{self.warehouse}/{table.tableName}"
        self.tables[table.tableName] = table
        self.partitions[table.tableName] = {}

    def get_table(self, _schema: str, name: str) -> Any:
        table = self._table(name)
        if table.parameters.get("transactional") == "true":
            raise ttypes.MetaException("a client without capabilities cannot get a transactional table")
        return table

    def get_table_req(self, request: Any) -> Any:
        if request.capabilities is None:
            return ttypes.GetTableResult(self.get_table(request.dbName, request.tblName))
        return ttypes.GetTableResult(self._table(request.tblName))

    def get_table_objects_by_name_req(self, request: Any) -> Any:
        return ttypes.GetTablesResult([self.tables[name] for name in request.tblNames if name in self.tables])

    def alter_table_with_environment_context(self, _schema: str, name: str, table: Any, _context: Any) -> None:
        self.tables[name] = table

    def alter_table_req(self, request: Any) -> Any:
        self.tables[request.tableName] = request.table
        return ttypes.AlterTableResponse()

    def add_partitions(self, partitions: list[Any]) -> int:
        for partition in partitions:
            self.partitions[partition.tableName][self._partition_name(partition.tableName, partition.values)] = (
                partition
            )
        return len(partitions)

    def alter_partition(self, _schema: str, _table: str, partition: Any) -> None:
        self.add_partitions([partition])

    def alter_partitions_req(self, request: Any) -> Any:
        self.add_partitions(request.partitions)
        return ttypes.AlterPartitionsResponse()

    def get_partition(self, _schema: str, table: str, values: list[str]) -> Any:
        name = self._partition_name(table, values)
        if name not in self.partitions[table]:
            raise ttypes.NoSuchObjectException(f"no partition {name}")
        return self.partitions[table][name]

    def get_partition_names(self, _schema: str, table: str, _most: int) -> list[str]:
        return sorted(self.partitions[table])

    def get_partition_names_ps(self, _schema: str, table: str, values: list[str], _most: int) -> list[str]:
        return sorted(
            name
            for name, partition in self.partitions[table].items()
            if all(wanted in ("", value) for wanted, value in zip(values, partition.values, strict=False))
        )

    def get_partitions_by_filter(self, *_arguments: Any) -> list[Any]:
        raise ttypes.MetaException("the mock has no filters")

    def get_partitions_by_names(self, _schema: str, table: str, names: list[str]) -> list[Any]:
        return [self.partitions[table][name] for name in names if name in self.partitions[table]]

    def get_table_statistics_req(self, _request: Any) -> Any:
        return ttypes.TableStatsResult([])

    def get_partitions_statistics_req(self, _request: Any) -> Any:
        return ttypes.PartitionsStatsResult({})

    def lock(self, request: Any) -> Any:
        return ttypes.LockResponse(request.txnid, ttypes.LockState.ACQUIRED)

    def heartbeat_txn_range(self, _request: Any) -> Any:
        return ttypes.HeartbeatTxnRangeResponse(set(), set())

    def get_config_value(self, name: str, default: str | None) -> str:
        return "300s" if "timeout" in name else default or "false"

    def set_ugi(self, user: str, groups: list[str]) -> list[str]:
        return [*groups, user]

    def add_dynamic_partitions(self, _request: Any) -> None:
        """Only the compactor needs them."""

    def _table(self, name: str) -> Any:
        if name not in self.tables:
            raise ttypes.NoSuchObjectException(f"no table {name}")
        return self.tables[name]

    def _partition_name(self, table: str, values: list[str]) -> str:
        keys = self.tables[table].partitionKeys
        return "/".join(f"{key.name}={value}" for key, value in zip(keys, values, strict=True))


@contextlib.contextmanager
def mock_metastore() -> Iterator[tuple[Server, MockMetastore]]:
    class Connection(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            protocol = TBinaryProtocol(TFileObjectTransport(self.request.makefile("rwb")))
            with contextlib.suppress(EOFError, ConnectionError, TTransportException):
                while True:
                    processor.process(protocol, protocol)

    with tempfile.TemporaryDirectory() as folder, socketserver.ThreadingTCPServer((HOST, 0), Connection) as server:
        mock = MockMetastore(Path(folder).resolve().as_uri())
        processor = ThriftHiveMetastore.Processor(mock)
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever).start()
        try:
            yield Server(f"thrift://{HOST}:{server.server_address[1]}", mock.warehouse), mock
        finally:
            server.shutdown()
