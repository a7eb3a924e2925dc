"""Workbooks: xlsx, xls and ods."""

import datetime
import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
import xlwt

from orthofit.data.readers import workbook
from orthofit.data.readers.dispatch import read_file, read_preview
from orthofit.data.readers.errors import (
    DamagedFileError,
    MissingSheetError,
    NoTableError,
)
from orthofit.data.readers.sheet_features import SheetTooLargeError, open_features
from orthofit.data.table import ReadOptions
from orthofit.errors import AmbiguousError, LimitError
from orthofit.web.reading_controls import list_reading_actions
from tests.data.readers.helpers import (
    build_zip,
    list_points,
    read_data,
    save_to_bytes,
)

POINTS = [[662611.470000267, 1.234, -3.0], [662612.125, 2.345, 5.5], [662613.5, 3.456, 1e-7]]


ROWS = [["x", "y", "z"], *POINTS]


FRAME = pd.DataFrame(POINTS, columns=ROWS[0])


def build_xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return save_to_bytes(book.save)


def build_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    return save_to_bytes(book.save)


def build_ods():
    return save_to_bytes(lambda file: FRAME.to_excel(file, engine="odf", index=False))


@pytest.mark.parametrize(
    "make", [lambda: build_xlsx(Data=ROWS), build_xls, build_ods], ids=["xlsx", "xls", "ods"]
)
def test_workbook_is_known_by_its_content(make):
    assert list_points(read_file(make(), "data.csv")) == POINTS


def test_first_sheet_with_a_table_opens_and_another_can_be_chosen():
    data = build_xlsx(Empty=[], Cover=[["Version", 2, 2024]], Data=ROWS, More=[[1, 2], [3, 5]])
    table = read_file(data, "a.xlsx")
    assert (table.options.sheet, table.sheets) == ("Data", ("Empty", "Cover", "Data", "More"))
    assert table.description == '3 rows, sheet "Data"'
    assert read_preview(data, "a.xlsx")[0] == (1, "x\ty\tz")
    for sheet in ("More", "4"):
        assert list_points(read_file(data, "a.xlsx", ReadOptions(sheet=sheet)), "12") == [
            [1, 2],
            [3, 5],
        ]
    for sheet, error in (("Absent", MissingSheetError), ("Empty", NoTableError)):
        with pytest.raises(error) as caught:
            read_file(data, "a.xlsx", ReadOptions(sheet=sheet))
        assert caught.value.sheets == table.sheets


def test_sheet_keeps_its_row_numbers_dates_and_text_numbers():
    day = datetime.date(2024, 1, 2)
    rows = [
        [],
        [None, "Survey"],
        [None, "day", "x", "y"],
        [None, day, 1.234, "2,5"],
        [None, day, "#DIV/0!", "3,5"],
        [None, "two\nlines", 2.345, "1.234,5"],
        [None, "Total", 3.579, 1240.5],
    ]
    table = read_file(build_xlsx(Data=rows), "a.xlsx")
    assert list_points(table, "xy") == [[1.234, 2.5], [2.345, 1234.5]]
    assert [row.line for row in table.list_dropped(["x", "y"])] == [5, 7]
    assert table.get_column("day").get_categories()[1] == ["2024-01-02", "two lines"]


def test_ambiguous_text_in_a_sheet_is_the_users_choice():
    data = build_xlsx(Data=[["x", "y"], ["1,234", 1], ["2,345", 5]])
    with pytest.raises(AmbiguousError) as caught:
        read_file(data, "a.xlsx")
    assert list_points(read_file(data, "a.xlsx", caught.value.choices[1][1]), "xy")[0] == [1.234, 1]


def test_sheet_with_a_far_off_cell_is_refused():
    book = openpyxl.load_workbook(io.BytesIO(build_xlsx(Data=ROWS)))
    book.active["XFD1048576"] = 1
    with pytest.raises(LimitError):
        read_file(save_to_bytes(book.save), "a.xlsx")


def test_workbook_that_expands_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_EXPANDED_BYTES", 1_000_000)
    with pytest.raises(LimitError):
        read_file(build_zip("xl/worksheets/sheet1.xml", b" " * 2_000_000), "a.xlsx")


def test_damaged_workbook_is_refused():
    for data in (
        build_xlsx(Data=ROWS)[:900],
        build_xls()[:900],
        build_zip("xl/workbook.xml", "<a"),
    ):
        with pytest.raises(DamagedFileError):
            read_file(data, "a.xlsx")


