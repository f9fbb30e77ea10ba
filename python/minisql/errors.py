"""The exceptions of DB-API 2.0."""


class Warning(UserWarning):
    """A note from a statement that has succeeded, such as one about a stale index."""


class Error(Exception):
    """The base of all errors. `line` and `column` point into the statement, and `path` names a file, if they apply."""

    line: int | None = None
    column: int | None = None
    path: str | None = None


class InterfaceError(Error):
    """A use of this package that cannot work, such as that of a closed cursor."""


class DatabaseError(Error):
    """An error of the engine."""


class DataError(DatabaseError):
    """A bad value, such as an overflow or a failed cast."""


class OperationalError(DatabaseError):
    """A failure of a disk, a store or a catalog, a damaged or changed file, or a limit."""


class IntegrityError(DatabaseError):
    """Never raised, since minisql changes no table."""


class InternalError(DatabaseError):
    """A bug in minisql."""


class ProgrammingError(DatabaseError):
    """A statement that is malformed, makes no sense, or names what is not there."""


class NotSupportedError(DatabaseError):
    """SQL or a file feature that minisql refuses."""
