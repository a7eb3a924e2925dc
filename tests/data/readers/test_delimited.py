"""Delimited text, in each form in which people save it."""

import numpy as np
import pytest

from orthofit.data import limits
from orthofit.data.readers import cell_matrix
from orthofit.data.readers.dispatch import read_file, read_preview
from orthofit.data.readers.errors import (
    NoTableError,
    UnreadableFileError,
)
from orthofit.data.table import ReadOptions
from orthofit.errors import AmbiguousError, LimitError, TableError
from tests.data.readers.helpers import (
    format_rows,
    list_lines,
    list_names,
    list_points,
    read_data,
)

POINTS = [[1.5, -2.25, 30], [4, 5.5, 1200.5], [7.25, 8, 9.75]]
BODY = "1.5,-2.25,30\n4,5.5,1200.5\n7.25,8,9.75\n"
CSV = "x,y,z\n" + BODY
GERMAN = CSV.replace(",", ";").replace(".", ",")


FORMS = {
    "comma": CSV,
    "semicolon": CSV.replace(",", ";"),
    "tab": CSV.replace(",", "\t"),
    "bar": CSV.replace(",", "|"),
    "space": CSV.replace(",", " "),
    "aligned": "  " + CSV.replace(",", "    ").replace("\n", " \n  "),
    "tabs and spaces": "x y\tz\n1.5\t-2.25  30\n4 5.5\t\t1200.5\n7.25 8 9.75",
    "markdown": "|x|y|z|\n|---|---:|:--|\n| 1.5 | -2.25 | 30 |\n|4|5.5|1200.5|\n|7.25|8|9.75|",
    "decimal comma": GERMAN,
    "decimal comma, spaces": GERMAN.replace(";", " "),
    "decimal comma, tabs": GERMAN.replace(";", "\t"),
    "decimal comma, quoted": '"' + GERMAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "thousands comma": CSV.replace("1200.5", '"1,200.5"'),
    "thousands point": GERMAN.replace("1200", "1.200"),
    "thousands space": GERMAN.replace("1200", "1 200"),
    "thousands narrow space": GERMAN.replace("1200", "1\u202f200"),
    "thousands apostrophe": CSV.replace("1200", "1'200"),
    "unicode minus": CSV.replace("-", "−"),
    "accounting minus": CSV.replace("-2.25", "(2.25)"),
    "trailing minus": CSV.replace("-2.25", "2.25-"),
    "full width": CSV.replace("-2.25", "－２．２５"),
    "scientific": CSV.replace("1200.5", "1.2005E+03").replace("30", "3.0D+01"),
    "percent": CSV.replace("5.5", "5.5%").replace("-2.25", "-2.25 %"),
    "currency": CSV.replace("-2.25", "-$2.25").replace("30", "30 €").replace("9.75", "EUR 9.75"),
    "spaces around": CSV.replace(",", " , "),
    "space before quote": CSV.replace(",5.5", ', "5.5"'),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "doubled line ends": CSV.replace("\n", "\r\r\n"),
    "dos end mark": CSV + "\x1a",
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "utf-16 without bom": CSV.encode("utf-16-be"),
    "sep line": "sep=;\n" + GERMAN,
    "title": "Survey of the north face\n\n" + CSV,
    "title with commas": "Survey, north face, summer\n" + CSV,
    "padded title": "Survey,,\n,,\n" + CSV,
    "settings": "Operator,Ann\nGain,2,3\nRate,50\n\n" + CSV,
    "long preamble": "".join(f"channel {n},{n},0.5,1,on\n" for n in range(2))
    + "note\n" * 900
    + CSV,
    "comments": "# made by hand\n# 1,2,3\n" + CSV.replace("\n4", "\n# 9,9,9\n// again\n4"),
    "header behind #": "# a scan\n# x y z\n" + BODY.replace(",", " "),
    "header behind # with commas": "# x, y, z\n" + BODY.replace(",", " "),
    "header behind # over commas": "# x y z\n" + BODY,
    "header behind //": "//x,y,z\n3\n" + BODY,
    "units": "x,y,z\nm,kg,°C\n" + BODY,
    "units in brackets": "x,y,z\n[furlong],(-),\n" + BODY,
    "group titles": "Position,,Height\nx,y,z\n" + BODY,
    "blank rows": "\n\n" + CSV.replace("\n4", "\n\n,,\n  \n4") + "\n\n",
    "footnotes": CSV + "\n* estimated\nSource: Survey Office, 2020\nSee a, b, c, d, e\n",
    "repeated header": CSV.replace("\n4", "\nx,y,z\n4"),
    "trailing separators": CSV.replace("\n", ",\n"),
    "trailing separators below the header": "x,y,z\n" + BODY.replace("\n", ",\n"),
    "trailing separator in the header": "x,y,z,\n" + BODY,
}


