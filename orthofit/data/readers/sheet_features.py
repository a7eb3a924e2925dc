"""What a workbook says about its cells besides their values, which calamine does not report."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

Attributes = dict[str, str]
CellsByRow = defaultdict[int, list[int]]


class SheetTooLargeError(Exception):
    """A sheet spans more than `max_cells` from A1 to its last value."""


@dataclass
class SheetFeatures:
    """The features of one sheet. Rows and columns count from zero."""

    max_cells: int
    hidden_rows: list[int] = field(default_factory=list)
    percent_cells: CellsByRow = field(default_factory=lambda: defaultdict(list))
    uncalculated_cells: CellsByRow = field(default_factory=lambda: defaultdict(list))
    merged_ranges: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)
    row_count: int = 0
    column_count: int = 0

    def extend(self, row_count: int, column_count: int) -> None:
        """Grow the extent to include a value, or raise SheetTooLargeError."""
        self.row_count = max(self.row_count, row_count)
        self.column_count = max(self.column_count, column_count)
        if self.row_count * self.column_count > self.max_cells:
            raise SheetTooLargeError


def open_features(data: bytes, max_cells: int) -> Callable[[str], SheetFeatures]:
    """Return a function from a sheet's name to its features.

    Call each before calamine loads the sheet, which allocates its whole extent. It loads all the
    sheets of an ods file on opening, so those are checked here.

    Raises
    ------
    SheetTooLargeError
    """
    if not data.startswith(b"PK"):
        return lambda sheet: _inspect_xls(data, sheet, SheetFeatures(max_cells))
    archive = zipfile.ZipFile(io.BytesIO(data))
    paths = {path.replace("\\", "/").lower(): path for path in archive.namelist()}
    if "content.xml" in paths:
        sheets = _OdsScanner(archive.open(paths["content.xml"]), max_cells).sheets
        return lambda sheet: sheets.get(sheet, SheetFeatures(max_cells))
    if "xl/workbook.xml" not in paths:  # xlsb
        return lambda sheet: SheetFeatures(max_cells)

    def list_elements(path: str, pattern: str) -> list[ElementTree.Element]:
        if path not in paths:
            return []
        return ElementTree.fromstring(archive.read(paths[path])).findall(pattern)

    codes = {"9": "0%", "10": "0.00%"} | {
        element.get("numFmtId", ""): element.get("formatCode", "")
        for element in list_elements("xl/styles.xml", "{*}numFmts/{*}numFmt")
    }
    percent_styles = {
        str(index)
        for index, element in enumerate(list_elements("xl/styles.xml", "{*}cellXfs/{*}xf"))
        if _is_percent_format(codes.get(element.get("numFmtId", ""), ""))
    }
    targets = {
        element.get("Id"): element.get("Target", "").lower().removeprefix("/").removeprefix("xl/")
        for element in list_elements("xl/_rels/workbook.xml.rels", "{*}Relationship")
    }
    sheet_paths = {
        element.get("name"): paths.get(f"xl/{targets.get(value)}", "")
        for element in list_elements("xl/workbook.xml", "{*}sheets/{*}sheet")
        for key, value in element.items()
        if key.endswith("}id")
    }
    is_stale = any(
        element.get("fullCalcOnLoad") in ("1", "true")
        for element in list_elements("xl/workbook.xml", "{*}calcPr")
    )
    return lambda sheet: _inspect_xlsx(
        archive.read(sheet_paths[sheet]), percent_styles, is_stale, SheetFeatures(max_cells)
    )


def _is_percent_format(code: str) -> bool:
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]', "", code)


def _inspect_xls(data: bytes, name: str, features: SheetFeatures) -> SheetFeatures:
    """Inspect a sheet of the binary format, whose extent is at most 65,536 × 256."""
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            logfile=io.StringIO(),
        )
        sheet = book.sheet_by_name(name)
    except Exception:  # xlrd rejects, with any error, some files that calamine reads.
        return features
    features.hidden_rows = sorted(row for row, info in sheet.rowinfo_map.items() if info.hidden)
    codes = {key: number_format.format_str or "" for key, number_format in book.format_map.items()}
    is_percent = [_is_percent_format(codes.get(style.format_key, "")) for style in book.xf_list]
    for row in range(sheet.nrows) if any(is_percent) else ():
        columns = range(sheet.row_len(row))
        features.percent_cells[row] = [
            c for c in columns if is_percent[sheet.cell_xf_index(row, c)]
        ]
    return features


def _parse_column(reference: str) -> int:
    """Return the 1-based column of a cell reference such as "AB12"."""
    column = 0
    for letter in reference.rstrip("0123456789")[:4].upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return column


def _inspect_xlsx(
    xml: bytes, percent_styles: set[str], is_stale: bool, features: SheetFeatures
) -> SheetFeatures:
    # Parsing takes longer than loading, so byte searches first show whether there is any feature.
    rows = re.findall(rb'<row r="([0-9]{1,9})"', xml)
    letters = set(re.findall(rb'<c r="([A-Z]{2,})', xml)) or {b"Z"}
    bound = max(map(int, rows), default=0) * max(_parse_column(text.decode()) for text in letters)
    is_standard = 0 < len(rows) == xml.count(b"<row ") and xml.count(b"<c ") == xml.count(b'<c r="')
    has_formulas = b"<f>" in xml or b"<f " in xml
    has_features = (
        b'hidden="1' in xml
        or b'hidden="t' in xml
        or any(f' s="{style}"'.encode() in xml for style in percent_styles)
        or (has_formulas and (is_stale or re.search(rb"(</f>|<f [^>]*/>)(?!<v>[^<])", xml)))
    )
    if is_standard and bound <= features.max_cells and not has_features:
        return features
    scanner = _XlsxScanner(xml, percent_styles, features)
    # A writer that does not calculate stores 0 for every formula, and asks for a recalculation.
    if is_stale and not scanner.has_results:
        for row, column in scanner.zero_results:
            features.uncalculated_cells[row].append(column)
    return features


class _XlsxScanner:
    """Streams the XML of one xlsx sheet."""

    def __init__(self, xml: bytes, percent_styles: set[str], features: SheetFeatures) -> None:
        self.features, self.percent_styles = features, percent_styles
        self.zero_results: list[tuple[int, int]] = []
        self.has_results = False
        self.row = self.column = 0  # 1-based
        self.cell: Attributes = {}
        self.is_formula = self.is_in_value = False
        self.value = ""
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.CharacterDataHandler = self.append
        parser.Parse(xml, True)

    def start(self, tag: str, attributes: Attributes) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            reference = attributes.get("r", "")
            self.column = _parse_column(reference) or self.column + 1
            self.row = int(reference.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ") or self.row)
            self.cell, self.is_formula, self.value = attributes, False, ""
        elif tag in ("v", "t"):
            self.is_in_value = True
        elif tag == "f":
            self.is_formula = True
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
            if attributes.get("hidden") in ("1", "true"):
                self.features.hidden_rows.append(self.row - 1)

    def append(self, text: str) -> None:
        if self.is_in_value:
            self.value = text

    def end(self, tag: str) -> None:
        self.is_in_value = False
        if tag.rpartition(":")[2] != "c" or not (self.value or self.is_formula):
            return
        features, row, column = self.features, self.row - 1, self.column - 1
        features.extend(self.row, self.column)
        if self.cell.get("s", "0") in self.percent_styles:
            features.percent_cells[row].append(column)
        if self.is_formula and self.cell.get("t") != "str":
            if not self.value:
                features.uncalculated_cells[row].append(column)
            elif self.value == "0":
                self.zero_results.append((row, column))
            else:
                self.has_results = True


class _OdsScanner:
    """Streams the content of an ods file, in which rows and cells may be run-length encoded."""

    def __init__(self, xml: IO[bytes], max_cells: int) -> None:
        self.sheets: dict[str, SheetFeatures] = {}
        self.features = SheetFeatures(max_cells)
        self.rows, self.column, self.is_hidden = range(0), 0, False
        parser = expat.ParserCreate()
        parser.StartElementHandler = self.start
        parser.ParseFile(xml)

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "table:table":
            self.features = SheetFeatures(self.features.max_cells)
            self.sheets[attributes.get("table:name", "")] = self.features
            self.rows = range(0)
        elif tag == "table:table-row":
            count = int(attributes.get("table:number-rows-repeated", 1))
            self.rows, self.column = range(self.rows.stop, self.rows.stop + count), 0
            self.is_hidden = attributes.get("table:visibility", "visible") != "visible"
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            count = int(attributes.get("table:number-columns-repeated", 1))
            self.column += count
            if "office:value-type" in attributes or "table:formula" in attributes:
                self._add_cells(range(self.column - count, self.column), attributes)

    def _add_cells(self, columns: range, attributes: Attributes) -> None:
        features, value_type = self.features, attributes.get("office:value-type")
        features.extend(self.rows.stop, columns.stop)
        if self.is_hidden:
            features.hidden_rows += self.rows
            self.is_hidden = False
        if value_type in ("percentage", None):
            cells = features.percent_cells if value_type else features.uncalculated_cells
            for row in self.rows:
                cells[row] += columns
        height = int(attributes.get("table:number-rows-spanned", 1))
        if height > 1:
            right = columns.start + int(attributes.get("table:number-columns-spanned", 1)) - 1
            top = self.rows.start
            features.merged_ranges.append(((top, columns.start), (top + height - 1, right)))
