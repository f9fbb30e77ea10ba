"""Count the requests and time the benchmark's queries with data and indexes on S3. Run it under scripts/with_s3."""

import argparse
import asyncio
import dataclasses
import os
import pathlib
import statistics
import subprocess
import sys
import threading
import urllib.parse
import uuid

from program import Minisql, Result
from query import BenchError
from workload import WORK

UPLOAD = pathlib.Path(__file__).resolve().parent.parent / "scripts" / "s3_upload"
TURNS = {"point_id": 15, "point_email": 15, "absent_id": 15, "in_100": 3, "scan_int": 3, "scan_text": 3, "group_by": 3}
DELAY_MS = 30
MOST_LOOKUP_REQUESTS = 15


@dataclasses.dataclass(frozen=True)
class MinisqlOnS3(Minisql):
    """Reads a copy of the lake, and keeps the indexes in their default place inside it."""

    warehouse: str

    def command(self, *flags: str) -> list[str]:
        return [str(self.binary), f"--warehouse={self.warehouse}", "--schema=bench", *flags]


async def relay(source: asyncio.StreamReader, target: asyncio.StreamWriter, delay_ms: int) -> None:
    try:
        while data := await source.read(1 << 20):
            await asyncio.sleep(delay_ms / 1000)
            target.write(data)
            await target.drain()
    except ConnectionError:
        pass  # a client may exit with its connections open
    finally:
        target.close()


def start_slow_proxy(endpoint: str) -> str:
    """Start a proxy that holds back what clients send. A query's request arrives in one piece, so it waits once."""
    server = urllib.parse.urlsplit(endpoint)

    async def serve(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        from_server, to_server = await asyncio.open_connection(server.hostname, server.port, limit=1 << 20)
        await asyncio.gather(relay(from_client, to_server, DELAY_MS), relay(from_server, to_client, 0))

    loop = asyncio.new_event_loop()
    proxy = loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"


def in_new_processes(minisql: Minisql, name: str, endpoint: str) -> list[Result]:
    os.environ["AWS_ENDPOINT_URL"] = endpoint
    return [minisql.run(WORK[name].query, range(turn, turn + 1))[0] for turn in range(TURNS[name])]


def median(results: list[Result], counter: str) -> float:
    return statistics.median(result.stats[counter] for result in results)


def measure(binary: pathlib.Path, lake: pathlib.Path, scale: float) -> None:
    endpoint, warehouse = os.environ["MINISQL_TEST_S3"], f"s3://minisql/bench-{uuid.uuid4().hex}"
    subprocess.run([UPLOAD, lake / "bench.db" / "users", f"{warehouse}/bench.db/users"], check=True)
    minisql = MinisqlOnS3(binary, lake, scale, lake, warehouse)
    for column in ("id", "email"):
        build = minisql.create_index(f"bloom ON users ({column})")
        print(f"CREATE INDEX on {column}: {build.ms / 1000:.1f} s", flush=True)
    proxy = start_slow_proxy(endpoint)
    print(f"\n| Query | Requests | Most | Data read (MB) | Time (ms) | With {DELAY_MS} ms a request |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in TURNS:
        direct, slow = in_new_processes(minisql, name, endpoint), in_new_processes(minisql, name, proxy)
        requests, most = median(direct, "requests"), max(result.stats["requests"] for result in direct)
        print(
            f"| `{name}` | {requests:.0f} | {most} | {median(direct, 'bytes_read') / 1e6:.1f} "
            f"| {median(direct, 'elapsed_ms'):.0f} | {median(slow, 'elapsed_ms'):.0f} |",
            flush=True,
        )
        if name == "point_id" and most > MOST_LOOKUP_REQUESTS:
            raise BenchError(f"a lookup made {most} requests, which is more than {MOST_LOOKUP_REQUESTS}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=pathlib.Path)
    parser.add_argument("lake", type=pathlib.Path, help="a folder in which make_lake.py has written users")
    parser.add_argument("--scale", type=float, default=1, help="the one that the lake was written with")
    args = parser.parse_args()
    if "MINISQL_TEST_S3" not in os.environ:
        parser.error("run this under scripts/with_s3")
    try:
        measure(args.binary.resolve(), args.lake, args.scale)
    except BenchError as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
