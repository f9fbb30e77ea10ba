"""Runs a server on free ports of loopback, with its data in a temporary folder."""

import contextlib
import json
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

HOST = "127.0.0.1"
QUICK_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
START_SECONDS = 180


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def connect(port: int) -> None:
    socket.create_connection((HOST, port), timeout=5).close()


def request(method: str, url: str, body: object = None, headers: Mapping[str, str] | None = None) -> None:
    data = None if body is None else json.dumps(body).encode()
    call = urllib.request.Request(url, data, {"Content-Type": "application/json", **(headers or {})}, method=method)
    urllib.request.urlopen(call, timeout=30).close()


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="server-") as folder:
        yield Path(folder).resolve()


@contextlib.contextmanager
def running(command: list[str], work: Path, probe: Callable[[], None]) -> Iterator[None]:
    """Run a server in work. It has started once probe no longer raises OSError."""
    log = work / "server.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=work, stdin=subprocess.DEVNULL, stdout=output, stderr=output) as server,
    ):
        try:
            _await_start(server, log, probe)
            yield
        finally:
            server.kill()  # its data is thrown away


def _await_start(server: subprocess.Popen[bytes], log: Path, probe: Callable[[], None]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            probe()
            return
        time.sleep(0.2)
    raise RuntimeError(f"a server did not start:\n{log.read_text(errors='replace')[-4000:]}")
