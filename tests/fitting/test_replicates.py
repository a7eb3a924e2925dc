"""Replicates share a fold, so that cross-validation finds no signal in noise."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, LeaveOneGroupOut, cross_val_predict

from orthofit.fitting.errors import ShapeError, TooFewRowsError
from orthofit.fitting.validation import compare_regressions


def simulate_replicates(seed, sample_count=20, repeats=3, p=40, noise=0.05):
    rng = np.random.default_rng(seed)
    samples = rng.permutation(np.repeat(np.arange(sample_count), repeats))
    x = rng.normal(size=(sample_count, p))[samples] + rng.normal(0, noise, (len(samples), p))
    return x, rng.normal(size=sample_count)[samples], samples


def assert_same_partition(first, second):
    assert_array_equal(pd.factorize(first)[0], pd.factorize(second)[0])


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"noise": 0.25},
        {"noise": 0},
        {"repeats": 2},
        {"repeats": 12, "sample_count": 8},
        {"p": 3, "noise": 0.01},
        {"sample_count": 900, "p": 20},
    ],
)
def test_replicates_are_detected_in_any_order(design):
    x, y, samples = simulate_replicates(0, **design)
    assert_same_partition(compare_regressions(x, y, limit=1).sample_of, samples)


def test_distinct_samples_with_one_response_stay_apart():
    x, y, samples = simulate_replicates(1, sample_count=40)
    assert_same_partition(compare_regressions(x, (3 * y).round(), limit=1).sample_of, samples)


@pytest.mark.parametrize(("n", "p", "decimals"), [(60, 40, 1), (200, 5, 1), (5000, 3, 2)])
def test_a_rounded_response_alone_makes_no_replicates(n, p, decimals):
    rng = np.random.default_rng(2)
    x = rng.normal(size=(n, p))
    y = (x[:, 0] + rng.normal(0, 0.3, n)).round(decimals)
    assert compare_regressions(x, y, limit=1).sample_count == n
    assert compare_regressions(x, y > 0, limit=1).sample_count == n


def test_noise_shows_no_signal_unless_replicates_are_split():
    signal_counts = {"auto": 0, None: 0}
    for seed in range(20):
        x, y, _ = simulate_replicates(seed)
        for replicates in signal_counts:
            result = compare_regressions(x, y, replicates=replicates, limit=10)
            signal_counts[replicates] += result.validation["pls"].one_se > 0
    assert signal_counts["auto"] <= 3
    assert signal_counts[None] == 20


def test_grouped_and_consecutive_folds_match_scikit_learn():
    x, y, samples = simulate_replicates(3, p=4, noise=1)
    labels = pd.Series([f"s{sample}" for sample in samples])
    grouped = compare_regressions(x, y, folds="loo", replicates=labels)
    expected = cross_val_predict(LinearRegression(), x, y, groups=samples, cv=LeaveOneGroupOut())
    assert_allclose(grouped.ordinary.cv_predictions, expected)
    consecutive = compare_regressions(x, y, folds=5, replicates=None, consecutive=True)
    expected = cross_val_predict(LinearRegression(), x, y, cv=KFold(5))
    assert_allclose(consecutive.ordinary.cv_predictions, expected)


def test_invalid_replicates():
    x, y, _ = simulate_replicates(4, p=2)
    with pytest.raises(ShapeError) as raised:
        compare_regressions(x, y, replicates=[1, 2])
    assert raised.value.parameter == "replicates"
    with pytest.raises(TooFewRowsError) as raised:
        compare_regressions(x, y, replicates=np.arange(60) % 2)
    assert (raised.value.row_count, raised.value.minimum) == (2, 3)


@pytest.mark.parametrize(("p", "sample_count"), [(1, 40), (4, 40), (5, 39)])
def test_single_tied_pair_is_joined_only_with_enough_predictors(p, sample_count):
    x, y, _ = simulate_replicates(2, sample_count=40, repeats=1, p=p)
    x[1], y[1] = x[0], y[0]
    assert len(set(compare_regressions(x, y, limit=1).sample_of)) == sample_count