@pytest.mark.parametrize("form", FORMS)
def test_form_gives_the_same_points(form):
    table = read_data(FORMS[form])
    assert table.get_default_columns() == ["x", "y", "z"]
    assert list_points(table) == POINTS
    assert table.list_dropped(["x", "y", "z"]) == []
    assert list_points(read_data(FORMS[form], **vars(table.options))) == POINTS


def test_description_and_options_say_how_it_was_read():
    table = read_data(GERMAN.replace("x", "µm").encode("cp1252"))
    assert table.description == "3 rows, semicolons, decimal comma"
    assert table.options == ReadOptions("semicolon", "comma", 1, "windows-1252")
    assert list_names(table)[0] == "µm"


def test_lines_that_are_not_rows_are_listed_but_not_counted():
    table = read_data("Title\n# note\nx,y,z\nm,m,m\n" + BODY + "\nSource: us\n")
    assert list_lines(table.skipped_lines) == [1, 2, 4, 9]
    assert table.line_numbers.tolist() == [5, 6, 7]
    assert table.count_dropped(["x", "y", "z"]) == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BODY, ["1", "2", "3"]),
        ("3\n" + BODY.replace(",", " "), ["1", "2", "3"]),
        (",1,5\n" + BODY, ["1 (2)", "1", "5"]),
        ("a,,a\n" + BODY, ["a", "2", "a (2)"]),
        ("a,a,a (2)\n" + BODY, ["a", "a (3)", "a (2)"]),
        ("2019,2020,2021\n" + BODY, ["2019", "2020", "2021"]),
        ("nm,400,410\n" + BODY, ["nm", "400", "410"]),
        ("0,1,2\n" + BODY.replace("30", "3.5"), ["0", "1", "2"]),
        ("x (m) y (m) z [ft]\n" + BODY.replace(",", " "), ["x (m)", "y (m)", "z [ft]"]),
        ('"a b" "c" "d"\n' + BODY.replace(",", " "), ["a b", "c", "d"]),
        ("Dip angle  Dip dir  R\n" + BODY.replace(",", "   "), ["Dip angle", "Dip dir", "R"]),
        ("#,y,z\n" + BODY, ["#", "y", "z"]),
        ("# of eggs,y,z\n" + BODY, ["of eggs", "y", "z"]),
        ("% fat,y,z\n" + BODY, ["% fat", "y", "z"]),
        ("m,g,s\n" + BODY, ["m", "g", "s"]),
        ("Na,NA,Nd\n" + BODY, ["Na", "NA", "Nd"]),
        ('"two\nlines",<b>y</b>,%{z}\n' + BODY, ["two lines", "<b>y</b>", "%{z}"]),
    ],
)
def test_column_names(text, expected):
    table = read_data(text)
    assert list_names(table) == expected
    assert table.row_count == 3


@pytest.mark.parametrize("first", ["0,0,0", "1,2,3", "NA,2.5,3.5", ",2.5,3.5", "1.5,oops,3.5"])
def test_first_row_of_a_file_without_names_is_data(first):
    table = read_data(f"{first}\n{BODY}")
    assert (table.row_count, table.options.header) == (4, 0)


def test_header_one_field_short_leaves_row_names_unnamed():
    table = read_data('"x" "y"\n"7" 1.5 2.5\n"3" 2.5 4.5\n"9" 3.5 1.5\n')
    assert list_names(table) == ["1", "x", "y"]
    assert table.get_default_columns() == ["x", "y"]


