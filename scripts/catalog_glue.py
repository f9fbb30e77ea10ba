"""Hive tables in Glue, whose records boto3 writes, and whose files pyarrow does."""

import io
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

import boto3
import pyarrow as pa
from catalog_servers import BUCKET, Server
from pyarrow import orc

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
ORC = {
    "InputFormat": "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat",
    "SerdeInfo": {"SerializationLibrary": "org.apache.hadoop.hive.ql.io.orc.OrcSerde"},
}
TEXT = {
    "InputFormat": "org.apache.hadoop.mapred.TextInputFormat",
    "SerdeInfo": {"SerializationLibrary": "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"},
}
COLUMNS = [{"Name": "id", "Type": "bigint"}]


class GlueTables:
    schema = "crm"

    def __init__(self, server: Server) -> None:
        session = boto3.Session()
        self._glue = session.client("glue", endpoint_url=server.aws_endpoint)
        self._s3 = session.client("s3", endpoint_url=server.aws_endpoint)
        self._glue.create_database(DatabaseInput={"Name": self.schema})

    def create(self, name: str, files: Sequence[range]) -> str:
        folder = f"{self.schema}/{name}"
        for number, ids in enumerate(files):
            self._write(f"{folder}/{number:06}_0", ids)
        self._register(name, StorageDescriptor=_storage(folder))
        return _url(folder)

    def rename(self, old: str, new: str) -> None:
        """Glue cannot rename, so its users copy the record."""
        record = self._glue.get_table(DatabaseName=self.schema, Name=old)["Table"]
        self._register(new, StorageDescriptor=record["StorageDescriptor"])
        self.drop(old)

    def drop(self, name: str) -> None:
        self._glue.delete_table(DatabaseName=self.schema, Name=name)

    def names(self) -> list[str]:
        return [table["Name"] for table in self._glue.get_tables(DatabaseName=self.schema)["TableList"]]

    def create_partitioned(self, name: str, partitions: Mapping[str | None, range]) -> str:
        folder = f"{self.schema}/{name}"
        self._register(name, StorageDescriptor=_storage(folder), PartitionKeys=[{"Name": "k", "Type": "string"}])
        for value, ids in partitions.items():
            text = NULL_PARTITION if value is None else value
            self._add_partition(name, text, f"{folder}/k={quote(text, safe=' +')}", ids)
        return _url(folder)

    def add_partition_elsewhere(self, name: str, value: str, ids: range) -> None:
        self._add_partition(name, value, f"elsewhere/{name}/k=other", ids)

    def drop_partition(self, name: str, value: str) -> None:
        self._glue.delete_partition(DatabaseName=self.schema, TableName=name, PartitionValues=[value])

    def create_view(self, name: str) -> None:
        query = "SELECT 1 AS id"
        self._register(name, TableType="VIRTUAL_VIEW", ViewOriginalText=query, StorageDescriptor={"Columns": COLUMNS})

    def create_text_table(self, name: str) -> None:
        folder = f"{self.schema}/{name}"
        self._s3.put_object(Bucket=BUCKET, Key=f"{folder}/000000_0", Body=b"1\n")
        self._register(name, StorageDescriptor=_storage(folder) | TEXT)

    def _register(self, name: str, **record: Any) -> None:
        table = {"Name": name, "TableType": "EXTERNAL_TABLE", **record}
        self._glue.create_table(DatabaseName=self.schema, TableInput=table)

    def _add_partition(self, name: str, value: str, folder: str, ids: range) -> None:
        self._write(f"{folder}/000000_0", ids)
        partition = {"Values": [value], "StorageDescriptor": _storage(folder)}
        self._glue.create_partition(DatabaseName=self.schema, TableName=name, PartitionInput=partition)

    def _write(self, key: str, ids: range) -> None:
        file = io.BytesIO()
        orc.write_table(pa.table({"id": ids}), file)
        self._s3.put_object(Bucket=BUCKET, Key=key, Body=file.getvalue())


def _url(folder: str) -> str:
    return f"s3://{BUCKET}/{folder}"


def _storage(folder: str) -> dict[str, Any]:
    return {"Columns": COLUMNS, "Location": _url(folder), **ORC}
