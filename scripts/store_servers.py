"""Runs a command beside a new store on loopback, whose URL is in MINISQL_TEST_STORE.

Each server is installed on first use: Azurite with npm, fake-gcs-server with go, and Hadoop with micromamba.
"""

import argparse
import base64
import contextlib
import email.utils
import hmac
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from loopback import HOST, QUICK_JVM, connect, free_ports, request, running, scratch

Environment = dict[str, str]
BUCKET = "minisql"
ACCOUNT, KEY = "devstoreaccount1", b"test"


def installed(proof: Path, command: list[str], **variables: str) -> Path:
    if not proof.exists():
        subprocess.run(command, env=os.environ | variables, stdout=sys.stderr, check=True)
    return proof


def create_container(endpoint: str) -> None:
    headers = {"x-ms-date": email.utils.formatdate(usegmt=True), "x-ms-version": "2021-08-06"}
    lines = ["PUT", *[""] * 4, "application/json", *[""] * 6, *(f"{name}:{value}" for name, value in headers.items())]
    signed = "\n".join([*lines, f"/{ACCOUNT}/{ACCOUNT}/{BUCKET}", "restype:container"])
    signature = base64.b64encode(hmac.digest(KEY, signed.encode(), "sha256")).decode()
    headers["Authorization"] = f"SharedKey {ACCOUNT}:{signature}"
    request("PUT", f"{endpoint}/{BUCKET}?restype=container", headers=headers)


@contextlib.contextmanager
def azure(tools: Path) -> Iterator[Environment]:
    """Azurite, which checks signatures. It has no hierarchical namespace."""
    prefix = tools / "azurite"
    install = ["npm", "install", "--silent", "--no-audit", "--ignore-scripts", f"--prefix={prefix}", "azurite@3.37.0"]
    program = installed(prefix / "node_modules/.bin/azurite-blob", install)
    [port] = free_ports(1)
    endpoint, key = f"http://{HOST}:{port}/{ACCOUNT}", base64.b64encode(KEY).decode()
    command = ["env", f"AZURITE_ACCOUNTS={ACCOUNT}:{key}", str(program), "--blobHost", HOST, "--blobPort", str(port)]
    command += ["--disableTelemetry", "--skipApiVersionCheck", "--inMemoryPersistence", "--silent"]
    with scratch() as work, running(command, work, lambda: connect(port)):
        create_container(endpoint)
        yield {
            "AZURE_STORAGE_CONNECTION_STRING": f"AccountName={ACCOUNT};AccountKey={key};BlobEndpoint={endpoint}",
            "MINISQL_TEST_STORE": f"abfss://{BUCKET}@{ACCOUNT}.dfs.core.windows.net",
        }


@contextlib.contextmanager
def gcs(tools: Path) -> Iterator[Environment]:
    install = ["go", "install", "github.com/fsouza/fake-gcs-server@v1.56.1"]
    program = installed(tools / "gcs/bin/fake-gcs-server", install, GOBIN=str(tools / "gcs/bin"))
    [port] = free_ports(1)
    url = f"http://{HOST}:{port}"
    command = [str(program), "-scheme=http", "-backend=memory", f"-host={HOST}", f"-port={port}", "-log-level=error"]
    with scratch() as work, running(command, work, lambda: request("POST", f"{url}/storage/v1/b", {"name": BUCKET})):
        yield {"STORAGE_EMULATOR_HOST": url, "MINISQL_TEST_STORE": f"gs://{BUCKET}"}


def from_conda(prefix: Path, package: str, proof: str) -> Path:
    return installed(prefix / proof, ["micromamba", "create", "-yq", "-p", str(prefix), "-c", "conda-forge", package])


