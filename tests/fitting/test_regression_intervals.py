"""Prediction intervals, extrapolation flags and labelled input."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from benchmarks.coverage.predictions import CASES, measure_case
from orthofit.fitting.errors import LabelMismatchError
from orthofit.fitting.simulation import regression_sample
from orthofit.fitting.validation import compare_regressions


def test_with_every_component_the_interval_is_that_of_least_squares():
    x, y = regression_sample(signal="leading", n=420)
    result = compare_regressions(x[:400], y[:400], folds="loo")
    predictions = result.predict(x[400:], "pls", 18, level=0.9)
    model = sm.OLS(y[:400], sm.add_constant(x[:400])).fit()
    oracle = model.get_prediction(sm.add_constant(x[400:]))
    assert_allclose(predictions.leverage, oracle.var_pred_mean / model.scale)
    limits = np.column_stack([predictions.lower, predictions.upper])
    assert_allclose(limits, oracle.conf_int(obs=True, alpha=0.1), atol=0.02)


def test_residual_distance_matches_scikit_learn():
    x, y = regression_sample(signal="leading", n=60)
    oracle = PCA(3, svd_solver="full").fit(x[:50])
    expected = np.linalg.norm(x[50:] - oracle.inverse_transform(oracle.transform(x[50:])), axis=1)
    predictions = compare_regressions(x[:50], y[:50]).predict(x[50:], "pcr", 3)
    assert_allclose(predictions.residual_distance, expected)


@pytest.mark.parametrize("method", ["pcr", "pls"])
@pytest.mark.parametrize("scale", [False, True])
def test_only_unusual_rows_are_flagged(method, scale):
    x, y = regression_sample(signal="leading", n=80)
    result, axes = compare_regressions(x, y, scale=scale), PCA(svd_solver="full").fit(x).components_
    assert not result.predict(x, method, 3).is_outside.any()
    unusual = result.predict(np.array([30 * axes[0], 12 * axes[-1]]), method, 3)
    assert unusual.leverage[0] > unusual.max_leverage
    assert unusual.residual_distance[1] > unusual.max_residual_distance


@pytest.mark.parametrize("case", CASES)
def test_coverage(case):
    coverage, flagged = measure_case(case, sample_count=40, trial_count=25)
    assert 0.9 <= coverage <= 0.99
    assert flagged <= 0.04


def test_labelled_input_is_matched_by_label():
    x, y = regression_sample(signal="leading", n=30)
    frame = pd.DataFrame(x[:, :3], columns=["a", "b", "c"], index=range(100, 130))
    result = compare_regressions(frame, pd.Series(y, frame.index)[::-1])
    expected = compare_regressions(x[:, :3], y).ordinary.predict(x[:, :3])
    reordered = frame[["c", "a", "b"]]
    assert_allclose(result.ordinary.predict(reordered), expected)
    assert_allclose(result.paths["pcr"].predict(reordered, 3), expected)
    assert_allclose(result.predict(reordered, "pls", 3).values, expected)
    with pytest.raises(LabelMismatchError) as raised:
        result.paths["pcr"].predict(frame.rename(columns={"b": "B"}), 3)
    assert (raised.value.missing, raised.value.unexpected) == (("b",), ("B",))