def test_header_one_field_short_over_measurements_starts_at_the_left():
    table = read_data("x,y\n1.5,2.5,a\n2.5,4.5,b\n")
    assert list_names(table) == ["x", "y", "3"]


@pytest.mark.parametrize(
    "cell",
    ["", "NA", "n/a", "NaN", "null", "-", "?", "***", "-inf", "1e999", "#DIV/0!", "<0.5", "x"],
)
@pytest.mark.parametrize("line", [2, 3, 5])
def test_irregular_cell_drops_its_row_only_when_in_use(cell, line):
    rows = CSV.splitlines()
    rows.insert(line - 1, f"{cell},6.5,7.5")
    table = read_data("\n".join(rows))
    assert list_points(table) == POINTS
    assert list_lines(table.list_dropped(["x", "y"])) == [line]
    assert table.get_column("x").format_cells(np.array([line - 2])) == [cell]
    assert len(list_points(table, "yz")) == 4


@pytest.mark.parametrize(
    ("foot", "dropped"),
    [
        ("Total,12.75,11.25,1240.25", [6]),
        ("Total (all sites),12.75,11.25,", [6]),
        (",12.75,11.25,1240.25", [6]),
        ("\nMean,4,3,413\nSD,2,4,600\nMax,7,8,1200\nSource: us", [7, 8, 9]),
        ("Max,7,8,1200", []),
    ],
)
def test_summary_rows_are_not_points(foot, dropped):
    body = "".join(f"site {n},{row}\n" for n, row in enumerate(["0,0,0", *BODY.split()]))
    table = read_data(f"name,x,y,z\n{body}{foot}\n")
    assert list_lines(table.list_dropped(["x", "y"])) == dropped
    assert table.row_count == (4 if dropped else 5)


def test_subtotals_are_set_aside_but_groups_named_total_something_are_not():
    table = read_data("g,x,y\nTotal N,1,2\nb,3,5\nSubtotal,4,7\nb,2,2\nTotal N,6,1\n")
    assert list_lines(table.list_dropped(["x", "y"])) == [4]


def test_first_row_full_of_words_is_not_taken_for_the_header():
    table = read_data("x,y,z\npending,pending,1.5\n" + BODY)
    assert list_names(table) == ["x", "y", "z"]
    assert list_lines(table.list_dropped(["x", "y"])) == [2]


def test_commented_out_row_is_told_from_a_label_with_a_hash():
    table = read_data("g,x,y\n#1,1,2\na,3,5\n#b,4,4\nc,2,7\nd,6,1\n")
    assert (table.line_numbers.tolist(), list_lines(table.skipped_lines)) == ([2, 3, 5, 6], [4])


def test_point_code_that_only_some_rows_have():
    table = read_data("1.5 2.5 3.5 TREE\n" + BODY.replace(",", " "))
    assert (table.row_count, table.list_labels()) == (4, ["4"])


def test_ragged_rows_are_dropped_and_never_shifted():
    table = read_data(CSV + "1,5,2,3\n2.5,3.5\n")
    assert list_lines(table.list_dropped(["x", "y", "z"])) == [5, 6]
    spaced = read_data(CSV.replace(",", " ") + "2.5 3.5\n")
    assert list_lines(spaced.list_dropped(["x", "y"])) == [5]


def test_labels_ids_and_dates_are_kept_as_typed():
    table = read_data(
        "zip,key,day,land,x,y\n"
        "00501,12345678901234567891,2024-01-02,NA,1.5,2\n"
        '01002,12345678901234567892,2024-01-03,"A, ""B""\nC",2.5,1\n'
        "10001,12345678901234567893,2024-01-04,,3.5,7\n"
    )
    first = [column.format_cells(np.array([0]))[0] for column in table.columns]
    assert first == ["00501", "12345678901234567891", "2024-01-02", "NA", "1.5", "2"]
    assert table.get_column("land").get_categories()[1] == ["NA", 'A, "B"\nC']
    assert len(table.get_column("key").get_categories()[1]) == 3
    assert table.line_numbers.tolist() == [2, 3, 5]
    assert list_lines(table.list_dropped(["x", "land"])) == [5]
    assert (table.get_default_columns(), table.list_labels()) == (["x", "y"], ["day", "land"])


