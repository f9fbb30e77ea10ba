"""Iceberg tables that pyiceberg writes, in any of the catalogs."""

import re
from collections.abc import Sequence
from typing import Any

import catalog_tables
import pyarrow as pa
from catalog_client import Minisql, expect
from catalog_servers import REGION, Server
from pyiceberg.catalog.glue import GlueCatalog
from pyiceberg.catalog.hive import HiveCatalog
from pyiceberg.catalog.rest import RestCatalog

COLUMNS = pa.schema([("id", pa.int64())])


class IcebergTables:
    def __init__(self, server: Server, schema: str = "ice") -> None:
        self.schema = schema
        self.catalog = _connect(server)
        self.catalog.create_namespace(self.schema)

    def create(self, name: str, files: Sequence[range]) -> str:
        table = self.catalog.create_table((self.schema, name), COLUMNS)
        for ids in files:
            table.append(pa.table([ids], COLUMNS))
        return str(table.location())

    def rename(self, old: str, new: str) -> None:
        self.catalog.rename_table((self.schema, old), (self.schema, new))

    def drop(self, name: str) -> None:
        self.catalog.drop_table((self.schema, name))

    def names(self) -> list[str]:
        return [name for _, name in self.catalog.list_tables(self.schema)]


def _connect(server: Server) -> Any:
    if server.aws_endpoint is None:
        return HiveCatalog("checks", uri=server.url, **{"hive.hive2-compatible": "true"})
    # Without a region, pyiceberg asks Amazon for the bucket's.
    store = {"s3.endpoint": server.aws_endpoint, "s3.region": REGION}
    if server.url.startswith("glue:"):
        glue = {"glue.endpoint": server.aws_endpoint, "glue.region": REGION}
        return GlueCatalog("checks", warehouse=server.warehouse, **store, **glue)
    return RestCatalog("checks", uri=server.url, **store)


def leftover_metadata_file_is_ignored(minisql: Minisql, tables: IcebergTables) -> None:
    """A commit that fails at the catalog leaves such a file. This one would have deleted the table's rows."""
    tables.create("leftover", [range(3)])
    table = tables.catalog.load_table((tables.schema, "leftover"))
    uncommitted = table.transaction()
    uncommitted.overwrite(pa.table([[7]], COLUMNS))
    folder, _, current = table.metadata_location.rpartition("/")
    leftover = folder + "/" + re.sub(r"\d+", "10099", current, count=1)
    with table.io.new_output(leftover).create() as file:
        file.write(uncommitted.table_metadata.model_dump_json().encode())
    expect(minisql.ids(f"'{leftover}'"), [7])
    expect(minisql.ids(f"{tables.schema}.leftover"), [0, 1, 2])


CHECKS = [leftover_metadata_file_is_ignored, *catalog_tables.CHECKS]
