"""Errors of live classes. Students read these messages, so they are in plain words."""

from orthofit.errors import OrthofitError, TableError


class ClassError(OrthofitError):
    """A request to a class is refused."""


class DatabaseError(ClassError):
    """The database of classes cannot be used."""


class SchemaVersionError(DatabaseError):
    """The database has schema `version`, and this release needs `expected`."""

    version: int
    expected: int


class UnknownCodeError(ClassError):
    """No class has this code."""


class MembershipError(ClassError):
    """The class has ended, or the token does not belong to it."""

    def __init__(self, message: str = "The class has ended.") -> None:
        super().__init__(message)


class RoleError(ClassError):
    """The action needs the other role."""


class ActivityClosedError(ClassError):
    """The class, question, game or data collection accepts no more input."""


class ClassLimitError(ClassError):
    """The `limit` on `resource` has been reached."""

    resource: str
    limit: int


class MeasurementError(ClassError):
    """The name or the value of the measurement at `index` is invalid."""

    index: int = 0


class InsufficientRowsError(TableError):
    """The class has typed only `row_count` rows, which is too few to draw."""

    row_count: int