@pytest.mark.parametrize("label", ['"', '"open', '5" pipe', "#1", "% cover"])
def test_irregular_labels_swallow_no_rows(label):
    last = read_data("x,y,z,note\n" + BODY.replace("\n", f",{label}\n"))
    first = read_data("note,x,y,z\n" + "".join(f"{label},{row}\n" for row in BODY.split()))
    assert list_points(last) == list_points(first) == POINTS


@pytest.mark.parametrize(
    ("text", "with_point", "with_comma"),
    [
        ("x;y\n1,234;25\n3,456;41\n2,345;37\n", 1234, 1.234),
        ("x,y\n1.234,2.345\n850,3.456\n", 1.234, 1234),
        ('x,y\n"1,234","2,345"\n"3,456",12\n', 1234, 1.234),
        ("x;y\n1.234;2.345\n3.456;950\n", 1.234, 1234),
        ("x\ty\n1.234\t2.345\n3.456\t950\n870\t1.200\n", 1.234, 1234),
    ],
)
def test_ambiguous_decimal_mark_is_the_users_choice(text, with_point, with_comma):
    with pytest.raises(AmbiguousError) as caught:
        read_data(text)
    assert caught.value.parameter == "decimal"
    tables = [read_file(text.encode(), "a", options) for _, options in caught.value.choices]
    assert [table.get_column("x").values[0] for table in tables] == [with_point, with_comma]


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("x;y\n1,234;0,5\n3,456;4,567\n", 1.234),
        ("x;y\n1,234;0.5\n3,456;4.25\n", 1234),
        ("x;y\n1.234;0,5\n3.456;4,25\n", 1234),
        ("x\ty\n1.234\t2.345\n3.456\t4.567\n", 1.234),
        ("x\ty\n1.234\t2\n1.234.567\t4\n", 1234),
        ("x;y;z\n1,234;0.5;1.5\n0,456;4.25;2.5\n", 1.234),
    ],
)
def test_other_cells_settle_the_decimal_mark(text, x):
    assert read_data(text).get_column("x").values[0] == x


def test_commas_as_both_separator_and_decimal_mark_are_refused():
    with pytest.raises(AmbiguousError) as caught:
        read_data("x,y,z\n1,5,2,25,3,75\n4,5,5,5,6,25\n")
    assert caught.value.parameter == "header"


@pytest.mark.parametrize(
    ("late", "dropped", "row"),
    [
        ("a;oops;2,5", True, None),
        ("a;1;2;3", True, None),
        ("a;1", True, None),
        ("a;nan;2", True, None),
        ("a;1,5;2,25", False, [1.5, 2.25]),
        ("é;1.5;−2", False, [1.5, -2]),
        ('"a\nb";1 000;2', False, [1000, 2]),
    ],
)
@pytest.mark.parametrize("separator", ";\t")
def test_irregular_row_far_past_the_sample(monkeypatch, separator, late, dropped, row):
    monkeypatch.setattr(cell_matrix, "BLOCK_BYTES", 4096)
    rows = [f"s;{n % 97};{n % 13}" for n in range(9000)]
    rows[8000] = late
    table = read_data("\n".join(["g;x;y", *rows]).replace(";", separator))
    assert list_lines(table.list_dropped(["x", "y"])) == ([8002] if dropped else [])
    assert list_points(table, "xy")[8000] == (row or [8001 % 97, 8001 % 13])
    assert table.line_numbers[-1] == 9001 + late.count("\n")


def test_ambiguity_and_accent_far_past_the_sample():
    start = b"x\ty\tg\n" + b"1\t2\ta\n3\t5\tb\n" * 30_000
    assert read_data(start + b"1\t2\tcaf\xe9\n").get_column("g").get_categories()[1][-1] == "café"
    with pytest.raises(AmbiguousError) as caught:
        read_data(start + b"1,234\t2\ta\n")
    assert (caught.value.line, caught.value.cell) == (60_002, "1,234")


