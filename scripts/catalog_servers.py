"""Starts a catalog's server on free ports of loopback, with its data in a temporary folder.

The metastore needs a JDK's java on PATH, Glue needs moto, and the REST catalog needs weed on PATH.
"""

import contextlib
import json
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from loopback import HOST, QUICK_JVM, connect, free_ports, request, running, scratch

BUCKET = "warehouse"  # the only name that SeaweedFS's catalog serves without a URL prefix
ACCESS_KEY, SECRET_KEY, REGION = "test", "testsecret", "us-east-1"


@dataclass(frozen=True)
class Server:
    url: str
    """As --catalog takes it."""
    warehouse: str
    """The URL of a folder for its tables."""
    aws_endpoint: str | None = None


def isolate_environment() -> None:
    """Keep this process and its children from the user's accounts, catalogs and proxies."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "MINISQL_", "PYICEBERG_", "HADOOP_", "HIVE_", "SPARK_")):
            del os.environ[name]
    os.environ.update(
        AWS_ACCESS_KEY_ID=ACCESS_KEY,
        AWS_SECRET_ACCESS_KEY=SECRET_KEY,
        AWS_REGION=REGION,
        AWS_DEFAULT_REGION=REGION,
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        no_proxy=HOST,
    )


@contextlib.contextmanager
def metastore(spark_jars: Path, jvm_flags: Sequence[str] = QUICK_JVM) -> Iterator[Server]:
    """Hive 2.3's metastore from Spark's jars, on Derby in memory. It has transactions, but no write IDs."""
    [port] = free_ports(1)
    with scratch() as work:
        warehouse = work / "warehouse"
        warehouse.mkdir()
        settings = {
            "java.net.preferIPv4Stack": "true",
            "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
            "datanucleus.schema.autoCreateAll": "true",
            "datanucleus.connectionPoolingType": "DBCP",
            "hive.metastore.schema.verification": "false",
            "hive.metastore.disallow.incompatible.col.type.changes": "false",
            "hive.metastore.warehouse.dir": warehouse.as_uri(),
        }
        command = ["java", "-Xmx2g", *jvm_flags, "-cp", f"{spark_jars}/*"]
        command += [f"-D{name}={value}" for name, value in settings.items()]
        command += [str(Path(__file__).resolve().with_name("Metastore.java")), HOST, str(port)]
        with running(command, work, lambda: connect(port)):
            yield Server(f"thrift://{HOST}:{port}", warehouse.as_uri())


@contextlib.contextmanager
def glue() -> Iterator[Server]:
    """moto, which mocks Glue and S3 on one port, with an empty bucket. Its Glue ignores paging and segments."""
    [port] = free_ports(1)
    endpoint = f"http://{HOST}:{port}"
    command = [sys.executable, "-m", "moto.server", "--host", HOST, "--port", str(port)]
    with scratch() as work, running(command, work, lambda: request("PUT", f"{endpoint}/{BUCKET}")):
        yield Server("glue://", f"s3://{BUCKET}", endpoint)


@contextlib.contextmanager
def rest() -> Iterator[Server]:
    """SeaweedFS: an Iceberg REST catalog, and the S3 store that holds its tables."""
    flags = [f"{part}.{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("port", "port.grpc")]
    flags.append("s3.port.iceberg")
    ports = dict(zip(flags, free_ports(len(flags)), strict=True))
    endpoint = f"http://{HOST}:{ports['s3.port']}"

    def make_bucket() -> None:
        connect(ports["s3.port.iceberg"])
        request("GET", f"http://{HOST}:{ports['master.port']}/dir/assign")  # fails until a volume can be written
        request("POST", endpoint, {"name": BUCKET}, {"X-Amz-Target": "S3Tables.CreateTableBucket"})

    # Clients sign their S3 requests but not their catalog requests, so both kinds are let in.
    identities = [
        {"name": "test", "actions": ["Admin"], "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]},
        {"name": "anonymous", "actions": ["Admin"]},
    ]
    with scratch() as work:
        (work / "s3.json").write_text(json.dumps({"identities": identities}))
        command = [
            "weed",
            "server",
            "-s3",
            "-s3.config=s3.json",
            f"-dir={work}",
            f"-ip={HOST}",
            f"-ip.bind={HOST}",
            f"-s3.ip.bind={HOST}",
            f"-filer.localSocket={work}/filer.sock",
            f"-s3.localSocket={work}/s3.sock",
            "-master.telemetry=false",
            "-master.volumeSizeLimitMB=256",
            "-volume.max=64",
            *(f"-{flag}={port}" for flag, port in ports.items()),
        ]
        with running(command, work, make_bucket):
            yield Server(f"http://{HOST}:{ports['s3.port.iceberg']}", f"s3://{BUCKET}", endpoint)
