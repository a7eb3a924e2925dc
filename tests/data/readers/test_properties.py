"""Seeded random files: any dialect reads back, and any damage gives a table or a message."""

import csv
import io
import json
import random
import struct

import numpy as np
import pytest

from orthofit.data.arrow import build_strings
from orthofit.data.readers import cell_matrix
from orthofit.data.readers.dispatch import read_file, read_preview
from orthofit.data.readers.numerals import MISSING, match_marks, parse_cells
from orthofit.data.table import ReadOptions
from orthofit.errors import TableError

LABELS = ["north", "Café, sud", "a;b", 'the "big" one', "NA", "two\nlines", "x|y", "2024-01-05"]


def save_in_random_dialect(rng, values, labels):
    """Return the bytes of a table saved in a random way, and the line of each row."""
    delimiter, mark = rng.choice(",;\t| "), rng.choice(".,")
    style = rng.choice(["", ",.2f", ".10e", ".2f"])
    group = rng.choice(["," if mark == "." else ".", "'", "\u00a0"])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    minus = "-" if encoding == "cp1252" else rng.choice("-−")
    template = rng.choice(["{}", "{}", "{}%", "{}€", "{} kg", "{}mm"])
    symbols = str.maketrans({".": mark, ",": group, "-": minus})
    trailing = [""] if delimiter != " " and rng.random() < 0.2 else []
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    text.write(rng.choice(["", "Survey of 2024\n\n", "# scanner 3, run 12\n# ok\n"]))
    label_index = rng.randrange(4)

    def write_row(numbers, label):
        writer.writerow([*numbers[:label_index], label, *numbers[label_index:], *trailing])

    if rng.random() < 0.8:
        write_row(["first", "second", "third"], "site")
        if rng.random() < 0.3 and "mm" not in template:
            write_row(["µm", "kg", "s"], "-")
    lines = []
    for row, label in zip(values.tolist(), labels, strict=True):
        if rng.random() < 0.05:
            text.write("\n")
        lines.append(text.getvalue().count("\n") + 1)
        write_row([template.format(format(v, style).translate(symbols)) for v in row], label)
    text.write(rng.choice(["", "\n\n", "\nSource: field book 7\n"]))
    ending = rng.choice(["\n", "\r\n", "\r"])
    return text.getvalue().replace("\n", ending).encode(encoding), lines


@pytest.mark.parametrize("seed", range(6))
def test_any_dialect_reads_back(monkeypatch, seed):
    monkeypatch.setattr(cell_matrix, "BLOCK_BYTES", 2048)
    rng = random.Random(seed)
    for _ in range(40):
        rows = rng.choice([4, 12, 150])
        values = np.array([[round(rng.gauss(0, s), 2) for s in (1, 50, 9000)] for _ in range(rows)])
        labels = ["north", "south", "east", *rng.choices(LABELS, k=rows - 3)]
        data, lines = save_in_random_dialect(rng, values, labels)
        table = read_file(data, "data.txt")
        numbers = np.column_stack([column.values for column in table.columns if column.numeric])
        assert numbers.tolist() == values.tolist(), data
        assert table.get_column(table.list_labels()[0]).format_cells(np.arange(rows)) == labels, (
            data
        )
        assert table.line_numbers.tolist() == lines, data