def test_numbers_are_rounded_exactly():
    values = np.random.default_rng(1).normal(size=(200, 2)) * [1e-200, 1e9]
    text = "\n".join(f"{x!r},{y!r}" for x, y in values.tolist())
    assert (
        list_points(read_data(text), "12")
        == list_points(read_data(text + "\nNA,1"), "12")
        == values.tolist()
    )


def test_options_override_what_would_be_found():
    assert read_data("2019,2020,2021\n" + BODY, header=0).row_count == 4
    assert list_names(read_data(BODY, header=1)) == ["1.5", "-2.25", "30"]
    assert (
        list_names(read_data(CSV.replace("x", "ж").encode("cp1251"), encoding="CP1251"))[0] == "ж"
    )
    assert read_data("junk\n" * 500 + CSV, header=501).line_numbers[0] == 502


@pytest.mark.parametrize(
    "options", [{"separator": "tab"}, {"header": 4}, {"header": 10**9}, {"encoding": "utf-16"}]
)
def test_wrong_options_are_refused(options):
    with pytest.raises(TableError):
        read_data(CSV, **options)


@pytest.mark.parametrize("text", ["", " \n", "x,y,z\n", "x\n1\n2\n", "Dear Ann,\nhello.\n"])
def test_text_without_a_table_is_refused(text):
    with pytest.raises(NoTableError):
        read_data(text)


def test_preview_works_when_reading_does_not():
    assert read_preview(b"a;b\r\n1,234;2,345\r\n", "a.csv") == [(1, "a;b"), (2, "1,234;2,345")]
    assert len(read_preview(b"words\n" * 100, "a.csv")) == 15
    assert read_preview(b"\x89PNG\r\n\x1a\n\0\0\0\0", "a.png") == []


