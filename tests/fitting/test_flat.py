import subprocess
import sys
from pathlib import Path

import numpy as np
import odrpack
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation
from sklearn.decomposition import PCA as Oracle

from orthofit.fitting import (
    UndeterminedError,
    angle_between,
    dip,
    fit_flat,
    fit_line,
    fit_plane,
    fit_robust,
    ordinary_plane,
)
from orthofit.fitting.errors import (
    LabelMismatchError,
    NonFiniteError,
    ParameterError,
    ShapeError,
    TooFewRowsError,
)

ROOT = Path(__file__).parents[2]
MAP_OFFSET = np.array([5e5, 5e6, 300])


def simulate_cloud(spreads, n=200, seed=0):
    """Return a rotated normal cloud and its (3, 3) axes."""
    rng = np.random.default_rng(seed)
    axes = Rotation.random(random_state=rng).as_matrix()
    return rng.normal(size=(n, 3)) * spreads @ axes, axes


def test_textbook_sample():
    points = np.loadtxt(ROOT / "orthofit/data/datasets/textbook.csv", delimiter=",", skiprows=1)
    fit = fit_plane(points)
    assert_allclose(fit.explained, [0.6226, 0.2976, 0.0798], atol=5e-5)
    assert_allclose(fit.normal, [-0.7314, 0.0982, 0.6749], atol=5e-5)
    assert_allclose([fit.sse, fit_line(points).sse], [15.5142, 73.3717], atol=5e-5)
    assert_allclose(dip(fit.normal), [47.55, 277.65], atol=5e-3)
    assert ((fit.distances > 0).sum(), (fit.distances < 0).sum()) == (25, 25)
    assert not fit.poorly_determined


@pytest.mark.parametrize(("n", "p", "dim"), [(30, 2, 1), (30, 3, 1), (30, 6, 5), (8, 30, 3)])
@pytest.mark.parametrize("scale", [False, True])
def test_rows_match_scikit_learn(n, p, dim, scale):
    points = np.random.default_rng(p).normal(size=(n, p)) * np.arange(1, p + 1) + 7
    divisors = points.std(axis=0, ddof=1) if scale else 1
    oracle = Oracle(dim, svd_solver="full").fit(points / divisors)
    projections = oracle.inverse_transform(oracle.transform(points / divisors)) * divisors
    distances = np.linalg.norm((points - projections) / divisors, axis=1)
    fit = fit_flat(points, dim, scale=scale)
    assert_allclose(fit.fitted, projections, atol=1e-10)
    assert_allclose(fit.residuals, points - projections, atol=1e-10)
    assert_allclose(np.abs(fit.distances), distances, atol=1e-10)
    assert_allclose(fit.mean + fit.scores @ fit.basis * divisors, projections, atol=1e-10)
    assert_allclose([fit.sse, fit.rms**2 * n], distances @ distances)
    assert_allclose(fit.kept, oracle.explained_variance_ratio_.sum())
    assert (fit.normal is None, fit.direction is None) == (dim != p - 1, dim != 1)
    if fit.normal is not None:
        assert_allclose(projections @ fit.original_normal, fit.offset)
        assert_array_equal(points @ fit.original_normal > fit.offset, fit.distances > 0)
        assert fit.peak_to_valley == fit.distances.max() - fit.distances.min()
    if fit.direction is not None:
        assert angle_between(fit.original_direction, projections[0] - projections[1]) < 1e-8


def test_error_sds_match_odrpack():
    rng = np.random.default_rng(1)
    errors = np.array([0.1, 0.5, 2.0])
    xy = rng.uniform(-5, 5, (60, 2))
    points = np.column_stack([xy, 1 + xy @ [2, -3]]) + rng.normal(size=(60, 3)) * errors
    oracle = odrpack.odr_fit(
        lambda x, beta: beta[0] + beta[1:] @ x,
        points[:, :2].T.copy(),
        points[:, 2].copy(),
        np.array([1.0, 2.0, -3.0]),
        weight_x=errors[:2] ** -2,
        weight_y=errors[2] ** -2,
        sstol=1e-14,
    )
    fit = fit_plane(points, errors=errors, scale=True)
    assert_allclose(-fit.original_normal[:2] / fit.original_normal[2], oracle.beta[1:], rtol=1e-5)
    assert_allclose(fit.sse, oracle.sum_square, rtol=1e-8)


@pytest.mark.parametrize("offset", [0, MAP_OFFSET])
@pytest.mark.parametrize("normal", [(0, 0, 1), (0, 1, 0), (1, 0, 0), (-0.6, 0.8, 0)])
def test_vertical_and_horizontal_planes_follow_the_sign_rule(normal, offset):
    normal = np.array(normal)
    for seed in range(20):
        points = simulate_cloud([5, 4, 3], 30, seed)[0]
        actual = fit_plane(points - np.outer(points @ normal, normal) + offset).normal
        assert_allclose(actual, normal, atol=1e-9)
        assert_array_equal(actual == 0, normal == 0)


def test_a_steep_plane_in_mixed_units_still_points_up():
    xy = simulate_cloud([1, 1, 1])[0][:, :2]
    fit = fit_plane(np.column_stack([xy, xy @ [1e10, 1e10]]))
    assert_allclose(fit.normal * np.sqrt(2), [-1, -1, 1e-10], rtol=1e-4)


