import csv
import io

import numpy as np
import pytest

from orthofit.data.readers.dispatch import read_file
from orthofit.data.table import ReadOptions
from orthofit.export import exporter
from orthofit.lessons.settings import DEFAULT_SETTINGS

NAMES = ['it\'s "a"', "back\\slash %s {{ 1 }}", "two\nlines # µ温度😀", "=1+1", "=1+1", "</script>"]
LEVELS = ['=cmd|"x"', '\'=cmd|"x"', "é, \\ %d\nb"]


@pytest.fixture(scope="session")
def awkward():
    """A file of 60 rows with awkward names and labels, two outliers and two unusable cells.

    Its columns are three coordinates, two error SDs and a label.
    """
    rng = np.random.default_rng(3)
    points = rng.normal(size=(60, 3)) * [5, 2, 0.1] @ [[1, 0.8, 0.3], [-0.4, 1, 1], [0, -1, 2]]
    points[[10, 20], 2] += 30
    numbers = np.column_stack([points + np.array([100, -20, 0]), rng.uniform(0.5, 2, (60, 2))])
    rows = [[*row, LEVELS[-i % 3]] for i, row in enumerate(numbers.tolist(), 1)]
    rows[4][0], rows[7][1] = "", "@oops"
    text = io.StringIO()
    csv.writer(text).writerows([NAMES, *rows])
    return text.getvalue().encode()


@pytest.fixture
def subject(awkward):
    def run_analysis(content=awkward, **values):
        table = read_file(content, "<b>.csv", ReadOptions("comma", header=1))
        settings = DEFAULT_SETTINGS.with_input({"data": "file"} | values)
        return settings.analysis.run(table, settings)

    return run_analysis


@pytest.fixture
def exported():
    """Write a subject's rows as CSV, and read them with the standard library."""

    def export_rows(subject):
        file = io.BytesIO()
        exporter.write_rows(subject, file, False)
        return list(csv.DictReader(io.StringIO(file.getvalue().decode("utf-8-sig"), newline="")))

    return export_rows
