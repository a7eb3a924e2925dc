"""The library beside scikit-learn. Each answer is checked before it is timed."""

from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from orthofit.fitting import cross_validate, pca
from orthofit.fitting.regression_folds import assign_folds

from .inputs import generate_cloud, generate_design
from .report import Comparison, Part, run_parts, sample_alternately, time_call


def compare_pca(is_quick):
    points = generate_cloud(1_000_000)
    for trial in (points, points * (1, 1, 1e-3) + 5e6):  # the second is like map coordinates
        expected = PCA(svd_solver="full").fit(trial).explained_variance_
        np.testing.assert_allclose(pca(trial).eigenvalues, expected, rtol=1e-6)
    measures = [partial(time_call, partial(fit, points)) for fit in (pca, PCA().fit)]
    samples = sample_alternately(measures, 5 if is_quick else 25)
    yield Comparison("`pca` on 1,000,000 × 3", 2.5, *samples)


def compare_cross_validation(is_quick):
    row_count, predictor_count = (500, 10) if is_quick else (5_000, 50)
    x, y = generate_design(row_count, predictor_count)
    folds = PredefinedSplit(assign_folds(np.arange(row_count), 10, 0))

    all_counts = range(1, predictor_count + 1)

    def run_peer(component_counts=all_counts):
        models = (make_pipeline(PCA(count), LinearRegression()) for count in component_counts)
        return [np.mean((cross_val_predict(model, x, y, cv=folds) - y) ** 2) for model in models]

    run_orthofit, checked = partial(cross_validate, x, y, "pcr"), [3, predictor_count]
    np.testing.assert_allclose(run_orthofit().rmse[checked] ** 2, run_peer(checked), rtol=1e-6)
    measures = [partial(time_call, run) for run in (run_orthofit, run_peer)]
    samples = sample_alternately(measures, 1 if is_quick else 3)
    yield Comparison(f"Cross-validation, {row_count:,} × {predictor_count}", 200, *samples)


PARTS = {
    "pca": Part("Principal components", Comparison.HEADERS, compare_pca),
    "validation": Part("Cross-validation", Comparison.HEADERS, compare_cross_validation),
}

if __name__ == "__main__":
    run_parts(__doc__, PARTS)
