"""Delta tables in a metastore and in Glue. Their logs are written here, with records like those of three engines."""

import contextlib
import io
import json
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlsplit

import boto3
import pyarrow as pa
from catalog_client import Minisql, expect
from catalog_servers import BUCKET, Server
from catalog_tables import EVEN_IDS, FILES, expect_pruned
from hive_metastore import ThriftHiveMetastore, ttypes
from pyarrow import parquet
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport

SCHEMA = "delta_lake"
PROVIDER = "spark.sql.sources.provider"
# None of the engines describes the files in the record.
INPUT_FORMAT = "org.apache.hadoop.mapred.SequenceFileInputFormat"
SERDE = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
PLACEHOLDER = ("col", "array<string>")


@dataclass(frozen=True)
class Record:
    parameters: dict[str, str]
    location: str
    options: dict[str, str]
    column: tuple[str, str] = PLACEHOLDER


def spark(location: str) -> Record:
    parameters = {PROVIDER: "delta", "spark.sql.sources.schema": '{"type":"struct","fields":[]}'}
    return Record(parameters, f"{location}-__PLACEHOLDER__", {"path": location})


def trino(location: str) -> Record:
    return Record({PROVIDER: "DELTA", "location": location}, location, {"path": location})


def athena(location: str) -> Record:
    return Record({"table_type": "DELTA"}, location, {}, ("id", "bigint"))


class Catalog(Protocol):
    def put(self, url: str, content: bytes) -> None: ...

    def register(self, name: str, record: Record) -> None: ...


class Metastore:
    def __init__(self, server: Server) -> None:
        self._address = urlsplit(server.url)
        self._call("create_database", ttypes.Database(SCHEMA, locationUri=f"{server.warehouse}/{SCHEMA}"))

    def put(self, url: str, content: bytes) -> None:
        path = Path(urlsplit(url).path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def register(self, name: str, record: Record) -> None:
        serde = ttypes.SerDeInfo(serializationLib=SERDE, parameters=record.options)
        storage = ttypes.StorageDescriptor(
            [ttypes.FieldSchema(*record.column)], record.location, INPUT_FORMAT, serdeInfo=serde
        )
        parameters = record.parameters | {"EXTERNAL": "TRUE"}
        self._call(
            "create_table", ttypes.Table(name, SCHEMA, sd=storage, parameters=parameters, tableType="EXTERNAL_TABLE")
        )

    def _call(self, method: str, argument: Any) -> None:
        with contextlib.closing(TBufferedTransport(TSocket(self._address.hostname, self._address.port))) as transport:
            transport.open()
            getattr(ThriftHiveMetastore.Client(TBinaryProtocol(transport)), method)(argument)


class Glue:
    def __init__(self, server: Server) -> None:
        session = boto3.Session()
        self._glue = session.client("glue", endpoint_url=server.aws_endpoint)
        self._s3 = session.client("s3", endpoint_url=server.aws_endpoint)
        self._glue.create_database(DatabaseInput={"Name": SCHEMA})

    def put(self, url: str, content: bytes) -> None:
        self._s3.put_object(Bucket=BUCKET, Key=urlsplit(url).path.lstrip("/"), Body=content)

    def register(self, name: str, record: Record) -> None:
        storage = {
            "Columns": [{"Name": record.column[0], "Type": record.column[1]}],
            "Location": record.location,
            "InputFormat": INPUT_FORMAT,
            "SerdeInfo": {"SerializationLibrary": SERDE, "Parameters": record.options},
        }
        table = {"Name": name, "TableType": "EXTERNAL_TABLE", "Parameters": record.parameters}
        self._glue.create_table(DatabaseName=SCHEMA, TableInput=table | {"StorageDescriptor": storage})


def write_table(catalog: Catalog, location: str) -> None:
    """Version 0 has the id 403 beside EVEN_IDS. Version 1 removes its file, which stays in the folder."""
    schema = {"type": "struct", "fields": [{"name": "id", "type": "long", "nullable": True, "metadata": {}}]}
    metadata = {"id": str(uuid.uuid4()), "format": {"provider": "parquet"}, "schemaString": json.dumps(schema)}
    first: list[dict[str, Any]] = [
        {"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}},
        {"metaData": metadata | {"partitionColumns": [], "configuration": {}}},
    ]
    for number, ids in enumerate([range(403, 404), *EVEN_IDS]):
        file = io.BytesIO()
        parquet.write_table(pa.table({"id": ids}), file)
        catalog.put(f"{location}/{number}.parquet", file.getvalue())
        added = {"path": f"{number}.parquet", "partitionValues": {}, "size": len(file.getvalue())}
        first.append({"add": added | {"modificationTime": 0, "dataChange": True}})
    for version, actions in enumerate([first, [{"remove": {"path": "0.parquet", "dataChange": True}}]]):
        commit = "".join(json.dumps(action) + "\n" for action in actions)
        catalog.put(f"{location}/_delta_log/{version:020}.json", commit.encode())


def records_of_three_engines(minisql: Minisql, catalog: Catalog) -> None:
    for record in (athena, spark, trino):
        name = record.__name__
        table, location = f"{SCHEMA}.{name}", f"{minisql.server.warehouse}/delta_tables/{name}"
        write_table(catalog, location)
        catalog.register(name, record(location))
        expect(minisql.ids(table), list(range(0, 800, 2)))
        minisql.query(f"SELECT id FROM {table} WHERE id = 402").expect_counters(files_opened=FILES)
        minisql.query(f"CREATE INDEX of_{name} USING bloom ON {table} (id)")
        expect_pruned(minisql, table, 402)
        expect_pruned(minisql, f"'{location}'", 402)
        expect(minisql.ids(table, "id = 403"), [])
        expect(minisql.ids(f"{table} FOR VERSION AS OF 0", "id = 403"), [403])
    expect(minisql.query(f"SHOW TABLES FROM {SCHEMA}").tuples(), [("athena",), ("spark",), ("trino",)])


CHECKS = [records_of_three_engines]