def test_missing_file_is_refused(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(UnreadableFileError):
            read_file(path, path.name)


def get_exceeded_limit(source):
    with pytest.raises(LimitError) as caught:
        read_file(source.encode() if isinstance(source, str) else source, "a.csv")
    return caught.value.limit


def test_limits(monkeypatch, tmp_path):
    huge = tmp_path / "huge.csv"
    with huge.open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    assert get_exceeded_limit(huge) == limits.MAX_BYTES
    assert get_exceeded_limit(("1," * 25_000 + "1\n") * 2) == limits.MAX_COLUMNS
    assert get_exceeded_limit("1," * limits.MAX_LINE_BYTES) == limits.MAX_LINE_BYTES
    monkeypatch.setattr(limits, "MAX_IRREGULAR_LINES", 5)
    assert get_exceeded_limit(CSV + BODY * 9 + "1,2,3,4\n" * 6) == 5
    monkeypatch.setattr(limits, "MAX_CELLS", 8)
    assert get_exceeded_limit(CSV) == 8


@pytest.mark.parametrize("units", ["sec,volts,amps", "Deg C,%,meters/second"])
def test_one_known_unit_marks_a_row_of_units(units):
    assert list_names(read_data(f"x,y,z\n{units}\n{BODY}")) == ["x", "y", "z"]


def test_a_last_label_may_have_spaces_between_its_words():
    table = read_data("x y code\n1.5 2.5 GND\n2.5 1.5 TOP BANK\n3.5 7.5 GND\n4.5 3.5 GND\n")
    assert table.get_column("code").format_cells([0, 1, 2]) == ["GND", "TOP BANK", "GND"]


def test_commas_within_and_between_numbers_are_refused():
    text = "11,037, 21,643, 30,33\n6,091, 21,8, 30\n8,389, 21,162, 30,365\n"
    with pytest.raises(AmbiguousError):
        read_data(text)
    assert len(read_data(text, separator="comma").columns) == 6


def test_a_surveyors_point_numbers_are_not_a_coordinate():
    rows = zip((101, 7, 230), BODY.splitlines(), strict=True)
    table = read_data("".join(f"{number},{point},GND\n" for number, point in rows))
    assert table.get_default_columns() == ["2", "3", "4"]


def test_a_repeated_header_is_skipped_with_a_note():
    table = read_data(CSV + CSV)
    assert (table.row_count, list_lines(table.skipped_lines), len(table.notes)) == (6, [5], 1)


@pytest.mark.parametrize(("mark", "decimal"), [(".", "point"), (",", "comma")])
def test_readings_that_differ_by_one_factor_are_decimal_with_a_note(mark, decimal):
    text = "Nr;x;y;z\n7;215.185;30.602;9.027\n8;212.509;26.649;9.844\n12;219.102;34.195;8.382\n"
    table = read_data(text.replace(".", mark))
    assert list_points(table)[0] == [215.185, 30.602, 9.027]
    assert (table.options.decimal, len(table.notes)) == (decimal, 1)
    other = read_data(text.replace(".", mark), decimal="comma" if mark == "." else "point")
    assert list_points(other)[0] == [215185, 30602, 9027]


def test_a_small_number_far_below_grouped_ones_is_a_question():
    rows = [(f"{9 - n / 100:.3f}", f"{8 - n / 200:.3f}") for n in range(200)]
    with pytest.raises(AmbiguousError):
        read_data(format_rows([("a", "b"), *rows, ("850", "1.200")], "\t"))


@pytest.mark.parametrize(
    "text", ["Masse\n12,5\n13,25\n9\n-4,75\n", "Höhe\n1.012,5\n13,25\n9,5\n", "12,05\n13,25\n9,5\n"]
)
def test_one_column_with_decimal_commas_is_one_column(text):
    with pytest.raises(AmbiguousError) as caught:
        read_data(text)
    assert caught.value.parameter == "separator"
    (column,) = read_data(text, expected_columns=("Masse",)).columns
    assert column.values[1] == 13.25


def test_pairs_of_integers_are_two_columns():
    assert list_points(read_data("12,5\n13,25\n9,7\n"), "12") == [[12, 5], [13, 25], [9, 7]]


@pytest.mark.parametrize("header", ["", "x y z\n"])
@pytest.mark.parametrize("joined_rows", [range(300), range(0, 300, 2), [280]], ids=str)
def test_fixed_width_numbers_that_touch_at_a_minus_sign(header, joined_rows):
    values = np.random.default_rng(2).uniform(-90, 90, (300, 3)).round(4)
    values[joined_rows, 1] = -100.5 - np.arange(len(joined_rows))
    table = read_data(header + "".join(f"{x:9.4f}{y:9.4f}{z:9.4f}\n" for x, y, z in values))
    assert list_points(table, list_names(table)) == values.tolist()
    assert len(table.notes) == 1


def test_a_range_is_not_split_at_its_hyphen():
    table = read_data("class x y\n0.5-1.5 2.5 3.5\n1.5-2.5 4.5 1.5\n2.5-3.5 6.5 8.5\n")
    assert table.get_column("class").format_cells([0]) == ["0.5-1.5"]


def test_rejected_rows_keep_their_cells():
    table = read_data("g;x;y\na;1,5;2\nb;2,5;4\nc;1;2;3\nd;3;7\nTotal;7,0;13\n")
    assert [row.cells for row in table.rejected_rows] == [("c", "1", "2;3"), ("Total", "7", "13")]


def test_a_column_of_limits_is_numeric():
    table = read_data("x,y,z\n1.5,2.5,<0.5\n2.5,1.5,<= 0.5\n3.5,7.5,>9 mg/L\n")
    assert table.get_column("z").numeric
    assert table.get_column("z").censored.limits.tolist() == [0.5, 0.5, 9]


@pytest.mark.parametrize("late", ["NA", "", "nan"])
def test_missing_cells_of_a_long_file_keep_their_spelling(monkeypatch, late):
    monkeypatch.setattr(cell_matrix, "BLOCK_BYTES", 4096)
    rows = [[n % 97 + 0.5, n % 13, "NA"] for n in range(2000)]
    rows[3][0], rows[1500][0] = "NA", late
    table = read_data(format_rows([("x", "y", "g"), *rows]))
    assert table.get_column("x").format_cells([2, 3, 1500]) == ["2.5", "NA", late]
    assert list_lines(table.list_dropped(["x", "y"])) == [5, 1502]
