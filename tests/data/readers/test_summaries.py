"""Rows that summarise a table, rather than belong to it."""

import numpy as np
import pytest

from tests.data.readers.helpers import (
    format_rows,
    list_points,
    read_data,
)

CLOUD = np.random.default_rng(1).normal((10, 20, 30), (4, 2, 0.5), (12, 3)).round(3)
MEAN, SD = CLOUD.mean(axis=0).round(3), CLOUD.std(axis=0, ddof=1).round(3)


def read_rows(*rows):
    return read_data(format_rows([("id", "x", "y", "z"), *rows]))


def label_points(labels, points=CLOUD):
    return [(label, *point) for label, point in zip(labels, points.tolist(), strict=False)]


@pytest.mark.parametrize("last", ["%RSD", "Std Error", "2SD", "95% CI", "anything else"])
@pytest.mark.parametrize("first", ["Mean", "Average (n=12)"])
def test_every_row_below_the_means_is_a_statistic(first, last):
    table = read_rows(*label_points("abcdefghijkl"), (first, *MEAN), ("SD", *SD), (last, 8, 3, 1))
    assert table.select(list("xyz")).points.tolist() == CLOUD.tolist()
    assert [row.line for row in table.rejected_rows] == [14, 15, 16]


def test_a_lone_mean_whose_label_continues_the_series_is_a_point():
    rows = label_points("abcdefghijkl")
    assert read_rows(*rows, (), ("", *MEAN), ("", *SD)).row_count == 12
    assert read_rows(*rows, ("m", *MEAN)).row_count == 13  # the centre point of a design
    assert read_rows(*rows, (), ("m", 7, 21, 31)).row_count == 13


@pytest.mark.parametrize("word", ["Total", "Average"])
def test_a_spreadsheets_subtotals(word):
    labels = ["A", "A", "A", f"A {word}", "Bb", "Bb", "Bb", f"Bb {word}", f"Grand {word}"]
    assert [row.line for row in read_rows(*label_points(labels)).rejected_rows] == [5, 9, 10]


def test_average_may_be_a_rating():
    assert read_rows(*label_points(["Good", "Average", "Below Average"] * 4)).row_count == 12


def read_points(points):
    return read_data(format_rows([("x", "y", "z"), *np.asarray(points).tolist()]))


STATISTICS = {
    "sum": lambda data: [data.sum(axis=0)],
    "mean": lambda data: [data.mean(axis=0)],
    "sd": lambda data: [data.std(axis=0, ddof=1)],
    "mean, sd": lambda data: [data.mean(axis=0), data.std(axis=0, ddof=1)],
    "describe": lambda data: [np.full(3, len(data)), data.min(0), data.max(0), data.mean(0)],
}


@pytest.mark.parametrize("statistics", STATISTICS)
@pytest.mark.parametrize("is_above", [False, True])
@pytest.mark.parametrize("row_count", [8, 150])
def test_unlabelled_statistics_are_found_by_arithmetic(statistics, is_above, row_count):
    data = np.random.default_rng(row_count).normal((40, -20, 300), (9, 5, 30), (row_count, 3))
    data = data.round(3)
    block = np.round(STATISTICS[statistics](data), 3)
    table = read_points(np.vstack([block, data] if is_above else [data, block]))
    assert list_points(table) == data.tolist()
    assert [list(map(float, row.cells)) for row in table.rejected_rows] == block.tolist()
    assert len(table.notes) == 1


@pytest.mark.parametrize("statistics", ["sum", "mean, sd"])
def test_statistics_of_a_long_table(statistics):
    data = np.random.default_rng(3).normal((5e5, -20, 300), (9, 5, 30), (25_000, 3)).round(3)
    table = read_points(np.vstack([data, np.round(STATISTICS[statistics](data), 4)]))
    assert table.row_count == len(data)


@pytest.mark.parametrize("label", ["World", "Всего", "Total output", ""])
def test_a_total_is_found_whatever_its_label(label):
    total, rows = (label, *CLOUD.sum(axis=0).round(3)), label_points("abcdefghijkl")
    assert read_rows(total, *rows).row_count == read_rows(*rows, total).row_count == 12


@pytest.mark.parametrize("label", ["Total protein", "Bilirubin total", "Total (PCB)"])
def test_a_sample_named_total_that_is_no_sum_stays(label):
    rows = label_points([label, *"bcdefghijk", label + "s"])
    assert read_rows(*rows).row_count == read_rows(*rows[::-1]).row_count == 12


@pytest.mark.parametrize("label", ["Total north", ""])
def test_subtotals_are_found_by_arithmetic(label):
    rows = label_points("abcdefghijkl")
    sums = [(label, *half.sum(axis=0).round(3)) for half in (CLOUD[:6], CLOUD[6:])]
    assert list_points(read_rows(*rows[:6], sums[0], *rows[6:], sums[1])) == CLOUD.tolist()


@pytest.mark.parametrize(
    "points",
    [
        [(n, 2 * n, 3 * n + 0.5) for n in (1, 2, 3, 4, 10)],
        [(100 / 2**n, 3 / 2**n, 40 / 2**n) for n in range(12)],
        [(x, y, 2.125 + x - y) for x in (1.25, 3.75) for y in (10.5, 20.5)]
        + [(2.5, 15.5, -10.875)],
    ],
    ids=["outlier", "dilution", "centre point"],
)
def test_designed_points_are_not_statistics(points):
    assert read_points(points).row_count == len(points)


def test_random_rows_are_not_statistics():
    rng = np.random.default_rng(4)
    for _ in range(60):
        spread, decimals = rng.choice([2, 20]), rng.integers(3)
        data = rng.normal(rng.choice([0, 3, 30]), spread, (rng.choice([5, 9, 30]), 3))
        assert read_points(data.round(decimals)).rejected_rows == ()


def test_rows_added_below_a_summary_are_data():
    rows = label_points("abcdefghijkl")
    table = read_rows(*rows[:7], ("Mean", *CLOUD[:7].mean(axis=0).round(3)), *rows[7:])
    assert list_points(table) == CLOUD.tolist()
