"""How a file is to be read."""

import re
from dataclasses import dataclass

from orthofit.errors import TableError

SEPARATORS = ("comma", "semicolon", "tab", "bar", "space")
DECIMALS = ("point", "comma")
HIDDEN_ROW_MODES = ("keep", "skip")
LAYOUTS = ("table", "grid")
# The fields of ReadOptions that a user chooses, and that the store keeps.
READ_OPTION_NAMES = (
    "separator",
    "decimal",
    "header",
    "encoding",
    "sheet",
    "hidden_rows",
    "layout",
    "classes",
)
ENCODINGS = (
    "utf-8",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "windows-1252",
    "windows-1250",
    "windows-1251",
    "windows-1253",
    "windows-1254",
    "iso-8859-15",
    "mac-roman",
    "cp850",
    "shift-jis",
    "gb18030",
    "big5",
    "euc-kr",
)


class ReadOptionError(TableError):
    """The read option `parameter` cannot take `value`."""

    value: object

    @classmethod
    def from_value(cls, parameter: str, value: object, requirement: str) -> "ReadOptionError":
        """Return the error with the standard message."""
        message = f"{parameter} cannot be {quote_text(str(value))}. It must be {requirement}."
        return cls(message, parameter=parameter, value=value)


def quote_text(text: str, limit: int = 60) -> str:
    """Return a user's text in quotes, on one line and short enough for a message."""
    line = " ".join(text[: 4 * limit].split())
    return f'"{line}"' if len(line) <= limit else f'"{line[: limit - 1]}…"'


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices. A field that is empty or None is detected from the file.

    Raises
    ------
    ReadOptionError
        If a field has a value outside its allowed set.
    """

    separator: str = ""
    decimal: str = ""
    header: int | None = None  # 1-based line of the column names; 0 when there are none
    encoding: str = ""
    sheet: str = ""  # a sheet or a section, by name or else by 1-based position
    hidden_rows: str = ""  # "keep" or "skip" the rows that a workbook hides
    layout: str = ""  # "table" for a point in each row, "grid" for a matrix of heights
    classes: str = ""  # the classification codes to keep from a point cloud, such as "2,6"
    # Names from another table, as for a file to predict for. The line that holds them is the
    # header even if they are numbers, and one numeric column is enough.
    expected_columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if isinstance(self.encoding, str):
            object.__setattr__(self, "encoding", _normalize_encoding(self.encoding))
        object.__setattr__(self, "expected_columns", tuple(self.expected_columns))
        for parameter, allowed in (
            ("separator", SEPARATORS),
            ("decimal", DECIMALS),
            ("encoding", ENCODINGS),
            ("hidden_rows", HIDDEN_ROW_MODES),
            ("layout", LAYOUTS),
        ):
            value = getattr(self, parameter)
            if value != "" and value not in allowed:
                raise ReadOptionError.from_value(parameter, value, f"one of {', '.join(allowed)}")
        if self.header is not None and (type(self.header) is not int or self.header < 0):
            raise ReadOptionError.from_value("header", self.header, "a line number, or 0 for none")
        if not isinstance(self.sheet, str) or not self.sheet.replace("\xa0", "").isprintable():
            raise ReadOptionError.from_value("sheet", self.sheet, "a name or a position")
        if not isinstance(self.classes, str) or not re.fullmatch(
            r"[, ]*([0-9]{1,3}([, ]+|$))*", self.classes
        ):
            raise ReadOptionError.from_value("classes", self.classes, "codes such as 2,6")

    @property
    def class_codes(self) -> tuple[int, ...]:
        """The numbers in `classes`. Empty means every class."""
        return tuple(map(int, self.classes.replace(",", " ").split()))

    @property
    def min_numeric_columns(self) -> int:
        """The fewest numeric columns that make a table."""
        return 1 if self.expected_columns else 2


def _normalize_encoding(encoding: str) -> str:
    """Return the menu's name for an encoding, such as "windows-1252" for "CP1252"."""
    key = encoding.lower().replace("-", "").replace("_", "").replace("cp125", "windows125")
    aliases = {"latin1": "windows-1252", "iso88591": "windows-1252", "utf8sig": "utf-8"}
    return ({name.replace("-", ""): name for name in ENCODINGS} | aliases).get(key, encoding)
