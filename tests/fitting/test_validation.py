"""Cross-validation, against scikit-learn pipelines refitted in every fold."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from orthofit.fitting.errors import CostLimitError, ParameterError, TooFewRowsError
from orthofit.fitting.regression import fit_path
from orthofit.fitting.validation import compare_regressions, cross_validate

both_scalings = pytest.mark.parametrize("scale", [False, True])


def simulate_data(n, p):
    rng = np.random.default_rng(0)
    x = (rng.normal(size=(n, p)) + rng.normal(size=(n, 1))) * rng.uniform(0.5, 3, p) + 5
    return x, x[:, 0] - x[:, -1] / 2 + rng.normal(size=n)


def predict_with_pipeline(x, y, fold_of, scale, *steps):
    model = make_pipeline(StandardScaler(with_std=scale), *steps)
    return cross_val_predict(model, x, y, cv=PredefinedSplit(fold_of))


@both_scalings
@pytest.mark.parametrize(("n", "p", "folds"), [(43, 4, 5), (11, 3, "loo"), (13, 40, 3), (14, 9, 4)])
def test_matches_pipelines_refitted_in_each_fold(n, p, folds, scale):
    x, y = simulate_data(n, p)
    result = compare_regressions(x, y, scale=scale, folds=folds, limit=4)
    for method, validation in result.validation.items():
        for m in range(min(p, 4) + 1):
            steps = {
                "pcr": [PCA(m, svd_solver="full"), LinearRegression()],
                "pls": [PLSRegression(m, scale=False)],
            }[method]
            oracle = predict_with_pipeline(
                x, y, result.fold_of, scale, *(steps if m else [DummyRegressor()])
            )
            assert_allclose(validation.get_predictions(m), oracle, atol=1e-9)
            assert validation.rmse[m] == pytest.approx(np.sqrt(np.mean((oracle - y) ** 2)))
    ordinary = result.ordinary
    oracle = predict_with_pipeline(x, y, result.fold_of, scale, LinearRegression())
    assert_allclose(ordinary.cv_predictions, oracle, atol=1e-9)
    whole = make_pipeline(StandardScaler(with_std=scale), LinearRegression()).fit(x, y)
    assert_allclose(ordinary.predict(2 * x), whole.predict(2 * x))
    assert_allclose(ordinary.intercept + x @ ordinary.coefficients, whole.predict(x))
    assert ordinary.y_explained == pytest.approx(whole.score(x, y))
    assert ordinary.unique == (p < n)


@both_scalings
@pytest.mark.parametrize(
    "kind", ["rare dummy", "collinear", "far row", "units", "wide", "wide twins", "wide units"]
)
def test_awkward_data_match_separate_fits_of_each_training_set(kind, scale):
    x, y = simulate_data(12, 30) if "wide" in kind else simulate_data(24, 4)
    if kind == "rare dummy":
        x[:, 1] = 0.1 + (np.arange(24) == 5)
    elif kind == "collinear":
        x[:, 2] = x[:, 0] + x[:, 1]
    elif kind == "far row":
        x[0, 1] = 1e9
    elif kind == "wide twins":
        x[6:] = x[:6]
    elif "units" in kind:
        x[:, :2] *= [1e6, 1e-6]
    result = compare_regressions(x, y, scale=scale, folds=4)
    for method, validation in result.validation.items():
        for held in (result.fold_of == fold for fold in range(4)):
            path = fit_path(x[~held], y[~held], method, scale=scale)
            for m in range(len(validation.rmse)):
                alone = path.predict(x[held], min(m, path.count))
                assert_allclose(validation.get_predictions(m)[held], alone, rtol=1e-6, atol=1e-6)
        assert validation.rmse[-1] == pytest.approx(result.ordinary.cv_rmse)


@both_scalings
def test_a_response_that_varies_in_one_row_only(scale):
    x, y = np.eye(5)[:, :1], np.eye(5)[0]
    for validation in compare_regressions(x, y, scale=scale, folds="loo").validation.values():
        assert_allclose(validation.get_predictions(1), 0, atol=1e-12)


def test_standard_errors_and_choices():
    x, y = simulate_data(60, 8)
    result = compare_regressions(x, y, folds=6)
    for validation in result.validation.values():
        squares = np.array([(validation.get_predictions(m) - y) ** 2 for m in range(9)])
        by_fold = np.array([squares[:, result.fold_of == k].mean(axis=1) for k in range(6)])
        rmse, best = validation.rmse, validation.best
        assert_allclose(validation.se, by_fold.std(axis=0, ddof=1) / 6**0.5 / (2 * rmse))
        assert best == rmse.argmin()
        assert validation.one_se == np.flatnonzero(rmse <= rmse[best] + validation.se[best])[0]


def test_folds_are_balanced_and_seeded():
    x, y = simulate_data(23, 3)
    first, again, other = (compare_regressions(x, y, folds=5, seed=seed) for seed in (1, 1, 2))
    assert np.bincount(first.fold_of).tolist() == [5, 5, 5, 4, 4]
    assert_array_equal(first.fold_of, again.fold_of)
    assert (first.fold_of != other.fold_of).any()
    assert_allclose(cross_validate(x, y, "pls", folds=5, seed=1).rmse, first.validation["pls"].rmse)


def test_many_rows_give_predictions_without_storing_them():
    x, y = simulate_data(60_000, 10)
    tracemalloc.start()
    validation = cross_validate(x, y, "pls")
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < x.nbytes / 4
    errors = [np.sqrt(np.mean((validation.get_predictions(m) - y) ** 2)) for m in range(11)]
    assert_allclose(errors, validation.rmse)


@both_scalings
def test_wide_data_never_need_a_square_of_predictors(scale):
    x, y = simulate_data(10, 5000)
    tracemalloc.start()
    result = compare_regressions(x, y, scale=scale, folds="loo")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30 * x.nbytes
    assert_allclose(result.ordinary.predict(x), y)


def test_progress_is_reported_and_can_cancel():
    x, y = simulate_data(20, 3)
    seen = []
    compare_regressions(x, y, folds=4, progress=seen.append)
    assert seen == [0.25, 0.5, 0.75, 1]

    def cancel_job(_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        compare_regressions(x, y, progress=cancel_job)


def test_wording_of_notes():
    def get_notes(x, **options):
        return " ".join(compare_regressions(x, y, **{"folds": 4} | options).notes)

    x, y = simulate_data(8, 2)
    assert get_notes(x) == ""
    assert '"c" is the same in every row' in get_notes(np.c_[x, np.ones(8)], names="abc")
    assert "and 2 more are each the same" in get_notes(np.c_[x, np.ones((8, 5))])
    assert "collinear, with rank 2" in get_notes(np.c_[x, x.sum(axis=1)])
    assert "only 8 rows, so least squares" in get_notes(simulate_data(8, 20)[0])
    assert "training fold has rank 2" in get_notes(np.c_[x, np.eye(8)[0]])
    assert "each row is left out" in get_notes(x, folds=10)
    assert "equal variance" in get_notes(np.tile([[1, 1], [1, -1], [-1, 1], [-1, -1]], (2, 1)))


@pytest.mark.parametrize(
    ("n", "options", "error_type", "fields"),
    [
        (2, {}, TooFewRowsError, {"minimum": 3}),
        (3, {"folds": 2}, TooFewRowsError, {"suggestion": {"folds": "loo"}}),
        (9, {"folds": 1}, ParameterError, {"parameter": "folds"}),
        (9, {"folds": "many"}, ParameterError, {"value": "many"}),
        (9, {"folds": 2.5}, ParameterError, {"value": 2.5}),
        (9, {"seed": -1}, ParameterError, {"parameter": "seed"}),
        (600_000, {"folds": "loo"}, CostLimitError, {"suggestion": {"folds": 10}}),
    ],
)
def test_impossible_validation_raises_a_typed_error(n, options, error_type, fields):
    with pytest.raises(error_type) as raised:
        compare_regressions(*simulate_data(n, 2), **options)
    assert all(getattr(raised.value, name) == value for name, value in fields.items())
