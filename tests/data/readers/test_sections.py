"""Files with several tables."""

import pytest

from orthofit.data import limits
from orthofit.data.readers.errors import (
    MissingSheetError,
)
from orthofit.errors import LimitError
from tests.data.readers.helpers import (
    format_rows,
    list_names,
    list_points,
    read_data,
)

POINTS = [[11.5, -2.25, 30.75], [14.25, 5.5, 12.5], [17.75, 8.25, 9.75], [12.5, 1.75, 20.25]]
OTHERS = [[1.5, 70.25, 3.5], [2.75, 60.5, 8.25], [9.5, 50.75, 1.25]]


def format_table(separator, title, header, rows):
    return title + format_rows([header, *rows] if header else rows, separator)


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize(
    ("titles", "headers", "rows"),
    [
        (("Fixed\n", "\nMoved\n"), ("xyz", "xyz"), OTHERS),
        (("[Fixed]\n", "[Moved]\n"), ("xyz", "abc"), OTHERS),
        (("Fixed\n=====\n", "\nMoved\n-----\n"), ("xyz", "ab"), [row[:2] for row in OTHERS * 9]),
        (("Fixed\n", "\nMoved\n"), ("xyz", ""), [[*row, 4, 5] for row in OTHERS]),
        (("Fixed\n", "\nMoved\n"), ("", ""), OTHERS),
    ],
    ids=["same header", "no gap", "longer", "no second header", "no headers"],
)
def test_sections_are_offered_and_never_joined(separator, titles, headers, rows):
    text = "".join(
        format_table(separator, *parts)
        for parts in zip(titles, headers, (POINTS, rows), strict=True)
    )
    table = read_data(text)
    assert (table.sheets, table.options.sheet) == (("Fixed", "Moved"), "Fixed")
    assert list_points(table, list_names(table)) == POINTS
    for sheet in ("Moved", "2"):
        second = read_data(text, sheet=sheet)
        assert list_points(second, list_names(second)) == rows
        assert second.line_numbers[-1] == text.count("\n")


def test_a_header_line_chooses_its_section():
    text = format_rows(["xyz", *POINTS, [], "abc", *OTHERS])
    assert read_data(text).sheets == ("Line 1", "Line 7")
    assert list_points(read_data(text, header=7), "abc") == OTHERS
    with pytest.raises(MissingSheetError):
        read_data(text, sheet="3")


def test_a_short_table_of_settings_is_passed_over():
    table = read_data(format_rows([["gain", "rate"], [2, 50], [], "xyz", *POINTS]))
    assert (len(table.sheets), list_points(table)) == (2, POINTS)


@pytest.mark.parametrize(
    "between",
    ["\n", "\n\nx,y,z\n", "\n# resumed after lunch\n", "\nGroup B\n", "\nReport, page 2\nx,y,z\n"],
)
def test_a_break_within_one_table_is_not_a_section(between):
    table = read_data(format_rows(["xyz", *POINTS]) + between + format_rows(OTHERS))
    assert (table.sheets, list_points(table)) == ((), POINTS + OTHERS)


@pytest.mark.parametrize(
    "block",
    [
        "\nRates\n,1,2,\n" + "A,1.5,2.5,max slope\n" * 3,
        ",,,\n" + "0.5,1.5,,\n" * 3,
        "Rates\n" + "0.5,1.5\n" * 3,
    ],
    ids=["words in a numeric column", "padded", "no gap"],
)
def test_a_narrower_block_is_not_appended(block):
    table = read_data(
        format_rows(["txyz", *([index, *point] for index, point in enumerate(POINTS))]) + block
    )
    assert (len(table.sheets), table.row_count) == (2, 4)


@pytest.mark.parametrize("template", ["4\nframe {}\n", "\n#S {} scan\n#L x y z\n"])
def test_frames_and_scans_are_sections(template):
    text = "".join(template.format(index) + format_rows(POINTS, " ") for index in range(3))
    table = read_data(text)
    assert (len(table.sheets), table.row_count) == (3, 4)


def test_the_section_of_coordinates_opens_first():
    text = format_rows(
        [["Angles"], ["Hz", "V", "SD"], *OTHERS * 3, [], ["Points"], "ENH", *POINTS], " "
    )
    assert list_points(read_data(text), "ENH") == POINTS


def test_too_many_sections_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECTIONS", 2)
    with pytest.raises(LimitError):
        read_data("".join(f"Run {index}\n" + format_rows(["xyz", *POINTS]) for index in range(3)))
