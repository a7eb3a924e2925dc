"""Matrices of heights with their axes."""

import numpy as np
import pandas as pd
import pytest

from orthofit.data.options import ReadOptionError
from orthofit.errors import AmbiguousError
from tests.data.readers.helpers import (
    format_rows,
    list_points,
    read_data,
)


def format_grid(corner, xs, ys, separator=","):
    rows = [[y, *(round(0.01 * x - 0.013 * y + 0.005, 4) for x in xs)] for y in ys]
    return format_rows([[corner, *xs], *rows], separator)


XS, YS = [10, 20, 30, 40, 50], [2.5, 5, 7.5, 10]


@pytest.mark.parametrize(
    "text",
    [
        format_grid("", XS, YS),
        format_grid("", XS, YS, " "),
        format_grid(0, XS, YS, "\t"),
        format_grid("", XS, YS, ";").replace(".", ","),
        "Surface plate\n\n" + format_grid("y\\x", [0, 1, 3, 7, 8], YS),
    ],
)
def test_a_grid_is_a_list_of_points(text):
    table = read_data(text)
    x, y, z = np.transpose(list_points(table))
    assert (table.row_count, table.options.layout) == (20, "grid")
    np.testing.assert_allclose(z, 0.01 * x - 0.013 * y + 0.005, atol=1e-9)
    assert read_data(text, layout="table").row_count == 4


def test_the_corner_can_put_x_down_the_rows():
    assert list_points(read_data(format_grid("X/Y", XS, YS)))[1][:2] == [2.5, 20]


@pytest.mark.parametrize(("xs", "ys"), [(XS, [0.1, 0.2, 0.5, 1]), (range(6), range(6))])
def test_a_matrix_that_may_be_a_plain_table_is_a_question(xs, ys):
    text = format_grid("", xs, ys)
    with pytest.raises(AmbiguousError) as caught:
        read_data(text)
    counts = [read_data(text, **vars(choice)).row_count for _, choice in caught.value.choices]
    assert counts == [len(xs) * len(ys), len(ys)]


@pytest.mark.parametrize("columns", [range(3), range(8), range(900, 916, 2)])
def test_a_data_frame_with_its_index_is_not_a_grid(columns):
    values = np.random.default_rng(0).normal(size=(9, len(columns)))
    assert read_data(pd.DataFrame(values, columns=columns).to_csv()).row_count == 9


def test_a_table_without_axes_cannot_be_a_grid():
    with pytest.raises(ReadOptionError):
        read_data("x,y,z\n1,2,3\n4,5,7\n2,2,1\n", layout="grid")
