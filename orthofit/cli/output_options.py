"""The flags that select a command's output, and the checks on their paths."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path

from orthofit.errors import UsageError

TABLE_PREFIX = "table "  # followed by a title, this names the output of one `--table`
OUTPUT_FLAGS = {
    "out": (
        (".csv", ".xlsx"),
        "write the rows with their results; with --predict, the predictions",
    ),
    "report": ((".html", ".htm"), "write a report that works offline"),
    "script": ((".py", ".R", ".m"), "write a Python, R or MATLAB script that repeats the fit"),
    "stereonet": ((".svg",), "write the stereonet of the planes or groups"),
}


class OutputError(UsageError):
    """The output file at `path` cannot be written."""

    path: Path


class OutputIsInputError(OutputError):
    """Writing `path` would overwrite an input."""


class OutputLockedError(OutputError):
    """Another program has locked the file at `path`, or it is read-only."""


def add_output_flags(command: ArgumentParser) -> None:
    """Add `--json`, `--dropped`, and a flag for each kind of file that the analysis writes."""
    group = command.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="print the result as JSON")
    group.add_argument(
        "--dropped", action="store_true", help="list every dropped row with its line and reason"
    )
    for flag, (suffixes, help_text) in OUTPUT_FLAGS.items():
        if flag == "stereonet" and not command.get_default("analysis").render_stereonet:
            continue
        group.add_argument(
            f"--{flag}",
            type=partial(_parse_output_path, suffixes),
            metavar=f"FILE{'|'.join(suffixes)}",
            help=help_text,
        )
    group.add_argument(
        "--table",
        nargs=2,
        action="append",
        default=[],
        dest="tables",
        metavar=("TITLE", "FILE.csv"),
        help="write one of the result's tables, by its sheet's title in the workbook; repeatable",
    )


def get_output_paths(arguments: Namespace) -> dict[str, Path]:
    """Return the files to write, by flag. This runs before the fit, so a mistake costs no time.

    Raises
    ------
    OutputError
        If a path is given twice, is an input, is locked, or is not a regular file.
    """
    outputs = [(flag, path) for flag in OUTPUT_FLAGS if (path := getattr(arguments, flag, None))]
    outputs += [(TABLE_PREFIX + title, Path(name)) for title, name in arguments.tables]
    input_names = [name for name in (arguments.file, arguments.predict) if name]
    paths: dict[str, Path] = {}
    for flag, path in outputs:
        if flag.startswith(TABLE_PREFIX) and path.suffix.lower() != ".csv":
            raise OutputError(f"The file of --{flag} must end in .csv.", path=path)
        if flag in paths or path.resolve() in map(Path.resolve, paths.values()):
            raise OutputError(f"--{flag} {path} repeats another output.", path=path)
        if path.exists():
            _check_existing_output(flag, path, input_names)
        paths[flag] = path
    return paths


def convert_output_error(error: OSError, path: Path) -> OutputError:
    """Return the typed error for a failure to write `path`."""
    # On Windows, a file that Excel has open gives a sharing violation, which is a PermissionError.
    if isinstance(error, PermissionError) and os.access(path.parent, os.W_OK) and path.exists():
        return OutputLockedError(
            f"Cannot write {path}: it is open in another program, such as Excel, or is read-only. "
            "Close it, or choose another name.",
            path=path,
        )
    return OutputError(f"Cannot write {path}: {error.strerror}.", path=path)


def _check_existing_output(flag: str, path: Path, input_names: list[str]) -> None:
    if not path.is_file():
        raise OutputError(f"{path} is not a file. Give --{flag} a file's name.", path=path)
    try:
        with path.open("r+b"):
            is_input = any(_is_same_file(path, name) for name in input_names)
    except OSError as error:
        raise convert_output_error(error, path) from None
    if is_input:
        raise OutputIsInputError(f"{path} is an input. Give --{flag} another name.", path=path)


def _is_same_file(path: Path, input_name: str) -> bool:
    if input_name != "-":
        return Path(input_name).exists() and path.samefile(input_name)
    with suppress(OSError, ValueError, AttributeError), path.open("rb") as file:
        if os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno())):
            return True
        # A pipe has no identity, as in `cat in.csv |`, so compare the bytes that have arrived.
        head = sys.stdin.buffer.peek()  # type: ignore[union-attr]
        return bool(head) and file.read(len(head)) == head
    return False


def _parse_output_path(suffixes: tuple[str, ...], text: str) -> Path:
    if Path(text).suffix.lower() not in map(str.lower, suffixes):
        raise ArgumentTypeError(f"must end in {' or '.join(suffixes)}")
    return Path(text)
