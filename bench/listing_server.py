"""A stand-in for S3 that answers ListObjectsV2 from memory after a delay, and leaves the cores to its client."""

import bisect
import hashlib
import http.server
import itertools
import threading
import time
import urllib.parse

PAGE_KEYS = 1000
# This bucket has the same keys, but out of order like a directory bucket's, so it is listed page by page.
UNSORTED_BUCKET = "unsorted"


def etag(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:32]


def contents(key: str, size: int = 15 << 20) -> bytes:
    """An object as AWS describes it."""
    return (
        f"<Contents><Key>{urllib.parse.quote_plus(key, '/')}</Key><LastModified>2024-01-05T10:11:12.000Z</LastModified>"
        f"<ETag>&quot;{etag(key)}&quot;</ETag>"
        "<ChecksumAlgorithm>CRC64NVME</ChecksumAlgorithm><ChecksumType>FULL_OBJECT</ChecksumType>"
        f"<Size>{size}</Size><StorageClass>STANDARD</StorageClass></Contents>"
    ).encode()


class ListingServer(http.server.ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, keys: list[str], delay_ms: int, handler: "type[Handler] | None" = None) -> None:
        super().__init__(("127.0.0.1", 0), handler or Handler)
        self.keys, self.delay_ms = sorted(keys), delay_ms
        items = [self.describe(key) for key in self.keys]
        self.xml = memoryview(b"".join(items))
        self.offsets = [0, *itertools.accumulate(map(len, items))]
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def describe(self, key: str) -> bytes:
        return contents(key)

    def objects(self, start: int, end: int) -> memoryview:
        return self.xml[self.offsets[start] : self.offsets[end]]

    def past(self, prefix: str) -> int:
        return bisect.bisect_left(self.keys, prefix + "\U0010ffff")

    def page(self, bucket: str, query: dict[str, str]) -> list[bytes | memoryview]:
        prefix, delimiter, after = (query.get(name, "") for name in ("prefix", "delimiter", "start-after"))
        at = max(bisect.bisect_left(self.keys, prefix), bisect.bisect_right(self.keys, after))
        at, end = int(query.get("continuation-token", at)), self.past(prefix)
        items: list[bytes | memoryview] = []
        while delimiter and at < end and len(items) < PAGE_KEYS:
            name, found, _ = self.keys[at][len(prefix) :].partition(delimiter)
            group = prefix + name + found
            if not found:
                items.append(self.objects(at, at + 1))
            elif group > after:
                encoded = urllib.parse.quote_plus(group, "/")
                items.append(f"<CommonPrefixes><Prefix>{encoded}</Prefix></CommonPrefixes>".encode())
            at = self.past(group) if found else at + 1
        if delimiter:
            items = [b"".join(items)]
        elif at < end:
            start, at = at, min(end, at + PAGE_KEYS)
            middle = start + 1 if bucket == UNSORTED_BUCKET else start
            items = [self.objects(middle, at), self.objects(start, middle)]
        head = f"<ListBucketResult><Name>{bucket}</Name><EncodingType>url</EncodingType>"
        head += f"<IsTruncated>{str(at < end).lower()}</IsTruncated>"
        if at < end:
            head += f"<NextContinuationToken>{at}</NextContinuationToken>"
        return [head.encode(), *items, b"</ListBucketResult>"]


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ListingServer

    def do_GET(self) -> None:
        due = time.monotonic() + self.server.delay_ms / 1000
        url = urllib.parse.urlsplit(self.path)
        parts = self.server.page(url.path.strip("/"), dict(urllib.parse.parse_qsl(url.query)))
        time.sleep(max(0, due - time.monotonic()))
        self.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Length: {sum(map(len, parts))}\r\n\r\n".encode())
        for part in filter(len, parts):
            self.wfile.write(part)