@contextlib.contextmanager
def hdfs(tools: Path, security: Environment | None = None, java_flags: Sequence[str] = ()) -> Iterator[Environment]:
    """The daemons in Trino's jar of Hadoop 3.3. The folder /striped has erasure coding."""
    jars = from_conda(tools / "trino", "trino-server=434", "opt/trino-server/plugin/hive/hdfs")
    java = tools / "trino/lib/jvm/bin"
    [port] = free_ports(1)
    with scratch() as work:
        classes = f"{work}/classes:{jars}/*"
        sources = sorted(Path(__file__).resolve().with_name("hdfs").glob("*.java"))
        subprocess.run([java / "javac", "-proc:none", "-cp", classes, "-d", work / "classes", *sources], check=True)
        settings = {
            "fs.defaultFS": f"hdfs://{HOST}:{port}",
            "hadoop.tmp.dir": str(work),
            "dfs.replication": "1",
            "dfs.blocksize": str(1 << 20),  # so that reads cross blocks
            "dfs.namenode.http-address": f"{HOST}:0",
            "dfs.namenode.metrics.logger.period.seconds": "0",  # these two need a class that the jar lacks
            "dfs.datanode.metrics.logger.period.seconds": "0",
            "dfs.datanode.hostname": HOST,
            "dfs.datanode.address": f"{HOST}:0",
            "dfs.datanode.ipc.address": f"{HOST}:0",
        } | (security or {})
        entries = [f"<property><name>{key}</name><value>{value}</value></property>" for key, value in settings.items()]
        (work / "classes/core-site.xml").write_text(f"<configuration>{''.join(entries)}</configuration>")
        command = ["env", "HADOOP_USER_NAME=test", str(java / "java"), *QUICK_JVM, *java_flags, "-cp", classes, "Hdfs"]
        with running(command, work, lambda: (work / "ready").open().close()):
            yield {
                "HADOOP_USER_NAME": "test",
                "HADOOP_CONF_DIR": str(work / "classes"),
                "MINISQL_TEST_STORE": settings["fs.defaultFS"],
            }


KERBEROS_SETTINGS = """
[libdefaults]
default_realm = {realm}
udp_preference_limit = 1
dns_lookup_kdc = false
[realms]
{realm} = {{
  kdc = {address}
  kdc_listen = {address}
  kdc_tcp_listen = {address}
  database_name = {work}/principals
  key_stash_file = {work}/stash
}}
"""


@contextlib.contextmanager
def kerberized_hdfs(tools: Path) -> Iterator[Environment]:
    """The same behind MIT's KDC, with encrypted calls and transfers. The user has run kinit."""
    programs = from_conda(tools / "krb5", "krb5", "sbin/krb5kdc").parent
    realm, [port] = "EXAMPLE.COM", free_ports(1)
    service = f"test/localhost@{realm}"
    with scratch() as work:
        settings, keytab = work / "krb5.conf", str(work / "keytab")
        settings.write_text(KERBEROS_SETTINGS.format(realm=realm, address=f"{HOST}:{port}", work=work))
        os.environ.update(KRB5_CONFIG=str(settings), KRB5_KDC_PROFILE=str(settings), KRB5CCNAME=f"FILE:{work}/tickets")
        subprocess.run([programs / "kdb5_util", "create", "-s", "-P", "test"], capture_output=True, check=True)
        for principal in (service, "test"):
            for request_line in (f"addprinc -randkey {principal}", f"ktadd -k {keytab} {principal}"):
                subprocess.run([programs / "kadmin.local", "-q", request_line], capture_output=True, check=True)
        security = {
            "hadoop.security.authentication": "kerberos",
            "hadoop.rpc.protection": "privacy",
            "dfs.block.access.token.enable": "true",
            "dfs.data.transfer.protection": "privacy",
            "dfs.http.policy": "HTTPS_ONLY",
        }
        for daemon in ("namenode", "datanode"):
            security |= {f"dfs.{daemon}.kerberos.principal": service, f"dfs.{daemon}.keytab.file": keytab}
        with running([str(programs / "krb5kdc"), "-n"], work, lambda: connect(port)):
            subprocess.run([programs.parent / "bin/kinit", "-kt", keytab, "test"], check=True)
            with hdfs(tools, security, [f"-Djava.security.krb5.conf={settings}"]) as variables:
                yield variables


def main() -> int:
    servers = {server.__name__: server for server in (azure, gcs, hdfs, kerberized_hdfs)}
    parser = argparse.ArgumentParser(prog="with_store", description=__doc__)
    parser.add_argument("--tools", type=Path, default=Path.home() / ".cache/minisql-ci", help="where servers stay")
    parser.add_argument("store", choices=servers)
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_args()
    # Nothing may reach the user's accounts, or a cloud's metadata service.
    for name in list(os.environ):
        if name.startswith(("AWS_", "AZURE_", "GOOGLE_", "HADOOP_", "MINISQL_TEST_", "STORAGE_")):
            del os.environ[name]
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    with servers[arguments.store](arguments.tools.resolve()) as variables:
        return subprocess.run(arguments.command, env=os.environ | variables, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
