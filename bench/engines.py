"""Start ClickHouse, or Spark or Trino on loopback, for one run. The last two come from conda-forge."""

import contextlib
import decimal
import json
import os
import pathlib
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from typing import Any

RunSQL = Callable[[str], list[list[Any]]]

START_SECONDS = 300
SPARK_SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.memory": "4g",
    "spark.sql.shuffle.partitions": str(os.cpu_count()),
}


@contextlib.contextmanager
def clickhouse() -> Iterator[RunSQL]:
    """Yield a function that returns a statement's rows. NODE_PATH must lead to npm's chdb."""

    def run(sql: str) -> list[list[object]]:
        assert node.stdin and node.stdout
        print(sql, file=node.stdin, flush=True)
        rows: list[list[object]] = []
        for line in node.stdout:
            if line == "\n":
                return rows
            rows.append(json.loads(line, parse_float=decimal.Decimal))
        raise RuntimeError(f"ClickHouse failed in {sql}")

    command = ["node", str(pathlib.Path(__file__).with_name("clickhouse.js"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node:
        yield run


@contextlib.contextmanager
def spark(**settings: str) -> Iterator[Any]:
    """Yield a local SparkSession. Needs pyspark, and java on PATH."""
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.sql import SparkSession

    session = SparkSession.builder.master("local[*]").config(map=SPARK_SETTINGS | settings).getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    try:
        yield session
    finally:
        session.stop()


@contextlib.contextmanager
def trino(
    metastore: str | pathlib.Path | None = None, catalogs: Mapping[str, str] | None = None, session: str = ""
) -> Iterator[RunSQL]:
    """Yield a function that returns a statement's rows, or raises RuntimeError. Needs trino-server on PATH.

    `catalogs` maps the names of catalogs beside `hive` to the text of their properties files.
    """
    program = shutil.which("trino-server")
    if program is None:
        raise RuntimeError("trino-server is not on PATH")
    install = pathlib.Path(program).parent.parent / "opt/trino-server"
    with tempfile.TemporaryDirectory() as scratch:
        home = pathlib.Path(scratch)
        port = _free_port()
        _configure(home, install, port, {"hive": _hive_catalog(metastore or home / "metastore"), **(catalogs or {})})
        run = _client(port, session)
        log = home / "server.log"
        command = [f"{install}/bin/launcher", "run", f"--etc-dir={home}/etc", f"--data-dir={home}/data"]
        with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT) as server:
            try:
                _await_start(server, log, run)
                yield run
            finally:
                server.terminate()


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _hive_catalog(metastore: str | pathlib.Path) -> str:
    return (
        f"connector.name=hive\nhive.metastore=file\nhive.metastore.catalog.dir=file://{metastore}\n"
        "hive.security=allow-all\nhive.orc.bloom-filters.enabled=true\nhive.orc.use-column-names=true\n"
        "hive.timestamp-precision=MICROSECONDS\nhive.max-partitions-per-writers=200\n"
    )


def iceberg_catalog(metastore: str | pathlib.Path) -> dict[str, str]:
    """The `catalogs` with which Trino writes Iceberg tables on the local disk."""
    return {
        "iceberg": "connector.name=iceberg\niceberg.catalog.type=TESTING_FILE_METASTORE\n"
        f"hive.metastore.catalog.dir=file://{metastore}\niceberg.max-partitions-per-writer=5000\n"
    }


def delta_catalog(metastore: str | pathlib.Path) -> dict[str, str]:
    """The `catalogs` with which Trino registers and reads Delta tables on the local disk."""
    return {
        "delta": "connector.name=delta_lake\nhive.metastore=file\n"
        f"hive.metastore.catalog.dir=file://{metastore}\ndelta.register-table-procedure.enabled=true\n"
    }


def _configure(home: pathlib.Path, install: pathlib.Path, port: int, catalogs: Mapping[str, str]) -> None:
    (home / "etc/catalog").mkdir(parents=True)
    (home / "plugin").mkdir()
    for plugin in ("hive", "iceberg", "tpch", *(["delta-lake"] if "delta" in catalogs else [])):
        (home / "plugin" / plugin).symlink_to(install / "plugin" / plugin)
    for name, properties in catalogs.items():
        (home / f"etc/catalog/{name}.properties").write_text(properties)
    (home / "etc/jvm.config").write_text("-Xmx6G\n-Djdk.attach.allowAttachSelf=true\n-Duser.timezone=UTC\n")
    (home / "etc/node.properties").write_text(
        f"node.environment=bench\nnode.bind-ip=127.0.0.1\nnode.internal-address=127.0.0.1\nplugin.dir={home}/plugin\n"
    )
    (home / "etc/config.properties").write_text(
        f"http-server.http.port={port}\ndiscovery.uri=http://127.0.0.1:{port}\n"
    )


def _client(port: int, session: str) -> RunSQL:
    def run(sql: str) -> list[list[Any]]:
        headers = {"X-Trino-User": "bench", "X-Trino-Session": session}
        request = urllib.request.Request(f"http://127.0.0.1:{port}/v1/statement", sql.encode(), headers)
        rows: list[list[Any]] = []
        while request:
            with urllib.request.urlopen(request) as response:
                page = json.load(response)
            if "error" in page:
                raise RuntimeError(page["error"]["message"])
            rows += page.get("data", [])
            request = page.get("nextUri")
        return rows

    return run


def _await_start(server: subprocess.Popen[bytes], log: pathlib.Path, run: RunSQL) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        # The server takes statements some seconds before it has a node to run them on.
        if "SERVER STARTED" in log.read_text():
            with contextlib.suppress(RuntimeError):
                if run("SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'") == [[1]]:
                    time.sleep(6)  # the scheduler caches its node list for 5 s
                    return
        time.sleep(0.5)
    raise RuntimeError(f"Trino did not start:\n{log.read_text()[-2000:]}")