def build_merged_xlsx(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_label_merged_down_a_column_belongs_to_each_row():
    rows = [["site", "x", "y"], ["A", 1.5, 2], [None, 2.5, 1], ["B", 4, 4], [None, 7, 3]]
    table = read_file(build_merged_xlsx(rows, ["A2:A3", "A4:A5"]), "a.xlsx")
    assert table.get_column("site").format_cells([0, 1, 2, 3]) == ["A", "A", "B", "B"]


def test_a_workbooks_numbers_do_not_settle_the_mark_in_its_text():
    rows = [["x", "y"], [8.5, 1.5], ["8,390", 2.5], [7.7, 4.5]]
    with pytest.raises(AmbiguousError):
        read_file(build_merged_xlsx(rows), "a.xlsx")
    assert (
        read_file(build_merged_xlsx([*rows, ["9,1", 3]]), "a.xlsx").get_column("x").values[1]
        == 8.39
    )


def build_ods_from_xml(rows):
    """Return an ods workbook with one sheet, from the XML of its rows."""
    archive, file = zipfile.ZipFile(io.BytesIO(build_ods())), io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        for name in archive.namelist():
            pattern = rb"(?s)<table:table-row.*</table:table-row>"
            copy.writestr(name, re.sub(pattern, rows.encode(), archive.read(name)))
    return file.getvalue()


def format_ods_row(*cells, attributes=""):
    texts = [
        cell
        if isinstance(cell, str)
        else f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
        for cell in cells
    ]
    return f"<table:table-row {attributes}>{''.join(texts)}</table:table-row>"


def build_formatted(extension):
    """Return four rows of which the second is hidden, with percentages in the second column."""
    rows = [(1.5, 0.125), (2.5, 0.5), (4.5, "37.5%"), (7.5, 0.07)]
    if extension == "ods":
        cells = {
            float: '<table:table-cell office:value-type="percentage" office:value="{}"/>',
            str: '<table:table-cell office:value-type="string">'
            "<text:p>{}</text:p></table:table-cell>",
        }
        return build_ods_from_xml(
            "".join(
                format_ods_row(
                    x,
                    cells[type(y)].format(y),
                    attributes='table:visibility="filter"' if index == 1 else "",
                )
                for index, (x, y) in enumerate(rows)
            )
        )
    if extension == "xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("Data")
        for index, (x, y) in enumerate(rows):
            sheet.write(index, 0, x)
            sheet.write(index, 1, y, xlwt.easyxf(num_format_str="0.0%"))
        sheet.row(1).hidden = True
        return save_to_bytes(book.save)
    book = openpyxl.Workbook()
    for index, row in enumerate(rows, 1):
        book.active.append(row)
        book.active.cell(index, 1).number_format = '0.0"%"'
        book.active.cell(index, 2).number_format = "0.0%"
    book.active.row_dimensions[2].hidden = True
    return save_to_bytes(book.save)


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_percent_formats_and_hidden_rows(extension):
    data = build_formatted(extension)
    table = read_data(data)
    assert list_points(table, "12") == [[1.5, 12.5], [2.5, 50], [4.5, 37.5], [7.5, 7]]
    assert [column.metadata.unit for column in table.columns] == ["", "%"]
    (action,) = list_reading_actions(table)
    visible = read_data(data, **action.change["read"])
    assert visible.line_numbers.tolist() == [1, 3, 4]
    assert [(row.line, row.cells) for row in visible.rejected_rows] == [(2, ("2.5", "50"))]


def write_formulas(results):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for index, (row, result) in enumerate(zip(POINTS, results, strict=True)):
            sheet.write_row(index, 0, row[:2])
            sheet.write_formula(index, 2, f"=A{index + 1}*2", None, result)
    return file.getvalue()


def test_a_formula_without_a_saved_value_is_missing():
    without_values = build_xlsx(Data=[[x, y, "=A1*2"] for x, y, _ in POINTS])
    for data in (write_formulas([0, 0, 0]), without_values):
        table = read_data(data)
        assert np.isnan(table.get_column("3").values).all()
        assert len(table.notes) == 1
    assert read_data(write_formulas([4, 0, 2])).get_column("3").values.tolist() == [4, 0, 2]


def test_a_cell_merged_down_an_ods_column_belongs_to_each_row():
    merged = '<table:table-cell office:value-type="float" office:value="9" '
    merged += 'table:number-rows-spanned="2"/>'
    rows = [(merged, 1.5, 2.5), ("<table:covered-table-cell/>", 2.5, 1.5), (4, 7.5, 3.5)]
    table = read_data(build_ods_from_xml("".join(format_ods_row(*row) for row in rows)))
    assert table.get_column("1").values.tolist() == [9, 9, 4]


def test_the_extent_of_a_sheet_is_checked_without_loading_it():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["AX300"] = 1, 2
    book.active["ZZ9000"].number_format = "0.0"  # A format alone allocates nothing.
    data = save_to_bytes(book.save)
    assert open_features(data, 15_000)("Sheet").column_count == 50
    with pytest.raises(SheetTooLargeError):
        open_features(data, 14_999)("Sheet")
    with pytest.raises(SheetTooLargeError):
        repeated = format_ods_row(1, 2, attributes='table:number-rows-repeated="900000000"')
        open_features(build_ods_from_xml(repeated), 15_000)


def test_the_sections_of_a_sheet_are_offered_as_sheets():
    data = build_xlsx(Data=[["Before"], *ROWS, [], ["After"], ROWS[0], *POINTS[::-1]], More=ROWS)
    table = read_data(data)
    assert (table.sheets, table.options.sheet) == (
        ("Data: Before", "Data: After", "More"),
        "Data: Before",
    )
    assert list_points(read_data(data, sheet="Data: After")) == POINTS[::-1]


def test_text_with_grouping_points_follows_the_decimal_commas_of_other_text():
    rows = [
        ["x", "y", "z"],
        ["2.650,88", "1.204", 1.234],
        ["941,5", 350, 2.5],
        ["7,25", "2.871", 3],
    ]
    assert list_points(read_data(build_xlsx(Data=rows)))[0] == [2650.88, 1204, 1.234]
