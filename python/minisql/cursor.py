"""A cursor runs a statement, and gives its rows as tuples or as Arrow."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow

from .errors import DataError, InterfaceError, ProgrammingError
from .result import Result
from .types import encode_parameter

if TYPE_CHECKING:
    from .connection import Connection

Row = tuple[Any, ...]


class Column(NamedTuple):
    """An entry of `Cursor.description`. `type_code` is the SQL type, such as "decimal(12,2)"."""

    name: str
    type_code: str
    display_size: None
    internal_size: int | None
    precision: int | None
    scale: int | None
    null_ok: bool


def _describe(column: dict[str, Any]) -> Column:
    precision, scale = (column["Precision"], column["Scale"]) if column["Kind"] == "decimal" else (None, None)
    return Column(column["Name"], column["Type"], None, column["Length"] or None, precision, scale, True)


def _rows_of(batch: pyarrow.RecordBatch) -> list[Row]:
    columns = []
    for position, values in enumerate(batch.columns):
        try:
            columns.append(values.to_pylist(maps_as_pydicts="strict" if values.type.num_fields else None))
        except (ValueError, OverflowError, KeyError, TypeError) as error:
            name = batch.schema.names[position]
            raise DataError(f"Python cannot hold a value of {name!r}; CAST it, or fetch Arrow: {error}") from None
    return list(zip(*columns, strict=True))


class Cursor:
    """Is for one thread at a time. Rows stream, so an error may also come from a fetch."""

    rowcount = -1

    def __init__(self, connection: "Connection") -> None:
        self.connection = connection
        self.arraysize = 1
        self._is_closed = False
        self._result: Result | None = None
        # The batch that is being fetched, how many of its rows have been, and those rows as tuples once needed.
        self._batch: pyarrow.RecordBatch = None
        self._fetched = 0
        self._rows: list[Row] | None = None

    @property
    def description(self) -> list[Column] | None:
        if self._result is None or not self._result.columns:
            return None
        return [_describe(column) for column in self._result.columns]

    @property
    def stats(self) -> dict[str, float]:
        """The work that the statement has done, as `--stats` prints it. It is empty until the last batch is read."""
        return {} if self._result is None else self._result.stats

    def execute(self, operation: str, parameters: Iterable[object] | None = None) -> "Cursor":
        """Run one statement, with a value for each `?`. A list fills `IN (?)`."""
        self._check_open()
        if isinstance(parameters, str | bytes | Mapping):
            raise ProgrammingError("the parameters must be a list or a tuple, with a value for each ?")
        self._drop_result()
        encoded = [] if parameters is None else [encode_parameter(value) for value in parameters]
        result = self.connection._start(operation, encoded)
        self._take(next(result))
        self._result = result
        return self

    def executemany(self, operation: str, seq_of_parameters: Iterable[Iterable[object]]) -> None:
        """Run a statement once for each set of parameters, and discard any rows."""
        for parameters in seq_of_parameters:
            for _ in self.execute(operation, parameters)._result or ():
                pass
        self._drop_result()

    def fetchone(self) -> Row | None:
        rows = self.fetchmany(1)
        return rows[0] if rows else None

    def fetchmany(self, size: int | None = None) -> list[Row]:
        return self._fetch(self.arraysize if size is None else size)

    def fetchall(self) -> list[Row]:
        return self._fetch(None)

    def fetch_arrow_table(self) -> pyarrow.Table:
        """Return the remaining rows."""
        tables = [pyarrow.Table.from_batches([batch]) for batch in self._remaining()]
        # Only the unit of timestamps can differ.
        finest = max((table.schema for table in tables), key=lambda schema: str(schema).count("timestamp[ns"))
        return pyarrow.concat_tables(_cast(table, finest) for table in tables)

    def fetch_record_batch(self, rows_per_batch: int | None = None) -> pyarrow.RecordBatchReader:
        """Return a reader that streams the remaining rows, in batches of at most that many."""
        if rows_per_batch is not None and rows_per_batch < 1:
            raise ProgrammingError("rows_per_batch must be 1 or more")
        batches, schema = self._remaining(), self._batch.schema

        def pieces() -> Iterator[pyarrow.RecordBatch]:
            for batch in batches:
                if batch.num_rows:
                    yield from pyarrow.Table.from_batches([_cast(batch, schema)]).to_batches(rows_per_batch)

        return pyarrow.RecordBatchReader.from_batches(schema, pieces())

    def setinputsizes(self, sizes: object) -> None:
        """Does nothing, as DB-API allows."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """Does nothing, as DB-API allows."""

    def close(self) -> None:
        """Let go of the statement. That cancels it, unless an Arrow reader still has it."""
        self._is_closed = True
        self._drop_result()

    def __iter__(self) -> Iterator[Row]:
        return iter(self.fetchone, None)

    def __enter__(self) -> "Cursor":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_open(self) -> None:
        if self._is_closed or self.connection.closed:
            raise InterfaceError("the cursor or its connection is closed")

    def _drop_result(self) -> None:
        self._result = None
        self._take(None)

    def _take(self, batch: pyarrow.RecordBatch) -> None:
        self._batch, self._fetched, self._rows = batch, 0, None

    def _current(self) -> Result:
        self._check_open()
        if self._result is None or not self._result.columns:
            raise ProgrammingError("no statement with a result has run on this cursor")
        return self._result

    def _fetch(self, most: int | None) -> list[Row]:
        result = self._current()
        rows: list[Row] = []
        while most is None or len(rows) < most:
            if self._fetched == self._batch.num_rows:
                if (batch := next(result, None)) is None:
                    break
                self._take(batch)
            if self._rows is None:
                self._rows = _rows_of(self._batch)
            more = self._rows[self._fetched : None if most is None else self._fetched + most - len(rows)]
            self._fetched += len(more)
            rows += more
        return rows

    def _remaining(self) -> Iterator[pyarrow.RecordBatch]:
        result, rest = self._current(), self._batch.slice(self._fetched)
        self._fetched = self._batch.num_rows
        return itertools.chain([rest], result)


def _cast(rows: Any, schema: pyarrow.Schema) -> Any:
    try:
        return rows if rows.schema == schema else rows.cast(schema)
    except pyarrow.ArrowInvalid as error:
        advice = "write CAST(… AS varchar), or date_trunc('millisecond', …)"
        raise DataError(f"the timestamps of a column do not fit one unit of Arrow's; {advice}: {error}") from None