SEEDS = [
    b'Title\nid,x,y,name\n,m,m,\n1,1.5,2,"a, b"\n2,NA,3e2,c\n3,4,5,d\nTotal,5.5,307,\n',
    b"x;y;z\r\n1,5;2.000,25;3\r\n4;5,5;-6\r\n7;8;9,25\r\n",
    b'# x y z\n3\n1 2 3\n 4.5  5 6\n7 8 9 "a b"\n',
    b"1\t2\n3\t4\n",
    b"A\nx,y\n1 mm,2%\n3 cm,4\n5 mm,6%\n\nB\n,1,2,3\n5,1,2,3\n10,2,3,5\n15,3,4,7\n",
    b"~V\nVERS. 2.0 :\n~W\nNULL. -9 :\n~C\nDEPT.M :\nGR. :\n~A\n1.5 2\n2.5-3.5\n",
    b"# 1 A a\n# 2 B b [m]\n1.5 2\n2 3\n4 1\n5 2\n12.5 8\n",
    json.dumps([{"x": 1.5, "y": [2, 3]}, {"x": None, "y": [4, 6], "z": "a"}]).encode(),
    json.dumps({"columns": ["a", "b"], "data": [[1, 2], [3, 5]]}, indent=1).encode(),
    b"ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\n"
    b"end_header\n1 2\n3 4\n",
    b"ply\nformat binary_little_endian 1.0\nelement vertex 2\nproperty float x\n"
    b"property float y\nend_header\n" + struct.pack("<4f", 1, 2, 3, 4),
]
FRAGMENTS = [bytes([byte]) for byte in b',;\t| \n\r"#.-0159e[]{}()%\0\xff']
FRAGMENTS += [
    fragment.encode() for fragment in ("\n\n", "//", "1e999", "Total", "\u00a0", "−", "²", "NA")
]


@pytest.mark.parametrize("seed", range(6))
def test_damaged_file_gives_a_table_or_a_message(seed):
    rng = random.Random(seed)
    table_count = 0
    for _ in range(120):
        data = bytearray(rng.choice(SEEDS))
        for _ in range(rng.choice([1, 3, 12])):
            offset = rng.randrange(len(data) + 1)
            copied = data[rng.randrange(len(data) + 1) :][:20]
            data[offset : offset + rng.choice([0, 1, 5])] = rng.choice(
                [rng.choice(FRAGMENTS), b"", copied]
            )
        options = ReadOptions(
            separator=rng.choice(["", "", "", "", "comma", "space"]),
            decimal=rng.choice(["", "", "", "point", "comma"]),
            header=rng.choice([None, None, None, 0, 1, 2, 5]),
        )
        assert len(read_preview(bytes(data), "a", options)) <= 15
        try:
            table = read_file(bytes(data), "a", options)
        except TableError as error:
            assert len(str(error).splitlines()) == 1
            continue
        table_count += 1
        chosen = table.get_default_columns()
        selection = table.select(chosen)
        assert np.isfinite(selection.points).all()
        assert len(table.list_dropped(chosen)) == table.count_dropped(chosen)
        assert len(selection.rows) + table.count_dropped(chosen) == table.row_count + len(
            table.rejected_rows
        )
        for column in table.columns:
            assert len(column.format_cells(np.arange(table.row_count))) == len(
                column.get_categories()[0]
            )
    assert table_count > 20


@pytest.mark.parametrize("seed", range(3))
def test_a_stray_line_never_changes_another_row(seed):
    rng = random.Random(seed)
    for _ in range(40):
        values = [[round(rng.gauss(0, s), 2) for s in (3, 50, 9000)] for _ in range(15)]
        delimiter = rng.choice(",;\t ")
        lines = [delimiter.join(map(str, row)) for row in [["x", "y", "z"], *values]]
        stray = rng.choice(["", "# checked", "paused", "x|y|z", "1|2|3|4|5", "NA|NA|NA", "7.5"])
        lines.insert(rng.randrange(2, len(lines) + 1), stray.replace("|", delimiter))
        table = read_file("\n".join(lines).encode(), "data.txt")
        assert table.select(["x", "y", "z"]).points.tolist() == values, lines


def test_the_scalar_and_the_vectorised_grammar_agree():
    rng = random.Random(0)
    fragments = [*"0123456789" * 3, *".,-+e%()$' x", "000", "EUR", "kr", "US$", "−", "NA", "<"]
    cells = ["".join(rng.choices(fragments, k=rng.randint(1, 6))).strip() for _ in range(5000)]
    for is_comma in (False, True):
        values, kinds = parse_cells(build_strings(cells), is_comma, is_strict=True)
        for cell, value, kind in zip(cells, values, kinds, strict=True):
            if kind != MISSING and ",e" not in cell:  # Overflows and "4,e1" may differ.
                assert match_marks(cell)[is_comma] == np.isfinite(value), cell
