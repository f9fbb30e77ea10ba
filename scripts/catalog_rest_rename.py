"""Stands before SeaweedFS's REST catalog and mocks the rename that it lacks, within one namespace."""

import contextlib
import dataclasses
import json
import threading
from collections.abc import Iterator
from http import HTTPStatus
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from catalog_servers import Server
from loopback import HOST


@contextlib.contextmanager
def with_rename(catalog: Server) -> Iterator[Server]:
    swapped: dict[str, str] = {}  # each of a rename's two names stands for the other

    def forward(method: str, target: str, body: bytes) -> tuple[int, bytes]:
        url = urlsplit(target)
        parent, _, name = url.path.rpartition("/")
        path = f"{parent}/{swapped.get(name, name)}"
        with contextlib.closing(HTTPConnection(urlsplit(catalog.url).netloc)) as connection:
            connection.request(method, url._replace(path=path).geturl(), body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            content = response.read()
        if (method, name, response.status) == ("GET", "tables", HTTPStatus.OK):
            listing = json.loads(content)
            for table in listing["identifiers"]:
                table["name"] = swapped.get(table["name"], table["name"])
            content = json.dumps(listing).encode()
        return response.status, content

    class Handler(BaseHTTPRequestHandler):
        def answer(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path == "/v1/tables/rename":
                old, new = (json.loads(body)[side]["name"] for side in ("source", "destination"))
                swapped.update({old: new, new: old})
                status, content = int(HTTPStatus.NO_CONTENT), b""
            else:
                status, content = forward(self.command, self.path, body)
            self.send_response_only(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_HEAD = do_POST = answer

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield dataclasses.replace(catalog, url=f"http://{HOST}:{server.server_port}")
        finally:
            server.shutdown()
