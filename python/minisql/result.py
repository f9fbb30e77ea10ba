"""The batches of a running statement."""

import itertools
import warnings
import weakref
from collections.abc import Iterator

import pyarrow

from . import errors, native

handles = itertools.count(1)


class Result(Iterator[pyarrow.RecordBatch]):
    """Starts a statement. It gives at least one batch, and is cancelled once nothing refers to it."""

    def __init__(self, owner: object, engine: int, statement: str, parameters: list[dict[str, object]]) -> None:
        self._owner = owner  # the connection, which would close its engine if it were collected
        self.columns: list[dict[str, object]] = []
        self.stats: dict[str, float] = {}
        self._handle = next(handles)
        self._request: dict[str, object] = {"Action": "start", "Statement": statement, "Parameters": parameters}
        self._request["Engine"] = engine
        self._cancel = weakref.finalize(self, native.close, self._handle)
        self._is_complete = False

    def __next__(self) -> pyarrow.RecordBatch:
        if self._is_complete:
            raise StopIteration
        if not self._cancel.alive:
            raise errors.InterfaceError("the statement has failed or was cancelled, so its other rows are missing")
        try:
            return self._await_batch()
        except BaseException:
            self.close()
            raise

    def _await_batch(self) -> pyarrow.RecordBatch:
        # Each call gives up after a moment, so that Python can raise KeyboardInterrupt between two.
        while True:
            reply = native.call(Handle=self._handle, **self._request)
            self._request = {"Action": "next"}
            for note in reply.get("Warnings", ()):
                warnings.warn(note, errors.Warning, stacklevel=4)
            native.check(reply)
            self.columns = reply.get("Columns", self.columns)
            if "Stats" in reply:
                self.stats, self._is_complete = reply["Stats"], True
                self._cancel.detach()
            if "Batch" in reply:
                return reply["Batch"]

    def close(self) -> None:
        self._cancel()
