"""Factors stored as codes give the results of their dense indicators."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from orthofit.fitting import regression_data, regression_folds
from orthofit.fitting.factor_matrix import FactorMatrix
from orthofit.fitting.validation import compare_regressions


@pytest.mark.parametrize("numeric_count", [0, 2])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("is_large", [False, True])
def test_results_match_the_dense_matrix(monkeypatch, numeric_count, scale, is_large):
    rng = np.random.default_rng(0)
    n, p = 150, 5 + numeric_count
    first, second = rng.choice([p, 0, 1, 2], n), rng.choice([p, p - 2, p - 1], n)
    numeric = rng.normal(1e4, 1, (n, numeric_count))
    x = FactorMatrix(numeric, 3 + np.arange(numeric_count), np.column_stack([first, second]), p)
    dense = np.column_stack(
        [first[:, None] == [0, 1, 2], numeric, second[:, None] == [p - 2, p - 1]]
    )
    y = dense @ rng.normal(size=p) + rng.normal(size=n)
    expected = compare_regressions(dense, y, scale=scale)
    if is_large:
        monkeypatch.setattr(regression_data, "_BLOCK_CELLS", 40)
        monkeypatch.setattr(regression_folds, "_TABLE_CELLS", 0)
    result = compare_regressions(x, y, scale=scale)
    for method, validation in result.validation.items():
        oracle = expected.validation[method]
        assert_allclose(validation.rmse, oracle.rmse, rtol=1e-8)
        assert_allclose(validation.se, oracle.se, rtol=1e-7)
        assert_allclose(validation.get_predictions(2), oracle.get_predictions(2), rtol=1e-8)
        predictions = result.predict(x, method, 3), expected.predict(dense, method, 3)
        assert_allclose(*(each.upper for each in predictions), rtol=1e-8)
