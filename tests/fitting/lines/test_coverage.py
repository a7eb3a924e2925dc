"""A quick, seeded subset of the coverage benchmark. Sampling error is about 2 points."""

import pytest

from benchmarks.coverage.line_groups import (
    measure_agreement,
    measure_common_slope,
    measure_group_tests,
)
from benchmarks.coverage.lines import ERROR_RATIOS, measure_coverage
from orthofit.fitting.lines import LINE_METHODS


def test_the_benchmark_has_every_method():
    assert ERROR_RATIOS.keys() == LINE_METHODS.keys()


@pytest.mark.parametrize(
    ("method", "scenario", "row_count"),
    [
        ("orthogonal", "Mean of x at 0", 100),
        ("sma", "Mean of x at 0", 20),
        ("y_on_x", "Proportional errors", 100),
        ("x_on_y", "Heavy tails", 100),
        ("deming", "Proportional, skewed x", 100),
        ("weighted_deming", "Proportional errors", 20),
        ("york", "Scatter twice the errors", 20),
        ("orthogonal", "Lowest 20% of y censored", 1000),
        ("passing_bablok", "Mean of x at 0", 20),
    ],
)
def test_line_intervals_cover(method, scenario, row_count):
    shares = measure_coverage(method, scenario, row_count, sample_count=200)
    assert shares.min() >= 0.89 and shares.max() <= 0.99


def test_limits_of_agreement_and_common_slopes_cover():
    shares = [*measure_agreement("Heavy tails", 100, 400)]
    shares += [*measure_common_slope("Proportional errors", 20, 100)]
    assert min(shares) >= 0.89 and max(shares) <= 0.99


def test_common_slope_test_keeps_its_size_with_unequal_errors():
    kept_shares = measure_group_tests("Errors larger at the ends", 60, 100)
    assert kept_shares.min() >= 0.88  # the uncorrected likelihood ratio keeps about 70%
