"""The typed errors of the readers."""

from orthofit.errors import TableError


class NoTableError(TableError):
    """The file holds no table of numbers."""


class UnsupportedFormatError(TableError):
    """The file is in a format that is not read. `format_name` names it."""

    format_name: str


class DamagedFileError(TableError):
    """The file is truncated, or does not follow its format."""


class UnreadableFileError(TableError):
    """The file cannot be opened: it is absent, protected, or too large for the memory."""


class MissingSheetError(TableError):
    """The file has no `sheet` of that name or position. It has `sheets`."""

    parameter = "sheet"
    sheet: str
    sheets: tuple[str, ...]
