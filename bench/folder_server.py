"""A stand-in for S3 that serves a folder as it lies, read-only and after a delay, and records each request."""

import dataclasses
import pathlib
import re
import time
import urllib.parse

from listing_server import Handler, ListingServer, contents, etag


@dataclasses.dataclass(frozen=True)
class Request:
    arrived: float
    text: str
    status: int
    body_bytes: int


class FolderServer(ListingServer):
    """Every bucket has the files that the folder had at the start."""

    def __init__(self, folder: pathlib.Path, delay_ms: int) -> None:
        self.folder = folder
        self.sizes = {
            str(path.relative_to(folder)): path.stat().st_size for path in folder.rglob("*") if path.is_file()
        }
        self.requests: list[Request] = []
        super().__init__(list(self.sizes), delay_ms, FolderHandler)

    def describe(self, key: str) -> bytes:
        return contents(key, self.sizes[key])

    def environment(self) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.server_port}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": "/dev/null",
            "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
        }


class FolderHandler(Handler):
    server: FolderServer

    def do_GET(self) -> None:
        arrived = time.monotonic()
        status, headers, body = self.answer()
        head = "".join(f"{name}: {value}\r\n" for name, value in {"Content-Length": len(body), **headers}.items())
        if self.command == "HEAD":
            body = b""
        text = f"{self.command} {urllib.parse.unquote(self.path)} {self.headers.get('Range', '')}"
        self.server.requests.append(Request(arrived, text, status, len(body)))
        time.sleep(max(0, arrived + self.server.delay_ms / 1000 - time.monotonic()))
        try:
            self.wfile.write(f"HTTP/1.1 {status} {self.responses[status][0]}\r\n{head}\r\n".encode() + body)
        except ConnectionError:
            self.close_connection = True  # a client may give up a request that it sent ahead

    do_HEAD = do_GET

    def answer(self) -> tuple[int, dict[str, object], bytes]:
        url = urllib.parse.urlsplit(self.path)
        bucket, _, key = urllib.parse.unquote(url.path).removeprefix("/").partition("/")
        if not key:
            return 200, {}, b"".join(self.server.page(bucket, dict(urllib.parse.parse_qsl(url.query))))
        if key not in self.server.sizes:
            return 404, {}, b"<Error><Code>NoSuchKey</Code></Error>"
        size = self.server.sizes[key]
        headers: dict[str, object] = {"ETag": f'"{etag(key)}"', "Last-Modified": "Fri, 05 Jan 2024 10:11:12 GMT"}
        if self.headers.get("If-None-Match") == headers["ETag"]:
            return 304, headers, b""
        if self.command == "HEAD":
            return 200, headers | {"Content-Length": size}, b""
        wanted = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if not wanted:
            return 200, headers, (self.server.folder / key).read_bytes()
        first, last = int(wanted[1]), min(int(wanted[2]), size - 1)
        if first > last:
            return 416, {}, b"<Error><Code>InvalidRange</Code></Error>"
        with (self.server.folder / key).open("rb") as file:
            file.seek(first)
            return 206, headers | {"Content-Range": f"bytes {first}-{last}/{size}"}, file.read(last + 1 - first)
