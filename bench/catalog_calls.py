"""Record a client's exchanges with a metastore, and time them again with no client's work in between."""

import contextlib
import dataclasses
import select
import socket
import socketserver
import threading
import time
from collections.abc import Iterator
from urllib.parse import urlsplit

from query import BenchError

TIMEOUT_SECONDS = 120


@dataclasses.dataclass
class Exchange:
    request: bytes = b""
    answer_size: int = 0


def connect(url: str) -> socket.socket:
    address = urlsplit(url)
    connection = socket.create_connection((address.hostname, address.port or 0), TIMEOUT_SECONDS)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return connection


@contextlib.contextmanager
def recorder(url: str) -> Iterator[tuple[str, list[Exchange]]]:
    """Yield a URL that leads to the metastore, and the growing list of the exchanges through it."""
    exchanges: list[Exchange] = []

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            client, current = self.request, None
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            with connect(url) as server:
                while True:
                    sender = select.select([client, server], [], [])[0][0]
                    data = sender.recv(1 << 20)
                    if not data:
                        return
                    if current is None or sender is client and current.answer_size:
                        current = Exchange()
                        exchanges.append(current)
                    if sender is client:
                        current.request += data
                        server.sendall(data)
                    else:
                        current.answer_size += len(data)
                        client.sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever).start()
        try:
            yield f"thrift://127.0.0.1:{relay.server_address[1]}", exchanges
        finally:
            relay.shutdown()


def replay_ms(connection: socket.socket, exchanges: list[Exchange]) -> float:
    """The time of the exchanges, one after another. Their answers are received, but not decoded."""
    with connection.makefile("rb") as answers:
        start = time.perf_counter()
        for exchange in exchanges:
            connection.sendall(exchange.request)
            if len(answers.read(exchange.answer_size)) != exchange.answer_size:
                raise BenchError("the metastore's answer was shorter than the recorded one")
        return 1000 * (time.perf_counter() - start)
