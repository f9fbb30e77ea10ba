"""A connection is an engine, with its caches and its session."""

import os
import sys
import urllib.parse
import weakref
from collections.abc import Iterable, Sequence

from . import native
from .cursor import Cursor
from .errors import InterfaceError
from .result import Result, handles

Path = str | os.PathLike[str]


def connect(
    warehouse: Path = ".",
    *,
    index_dir: Path | None = None,
    catalog: str | Sequence[str] = (),
    catalog_timeout: float | str | None = None,
    schema: str | None = None,
    no_index: bool = False,
    trust_folders: bool = False,
    threads: int | None = None,
    memory_limit: int | None = None,
    temp_dir: Path | None = None,
    s3_timeout: float | str | None = None,
    no_sign_request: bool = False,
    warehouse_only: bool = False,
) -> "Connection":
    """Open an engine. The options are the Go driver's: a timeout is seconds or a text such as "90s", a limit bytes."""
    options = {
        "index_dir": None if index_dir is None else os.fspath(index_dir),
        "catalog": catalog,
        "catalog_timeout": _duration(catalog_timeout),
        "schema": schema,
        "no_index": no_index,
        "trust_folders": trust_folders,
        "threads": threads,
        "memory_limit": memory_limit,
        "temp_dir": None if temp_dir is None else os.fspath(temp_dir),
        "s3_timeout": _duration(s3_timeout),
        "no_sign_request": no_sign_request,
        "warehouse_only": warehouse_only,
    }
    given = {name: value for name, value in options.items() if value is not None}
    return Connection(os.fspath(warehouse), urllib.parse.urlencode(given, doseq=True, quote_via=urllib.parse.quote))


def _duration(timeout: float | str | None) -> str | None:
    return timeout if timeout is None or isinstance(timeout, str) else f"{timeout:f}s"


def _offer_arrow_to_polars() -> None:
    """polars fetches Arrow only from the drivers in its list, and else guesses nested types from the first rows."""
    drivers = getattr(sys.modules.get("polars.io.database._arrow_registry"), "ARROW_DRIVER_REGISTRY", {})
    if "duckdb" in drivers:  # whose methods have the names of ours
        drivers.setdefault("minisql", drivers["duckdb"])


class Connection:
    """Threads may share it. Its cursors share what USE and SET SESSION change."""

    def __init__(self, warehouse: str, options: str) -> None:
        self._handle = next(handles)
        self._close = weakref.finalize(self, native.close, self._handle)
        native.check(native.call(Action="open", Handle=self._handle, Warehouse=warehouse, Options=options))

    @property
    def closed(self) -> bool:
        return not self._close.alive

    def cursor(self) -> Cursor:
        self._check_open()
        _offer_arrow_to_polars()
        return Cursor(self)

    def execute(self, operation: str, parameters: Iterable[object] | None = None) -> Cursor:
        """Run a statement on a new cursor."""
        return self.cursor().execute(operation, parameters)

    def commit(self) -> None:
        """Does nothing, since each statement commits itself."""
        self._check_open()

    def rollback(self) -> None:
        """Does nothing. pandas calls it after an error."""
        self._check_open()

    def close(self) -> None:
        """Cancel the running statements, and release the engine."""
        self._close()

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_open(self) -> None:
        if self.closed:
            raise InterfaceError("the connection is closed")

    def _start(self, statement: str, parameters: list[dict[str, object]]) -> Result:
        return Result(self, self._handle, statement, parameters)
