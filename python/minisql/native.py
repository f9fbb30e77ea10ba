"""Calls the engine's shared library. ctypes frees the interpreter's lock during each call."""

import ctypes
import functools
import json
import os
import pathlib
from typing import Any

import pyarrow

from . import errors

Reply = dict[str, Any]

_ERRORS: dict[str, type[errors.Error]] = {
    "statement": errors.ProgrammingError,
    "value": errors.DataError,
    "unsupported": errors.NotSupportedError,
    "closed": errors.InterfaceError,
    "internal": errors.InternalError,
}


class _Exchange(ctypes.Structure):
    """Is `exchange` in native/exports.go. The first two are Arrow's C structures."""

    _fields_ = [("array", ctypes.c_int64 * 10), ("schema", ctypes.c_int64 * 9), ("reply", ctypes.c_char_p)]


@functools.cache
def _library() -> tuple[ctypes.CDLL, int]:
    """Return it with the process that has loaded it."""
    return ctypes.CDLL(str(pathlib.Path(__file__).with_name("engine.so"))), os.getpid()


def is_usable() -> bool:
    """The engine's threads do not survive a fork."""
    return _library()[1] == os.getpid()


def call(**request: object) -> Reply:
    """Send a request, which returns within a moment. Any rows of the reply are under "Batch"."""
    if not is_usable():
        raise errors.InterfaceError("minisql cannot run in a process that was forked after it connected; use 'spawn'")
    try:
        encoded = json.dumps(request, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        raise errors.ProgrammingError(f"a text is not valid Unicode: {error.reason}") from None
    library, exchange = _library()[0], _Exchange()
    library.minisql_call(encoded, ctypes.byref(exchange))
    try:
        reply: Reply = json.loads(exchange.reply)
        if reply.get("HasBatch"):
            addresses = ctypes.addressof(exchange.array), ctypes.addressof(exchange.schema)
            reply["Batch"] = pyarrow.RecordBatch._import_from_c(*addresses)
    finally:
        library.minisql_release(ctypes.byref(exchange))
    return reply


def check(reply: Reply) -> Reply:
    """Raise the reply's error, if it has one."""
    if failure := reply.get("Failure"):
        error = _ERRORS.get(failure["Kind"], errors.OperationalError)(failure["Message"])
        error.line, error.column, error.path = (failure[part] or None for part in ("Line", "Column", "Path"))
        raise error
    return reply


def close(handle: int) -> None:
    """Close an engine, or cancel a statement."""
    if is_usable():
        call(Action="close", Handle=handle)
