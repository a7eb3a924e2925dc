"""The flags that say how a file is read, and the reader that applies them."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from orthofit.data.limits import MAX_BYTES
from orthofit.data.options import (
    DECIMALS,
    HIDDEN_ROW_MODES,
    LAYOUTS,
    READ_OPTION_NAMES,
    SEPARATORS,
    ReadOptions,
)
from orthofit.data.table import Table

SYMBOL_NAMES = {
    ",": "comma",
    ";": "semicolon",
    "\t": "tab",
    "\\t": "tab",
    "|": "bar",
    " ": "space",
    ".": "point",
}
DIALECT_FLAGS = ("separator", "decimal", "encoding")
# The note that is added for a detected value of a read option.
FLAG_HINTS = {
    ("hidden_rows", "keep"): "--hidden-rows skip leaves the hidden rows out.",
    ("layout", "grid"): "--layout table reads the grid as a plain table.",
    ("layout", "table"): "--layout grid reads the table as a grid of heights.",
}


def add_reading_flags(command: ArgumentParser) -> None:
    """Add a flag for each read option."""
    group = command.add_argument_group("reading the file (all detected unless given)")
    group.add_argument("--separator", type=_parse_symbol, choices=SEPARATORS)
    group.add_argument("--decimal", type=_parse_symbol, choices=DECIMALS)
    group.add_argument(
        "--header", type=int, metavar="LINE", help="line of the column names; 0 for none"
    )
    group.add_argument("--encoding", default="")
    group.add_argument(
        "--sheet", default="", metavar="S", help="sheet or section, by name or position"
    )
    group.add_argument(
        "--hidden-rows",
        choices=HIDDEN_ROW_MODES,
        help="rows that a workbook hides or filters (default: keep)",
    )
    group.add_argument(
        "--layout",
        choices=LAYOUTS,
        help="a point in each row, or a matrix of heights with its axes",
    )
    group.add_argument("--classes", metavar="CODES", help="point-cloud classes to keep, as in 2,6")


def read_input(arguments: Namespace) -> Table:
    """Read the command's first file."""
    values = {name: getattr(arguments, name) for name in READ_OPTION_NAMES}
    options = ReadOptions(**{name: value for name, value in values.items() if value is not None})
    table = create_reader(arguments.file, arguments)(options)
    hints = [
        hint
        for (name, value), hint in FLAG_HINTS.items()
        if getattr(table.options, name) == value and not values[name]
    ]
    return replace(table, notes=(*table.notes, *hints)) if hints else table


def create_reader(file: str, arguments: Namespace) -> Callable[[ReadOptions], Table]:
    """Return a function that reads `file`. The dialect flags override the options it receives."""
    from orthofit.data.readers.dispatch import read_file

    source = sys.stdin.buffer.read(MAX_BYTES + 1) if file == "-" else Path(file)
    name = "standard input" if file == "-" else Path(file).name
    dialect = {flag: value for flag in DIALECT_FLAGS if (value := getattr(arguments, flag))}
    return lambda options: read_file(source, name, replace(options, **dialect))


def _parse_symbol(text: str) -> str:
    return SYMBOL_NAMES.get(text, text)
