import numpy as np
import odrpack
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from benchmarks.coverage.flat_errors import CASES, Case, measure_coverage, simulate_points
from orthofit.fitting import (
    angle_between,
    compare_lines,
    fit_flat,
    fit_line,
    fit_plane,
    flat_search,
)
from orthofit.fitting.error_model import InvalidErrorsError
from orthofit.fitting.errors import ConvergenceError, CostLimitError, ParameterError, ShapeError
from orthofit.fitting.flat_intervals import compute_flat_intervals

POINTS, SDS = simulate_points(np.random.default_rng(0), Case(scatter=0.1), 60)
CORRELATION = np.array([[1, 0.5, -0.3], [0.5, 1, 0.2], [-0.3, 0.2, 1]])
COVARIANCES = SDS[:, :, None] * SDS[:, None, :] * CORRELATION
WEIGHTS = np.random.default_rng(1).uniform(0.2, 3, 60)


def get_coefficients(fit):
    return np.append(-fit.original_normal[:-1], fit.offset) / fit.original_normal[-1]


def test_pearsons_data_with_yorks_weights():
    x = [0, 0.9, 1.8, 2.6, 3.3, 4.4, 5.2, 6.1, 6.5, 7.4]
    y = [5.9, 5.4, 4.4, 4.6, 3.5, 3.7, 2.8, 2.8, 2.4, 1.5]
    weights = [
        [1000, 1000, 500, 800, 200, 80, 60, 20, 1.8, 1],
        [1, 1.8, 4, 8, 20, 20, 70, 70, 100, 500],
    ]
    fit = fit_line(np.transpose([x, y]), errors=np.transpose(weights) ** -0.5)
    assert_allclose(get_coefficients(fit), [-0.480533, 5.479910], atol=1e-6)
    assert fit.chi_square / fit.degrees_of_freedom == pytest.approx(1.4833, abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_two_variables_give_yorks_line(seed):
    rng = np.random.default_rng(seed)
    sds, correlations = rng.lognormal(-1, 1, (15, 2)), rng.uniform(-0.9, 0.9, 15)
    points = np.outer(rng.normal(size=15), [1, 2]) + sds * rng.normal(size=(15, 2))
    covariances = sds[:, :, None] * sds[:, None, :]
    covariances[:, [0, 1], [1, 0]] *= correlations[:, None]
    york = compare_lines(*points.T, sx=sds[:, 0], sy=sds[:, 1], correlation=correlations)
    line, fit = york.lines["york"], fit_line(points, errors=covariances)
    assert_allclose(get_coefficients(fit), [line.slope, line.intercept], rtol=1e-6)


@pytest.mark.parametrize("dim", [1, 2])
@pytest.mark.parametrize("sds", [[2, 2, 2], [1, 3, 0.2]])
@pytest.mark.parametrize("offset", [0, 5e6])
def test_equal_errors_give_the_ordinary_fit(dim, sds, offset):
    expected = fit_flat(POINTS + offset, dim, errors=sds)
    fit = fit_flat(POINTS + offset, dim, errors=np.tile(sds, (60, 1)))
    assert_allclose(fit.fitted - offset, expected.fitted - offset, atol=1e-7)
    assert fit.chi_square == pytest.approx(expected.sse)


@pytest.mark.parametrize("dim", [1, 2])
@pytest.mark.parametrize("scatter", [False, True])
def test_whole_weights_repeat_rows(dim, scatter):
    counts, points = np.arange(60) % 4, POINTS[:, : dim + 1]
    fit = fit_flat(points, dim, weights=counts, scatter=scatter)
    expected = fit_flat(np.repeat(points, counts, axis=0), dim)
    assert_allclose([*fit.normal, *fit.mean], [*expected.normal, *expected.mean], atol=1e-8)
    assert fit.scatter == (pytest.approx(expected.rms) if scatter else None)


def test_exact_predictors_give_weighted_least_squares():
    fit = fit_plane(POINTS, errors=SDS * [0, 0, 1])
    design = np.column_stack([POINTS[:, :2], np.ones(60)]) / SDS[:, 2:]
    assert_allclose(get_coefficients(fit), np.linalg.lstsq(design, POINTS[:, 2] / SDS[:, 2])[0])
    assert_allclose(fit.fitted[:, :2], POINTS[:, :2])
    errors = compute_flat_intervals(fit, intervals="classical").coefficient_errors
    assert_allclose(errors, np.diag(np.linalg.inv(design.T @ design)) ** 0.5, rtol=1e-6)


def test_a_line_in_three_variables_matches_odrpack():
    points, sds = simulate_points(np.random.default_rng(0), Case(dim=1), 40)
    oracle = odrpack.odr_fit(
        lambda x, beta: beta[:2, None] * x + beta[2:, None],
        points[:, 0].copy(),
        points[:, 1:].T.copy(),
        np.array([0.1, -1, 0.1, 0.5]),
        weight_x=sds[:, 0] ** -2,
        weight_y=(sds[:, 1:] ** -2).T.copy(),
        sstol=1e-14,
    )
    fit = fit_line(points, errors=sds)
    assert angle_between(fit.original_direction, [1, *oracle.beta[:2]]) < 1e-4
    assert_allclose(fit.chi_square, oracle.sum_square, rtol=1e-8)
    assert_allclose(fit.fitted[:, 0], oracle.xplusd, atol=1e-5)


def test_scatter_maximises_the_published_likelihood():
    def compute_loss(parameters):
        normal = np.append(-parameters[:2], 1)
        variances = parameters[3] ** 2 + COVARIANCES @ normal @ normal
        squares = (POINTS @ normal - parameters[2]) ** 2 / variances
        return WEIGHTS @ (np.log(variances / (normal @ normal)) + squares) / 2

    oracle = optimize.minimize(compute_loss, [-1, 1, 0, 0.2], jac="3-point", tol=1e-9).x
    fit = fit_plane(POINTS, errors=COVARIANCES, weights=WEIGHTS, scatter=True)
    assert_allclose(
        [*get_coefficients(fit), fit.vertical_scatter], np.abs(oracle) * [-1, 1, 1, 1], 1e-6
    )
    assert fit.scatter == pytest.approx(fit.vertical_scatter * fit.normal[2])
    hessian = optimize.approx_fprime(
        oracle, lambda x: optimize.approx_fprime(x, compute_loss, 1e-6), 1e-5
    )
    errors = compute_flat_intervals(fit, intervals="classical").coefficient_errors
    assert_allclose(errors, np.diag(np.linalg.inv(hessian))[:3] ** 0.5, rtol=1e-2)
    assert_allclose(fit.compute_distances(fit.fitted), 0, atol=1e-12)
    assert (np.abs(fit.compute_distances(fit.true_positions)) < np.abs(fit.distances)).all()


def test_overstated_errors_give_no_scatter():
    fit = fit_plane(POINTS, errors=5 * SDS, scatter=True)
    low, high = compute_flat_intervals(fit).scatter_interval
    assert fit.scatter == low == 0 <= high


@pytest.mark.parametrize("options", [{"errors": SDS}, {"weights": WEIGHTS}, {"scatter": True}])
@pytest.mark.parametrize("thickness", [0, 1e-9])
def test_exact_and_nearly_exact_points(options, thickness):
    fit = fit_plane(POINTS * [1, 1, thickness], **options)
    assert_allclose(fit.normal, [0, 0, 1], atol=1e-8)
    assert_allclose(compute_flat_intervals(fit).coefficient_intervals, 0, atol=1e-8)


def test_the_jackknife_matches_refits():
    fit = fit_plane(POINTS, errors=SDS)
    refits = [
        get_coefficients(fit_plane(np.delete(POINTS, row, 0), errors=np.delete(SDS, row, 0)))
        for row in range(60)
    ]
    expected = np.std(refits, axis=0) * 59**0.5
    assert_allclose(compute_flat_intervals(fit).coefficient_errors, expected, rtol=0.02)


@pytest.mark.parametrize("name", ["Plane, errors twice those stated", "Plane with scatter 0.1"])
def test_coverage(name):
    assert min(measure_coverage(CASES[name], 100, 80).values()) >= 0.88


def replace_row(values, replacement):
    changed = values.copy()
    changed[7] = replacement
    return changed


@pytest.mark.parametrize(
    "options",
    [
        {"errors": replace_row(SDS, [1, -1, 1])},
        {"errors": replace_row(SDS, 0)},
        {"errors": replace_row(COVARIANCES, [[1, 2, 0], [2, 1, 0], [0, 0, 1]])},
        {"errors": replace_row(COVARIANCES, [[1, 0.5, 0], [0, 1, 0], [0, 0, 1]])},
        {"errors": replace_row(COVARIANCES, [[0, 0.1, 0], [0.1, 1, 0], [0, 0, 1]])},
        {"weights": replace_row(WEIGHTS, -1)},
    ],
)
def test_an_impossible_value_names_its_row(options):
    with pytest.raises(InvalidErrorsError) as caught:
        fit_plane(POINTS, **options)
    assert (caught.value.row, caught.value.parameter) == (7, *options)


def test_other_refusals(monkeypatch):
    with pytest.raises(ParameterError):
        fit_line(POINTS, scatter=True)
    with pytest.raises(ShapeError):
        fit_plane(POINTS, errors=SDS[:5])
    with pytest.raises(CostLimitError):
        fit_flat(np.random.default_rng(0).normal(size=(60, 50)), 9, weights=WEIGHTS)
    monkeypatch.setattr(flat_search, "_MAX_ITERATIONS", 1)
    with pytest.raises(ConvergenceError):
        fit_plane(POINTS, errors=SDS, scatter=True)


@pytest.mark.parametrize("options", [{"errors": SDS}, {"weights": WEIGHTS}])
def test_a_line_whose_third_variable_barely_varies(options):
    planar = {name: v[:, :2] if v.ndim == 2 else v for name, v in options.items()}
    expected = fit_line(POINTS[:, :2] * [3, 1], **planar).direction
    assert_allclose(fit_line(POINTS * [3, 1, 1e-9], **options).direction[:2], expected, atol=1e-7)


def test_weights_that_leave_three_points_give_their_plane():
    fit = fit_plane(POINTS, weights=np.arange(60) < 3)
    assert_allclose(fit.normal, fit_plane(POINTS[:3]).normal)
    assert compute_flat_intervals(fit).coefficient_intervals is None


def test_the_default_intervals_allow_for_the_bias_of_unequal_errors():
    points, sds = simulate_points(np.random.default_rng(0), Case(2, 0.1, x_error_factor=4), 20_000)
    fit = fit_plane(points, errors=sds, scatter=True)
    default, classical = (compute_flat_intervals(fit, intervals=k) for k in ("robust", "classical"))
    assert classical.coefficient_intervals[0, 0] > -0.8 > default.coefficient_intervals[0, 0]
    assert default.coefficient_intervals[0, 0] > -0.82
    assert default.coefficient_intervals[0, 1] > fit.coefficients[0]