@pytest.mark.parametrize("offset", [0, MAP_OFFSET])
@pytest.mark.parametrize("n", [3, 50, 30_000])
def test_coplanar_points_are_neither_above_nor_below(n, offset):
    points, axes = simulate_cloud([10, 3, 0], n)
    fit = fit_plane(points + offset)
    assert (fit.sse, fit.peak_to_valley, fit.kept, fit.poorly_determined) == (0, 0, 1, False)
    assert not fit.compute_distances(points + offset).any()
    assert not fit.residuals.any()
    assert abs(fit.compute_distances([offset + 1e-3 * axes[2]])[0]) == pytest.approx(1e-3, rel=1e-4)


def test_millimetres_at_map_coordinates():
    points = simulate_cloud([20, 10, 0.002], 5000)[0]
    assert_allclose(fit_plane(points + MAP_OFFSET).rms, fit_plane(points).rms, rtol=1e-7)


@pytest.mark.parametrize(("width", "offset"), [(1e-10, 0), (1e-5, MAP_OFFSET)])
def test_a_thin_strip_is_a_plane(width, offset):
    points, axes = simulate_cloud([1, width, 0])
    assert angle_between(fit_plane(points + offset).normal, axes[2]) < 0.01


@pytest.mark.parametrize("offset", [0, MAP_OFFSET])
@pytest.mark.parametrize("unit", [1, 1e-150, 1e140])
@pytest.mark.parametrize("n", [3, 20_000])
def test_collinear_points_have_a_line_but_no_plane(n, unit, offset):
    points, axes = simulate_cloud([1, 0, 0], n)
    points = (points + offset) * unit
    assert angle_between(fit_line(points).direction, axes[0]) < 1e-6
    with pytest.raises(UndeterminedError):
        fit_plane(points)


@pytest.mark.parametrize("offset", [0, MAP_OFFSET])
def test_round_clouds(offset):
    axes = simulate_cloud([1, 1, 1])[1]
    with pytest.raises(UndeterminedError):
        fit_plane(np.vstack([axes, -axes]) + offset)
    disc = np.vstack([axes[:2], -axes[:2]]) + offset
    assert angle_between(fit_plane(disc).normal, axes[2]) < 1e-6
    with pytest.raises(UndeterminedError):
        fit_line(disc)


@pytest.mark.parametrize(("spreads", "dim"), [([1, 1], 1), ([9, 1, 1], 2), ([9, 9, 1, 1, 0.1], 3)])
def test_equal_eigenvalues_are_called_poorly_determined_95_times_in_100(spreads, dim):
    samples = np.random.default_rng(0).normal(size=(600, 25, len(spreads))) * spreads
    assert 0.93 < np.mean([fit_flat(sample, dim).poorly_determined for sample in samples]) < 0.97


def test_later_changes_to_the_input_do_not_reach_the_fit():
    points = simulate_cloud([3, 2, 1])[0]
    expected = fit_plane(points.copy()).distances
    view = points[:]
    view.flags.writeable = False
    fits = fit_plane(points), fit_plane(view)
    points[:] = 0
    for fit in fits:
        assert_array_equal(fit.distances, expected)


@pytest.mark.parametrize(
    ("shape", "dim", "options", "error"),
    [
        ((9, 1), 1, {}, ShapeError),
        ((9, 3), 3, {}, ParameterError),
        ((9, 3), 1.5, {}, ParameterError),
        ((2, 3), 2, {}, TooFewRowsError),
        ((9, 3), 2, {"errors": [1, 1]}, ShapeError),
        ((9, 3), 2, {"errors": [1, -1, 1]}, ParameterError),
        ((9, 3), 2, {"errors": [1, np.nan, 1]}, NonFiniteError),
    ],
)
def test_bad_settings(shape, dim, options, error):
    with pytest.raises(error):
        fit_flat(np.random.default_rng(0).normal(size=shape), dim, **options)


def test_a_plain_fit_does_not_load_scipy():
    code = (
        "import sys; from orthofit import fitting\n"
        "fitting.fit_line([[0, 0], [1, 2], [3, 3]]).poorly_determined\n"
        "print('scipy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"False"


def test_labelled_input_is_matched_by_label():
    frame = pd.DataFrame(simulate_cloud([3, 2, 1], 30)[0], columns=list("abc"), index=range(5, 35))
    sds = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (30, 3)), frame.index, frame.columns)
    weights = sds["a"]
    for labelled, plain in [
        ({"errors": pd.Series({"c": 3, "a": 1, "b": 2})}, {"errors": [1, 2, 3]}),
        ({"errors": sds.iloc[::-1, ::-1]}, {"errors": sds.to_numpy()}),
        ({"weights": weights[::-1]}, {"weights": weights.to_numpy()}),
    ]:
        expected = fit_plane(frame.to_numpy(), **plain)
        for fit in (fit_plane(frame, **labelled), fit_robust(frame, 2, **labelled).fit):
            assert_allclose(fit.original_normal, expected.original_normal)
            assert_allclose(fit.project(frame[list("cab")]), expected.project(frame))
            assert_allclose(fit.compute_distances(frame[list("cab")]), expected.distances)
    ordinary = ordinary_plane(fit_plane(frame))
    assert_allclose(ordinary.predict(frame[["b", "a"]]), ordinary.predict(frame.to_numpy()))


def test_other_labels_are_refused():
    frame = pd.DataFrame(simulate_cloud([3, 2, 1], 30)[0], columns=list("abc"))
    with pytest.raises(LabelMismatchError) as caught:
        fit_plane(frame, errors=pd.Series({"a": 1, "b": 2, "z": 3}))
    assert (caught.value.missing, caught.value.unexpected) == (("c",), ("z",))
    with pytest.raises(LabelMismatchError):
        fit_plane(frame).pca.scores(frame.rename(columns={"a": "x"}))


def test_copy_false_shares_the_points():
    points = simulate_cloud([3, 2, 1])[0]
    assert fit_plane(points, copy=False).points is points
