"""Wall time and peak memory of whole processes."""

import dataclasses
import os
import pathlib
import shlex
import subprocess
import tempfile
import time

from query import BenchError


@dataclasses.dataclass(frozen=True)
class Usage:
    ms: float
    peak_mb: float
    lines: int


def wall_ms(command: list[str]) -> float:
    """Time from spawn to exit, with the output discarded. posix_spawn keeps Python's own share to a minimum."""
    discard = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    environment = dict(os.environb)
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(command[0], command, environment, file_actions=discard), 0)
    elapsed = time.perf_counter() - start
    if status != 0:
        raise BenchError(f"failed: {shlex.join(command)}")
    return elapsed * 1000


def piped(command: list[str], reader: list[str]) -> tuple[float, float, bytes]:
    """Give the milliseconds and the peak in MB of a command, and what a reader of its output prints."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        # GNU time starts it, since a direct child would inherit Python's peak memory.
        with subprocess.Popen(["time", "-f", "%M", "-o", report.name, *command], stdout=subprocess.PIPE) as child:
            printed = subprocess.check_output(reader, stdin=child.stdout)
        elapsed = time.perf_counter() - start
        if child.returncode != 0:
            raise BenchError(f"failed: {shlex.join(command)}")
        return elapsed * 1000, int(report.read()) * 1024 / 1e6, printed


def usage(command: list[str]) -> Usage:
    ms, peak_mb, lines = piped(command, ["wc", "-l"])
    return Usage(ms, peak_mb, int(lines))


def warm(*folders: pathlib.Path) -> None:
    """Read every file, since a system may drop from its page cache what lay idle while another engine was timed."""
    buffer = bytearray(1 << 20)
    for folder in folders:
        for path in filter(pathlib.Path.is_file, folder.rglob("*")):
            with path.open("rb", buffering=0) as file:
                while file.readinto(buffer):
                    pass
