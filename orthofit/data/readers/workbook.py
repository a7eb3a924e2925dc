"""Read a sheet of an xlsx, xls or ods workbook."""

import io
import json
import subprocess
import sys
import zipfile
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from orthofit.data.limits import MAX_BYTES, MAX_EXPANDED_BYTES, MAX_SHEET_CELLS, MB
from orthofit.data.options import ReadOptions, quote_text
from orthofit.data.table import Table, format_names
from orthofit.errors import AmbiguousError, LimitError, TableError

from . import sheet_export
from .decoding import DecodedText
from .delimited import TextOrigin
from .errors import DamagedFileError, NoTableError, UnreadableFileError
from .formats import ZIP_ARCHIVE
from .names import find_sheet
from .sections import read_sections

SECTION_SEPARATOR = ": "  # between a sheet and its section; a sheet's name cannot hold a colon
_MIN_TABLE_ROWS = 3
_DAMAGED = "The workbook is damaged, far too large or not a spreadsheet. Save the table as CSV."


@dataclass(frozen=True)
class ExportedSheet:
    """One exported sheet, with the names of all the workbook's sheets."""

    all_names: tuple[str, ...]
    text: DecodedText
    name: str
    hidden_lines: list[int]
    uncalculated_count: int  # formulas without a saved value
    has_percentages: bool


def read_workbook(data: bytes, name: str, options: ReadOptions) -> Table:
    """Read `options.sheet`, or else the first sheet that holds a table.

    Raises
    ------
    NoTableError, MissingSheetError, DamagedFileError, UnreadableFileError, LimitError
    """
    return _choose_sheet(data, name, options)[0]


def export_sheet_text(data: bytes, options: ReadOptions) -> DecodedText:
    """Return, tab-separated, the sheet that would be read, or the first if none can be."""
    with suppress(TableError):
        if not options.sheet:
            return _choose_sheet(data, "", options)[1]
    with closing(_iter_sheets(data, options.sheet.partition(SECTION_SEPARATOR)[0])) as sheets:
        return next((sheet.text for sheet in sheets), DecodedText(b""))


def _choose_sheet(data: bytes, name: str, options: ReadOptions) -> tuple[Table, DecodedText]:
    reference, _, section = options.sheet.partition(SECTION_SEPARATOR)
    small_tables = []  # such as a version and a year on a cover sheet
    error: TableError = DamagedFileError(_DAMAGED)
    formula_note = ""
    with closing(_iter_sheets(data, reference)) as sheets:
        for sheet in sheets:
            try:
                table = _read_sheet(sheet, name, replace(options, sheet=section))
            except NoTableError:
                subject = (
                    f"Sheet {quote_text(sheet.name)} has no" if reference else "No sheet has a"
                )
                formula_note = formula_note or _describe_formulas(sheet)
                error = NoTableError(
                    f"{subject} table with at least two columns of numbers. "
                    f"{formula_note or 'Put one point in each row.'} "
                    f"The sheets are: {format_names(sheet.all_names, 10)}.",
                    sheets=sheet.all_names,
                )
                continue
            if table.row_count + len(table.rejected_rows) >= _MIN_TABLE_ROWS:
                return table, sheet.text
            small_tables.append((table, sheet.text))
    if not small_tables:
        raise error
    return max(small_tables, key=lambda entry: entry[0].row_count)


def _read_sheet(sheet: ExportedSheet, name: str, options: ReadOptions) -> Table:
    """Read `sheet`. Here `options.sheet` names one of its sections."""

    def to_workbook_options(section_options: ReadOptions) -> ReadOptions:
        reference = SECTION_SEPARATOR.join(filter(None, (sheet.name, section_options.sheet)))
        return replace(section_options, separator="", sheet=reference)

    origin = TextOrigin(f"sheet {quote_text(sheet.name)}", hidden_lines=sheet.hidden_lines)
    try:
        table = read_sections(
            sheet.text, name, replace(options, separator="tab", encoding=""), origin
        )
    except AmbiguousError as error:
        error.choices = tuple(
            (label, to_workbook_options(choice)) for label, choice in error.choices
        )
        raise
    names = list(sheet.all_names)
    if table.sheets:
        index = names.index(sheet.name)
        names[index : index + 1] = [sheet.name + SECTION_SEPARATOR + s for s in table.sheets]
    notes = [*table.notes, _describe_formulas(sheet)]
    if sheet.has_percentages:
        notes.append("Cells formatted as percentages are read as shown: 12% is 12, not 0.12.")
    if table.sheets:
        notes[0] = f"{notes[0].removesuffix('.')}, as in {quote_text(names[index], 200)}."
    return replace(
        table,
        notes=tuple(filter(None, notes)),
        options=to_workbook_options(table.options),
        sheets=tuple(names),
    )


def _describe_formulas(sheet: ExportedSheet) -> str:
    count = sheet.uncalculated_count
    if not count:
        return ""
    subject = "1 formula has" if count == 1 else f"{count:,} formulas have"
    return (
        f"{subject} no saved value, so those cells are missing. Open the workbook in a "
        "spreadsheet program, recalculate it and save it."
    )


def _iter_sheets(data: bytes, reference: str) -> Generator[ExportedSheet, None, None]:
    """Yield the sheet named by `reference`, or each if it is "", from a child process."""
    if data.startswith(b"PK"):
        _check_archive(data)
    with subprocess.Popen(
        [
            sys.executable,
            "-m",
            sheet_export.__name__,
            json.dumps([reference[:1000], MAX_SHEET_CELLS, MAX_BYTES]),
        ],
        cwd=Path(__file__).parents[3],  # so that the child imports this copy of the package
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as child:
        assert child.stdin and child.stdout
        try:
            with suppress(OSError), child.stdin:  # If it has exited, its status says why.
                child.stdin.write(data)
            names = tuple(json.loads(child.stdout.readline() or "[]"))
            while (line := child.stdout.readline()).endswith(b"\n"):
                fields = json.loads(line)
                size = fields.pop("size")
                if len(text := child.stdout.read(size)) == size:
                    yield ExportedSheet(names, DecodedText(text), **fields)
            if status := child.wait():
                raise _create_exit_error(status)
            if reference:
                find_sheet(reference, names)
        finally:
            child.kill()


def _create_exit_error(status: int) -> TableError:
    if status == sheet_export.EXIT_PROTECTED:
        return UnreadableFileError(
            "The workbook is protected by a password. Save a copy without one."
        )
    if status in (1, sheet_export.EXIT_DAMAGED):
        return DamagedFileError(_DAMAGED)
    return LimitError(  # The child ran out of memory or time, or would have.
        f"A sheet is too large: the limit is {MAX_SHEET_CELLS:,} cells from A1 to the last one in "
        "use. Delete any stray cell far from the table, or save the table as CSV.",
        size=float("inf"),
        limit=MAX_SHEET_CELLS,
    )


def _check_archive(data: bytes) -> None:
    try:
        entries = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OverflowError) as error:
        raise DamagedFileError("The workbook or archive is damaged. Save it again.") from error
    if not any(entry.filename.startswith(("xl/", "xl\\", "content.xml")) for entry in entries):
        raise ZIP_ARCHIVE.create_refusal()
    if (size := sum(entry.file_size for entry in entries)) > MAX_EXPANDED_BYTES:
        raise LimitError(
            f"The workbook expands to more than the limit of {MAX_EXPANDED_BYTES // MB} MB. "
            "Save the sheet you need as CSV.",
            size=size,
            limit=MAX_EXPANDED_BYTES,
        )
