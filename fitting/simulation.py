"""Repeated samples from a known truth, to show how each method errs."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from .arrays import Matrix, Vector
from .errors import ParameterError
from .lines.moments import compute_deming_direction, compute_error_models
from .regression import compute_coefficients
from .regression_basis import decompose_statistics
from .regression_components import METHODS, compute_components, project_response
from .regression_data import RegressionData, reduce_rows

# The SDs of the predictors' true components: three strong, a plateau, and one weak.
SPREADS = np.array([4.0, 3.0, 2.2, *np.linspace(1.05, 0.95, 14), 0.4])
PREDICTORS = len(SPREADS)
# The response's slope on each component, per SD. Either way the signal has SD 2.
SIGNALS = {
    "leading": np.array([2**0.5, 1.0, 1.0, *np.zeros(PREDICTORS - 3)]),
    "smallest": np.array([*np.zeros(PREDICTORS - 1), 2.0]),
}
MAX_SAMPLES = 10_000
MAX_POINTS = 2_000_000  # rows in all the samples together


@dataclass(frozen=True, eq=False)
class BiasVariance:
    """The parts of the expected squared error on a new row, each (p + 1,) for M = 0 … p."""

    bias2: dict[str, Vector]  # by method: "pcr" and "pls"
    variance: dict[str, Vector]
    error: dict[str, Vector]  # bias2 + variance + irreducible
    irreducible: float


@dataclass(frozen=True, eq=False)
class SlopeSamples:
    """Each method's slope in many samples from one true line through the origin."""

    slopes: dict[str, Vector]  # (samples,) for y_on_x, x_on_y, orthogonal, sma and deming
    first: Matrix  # (n, 2) the first sample


def get_true_model(signal: str) -> tuple[Matrix, Vector]:
    """Return the (p, p) map from standard normal rows to predictors, and the (p,) coefficients."""
    if signal not in SIGNALS:
        message = f'signal must be "leading" or "smallest", not {signal!r}.'
        raise ParameterError(message, parameter="signal", value=signal)
    # Cosine waves are orthogonal, and make neighbouring predictors alike, as in a spectrum.
    index = np.arange(PREDICTORS)
    axes = np.cos(np.outer(index, index + 0.5) * np.pi / PREDICTORS)
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    return SPREADS[:, None] * axes, SIGNALS[signal] / SPREADS @ axes


def regression_sample(
    *, signal: str, noise: float = 1.0, n: int = 100, seed: int = 0
) -> tuple[Matrix, Vector]:
    """Return (n, p) predictors and an (n,) response: the first sample of `bias_variance`."""
    x, y = _draw_regression_samples(signal, noise, n, 1, seed)
    return x[0], y[0]


def bias_variance(
    *, signal: str, noise: float = 1.0, n: int = 30, samples: int = 200, seed: int = 0
) -> BiasVariance:
    """Fit PCR and PLS, unscaled, to many samples of n rows, and split their error.

    The response follows the "leading" components or the "smallest", plus errors of SD `noise`.
    The average over new rows is exact; only the average over samples is simulated.
    """
    mixing, truth = get_true_model(signal)
    zero = np.zeros(PREDICTORS + 1)
    draws = zip(*_draw_regression_samples(signal, noise, n, samples, seed), strict=True)
    designs = [RegressionData(x, y, zero, zero) for x, y in draws]
    bases = [decompose_statistics(reduce_rows(d, slice(None)), zero, scale=False) for d in designs]
    bias2, variance, error = {}, {}, {}
    for method in METHODS:
        fits = [
            compute_coefficients(design, basis, project_response(basis, components))
            for design, basis, components in zip(
                designs, bases, compute_components(bases, method, PREDICTORS), strict=True
            )
        ]
        coefficients, intercepts = (np.array(part) for part in zip(*fits, strict=True))
        # In these coordinates a fit's mean squared error on new rows is a squared length.
        deviations = np.dstack([(coefficients - truth) @ mixing.T, intercepts])
        bias2[method] = (deviations.mean(axis=0) ** 2).sum(axis=1)
        variance[method] = deviations.var(axis=0).sum(axis=1)
        error[method] = bias2[method] + variance[method] + noise**2
    return BiasVariance(bias2, variance, error, float(noise**2))


def slope_samples(
    *, slope: float, sx: float, sy: float, n: int = 30, samples: int = 500, seed: int = 0
) -> SlopeSamples:
    """Fit every line to many samples of y = slope·x, with errors of SD `sx` and `sy`.

    The true x is standard normal, and Deming is told the true ratio of the errors. A slope is
    NaN where its line is undetermined, as x on y is for points that are exactly level.

    >>> slope_samples(slope=2, sx=0, sy=0, samples=2).slopes["sma"].round(9).tolist()
    [2.0, 2.0]
    """
    _require_range("slope", slope, -1e6, 1e6)
    _require_range("sx", sx, 0, 1e6)
    _require_range("sy", sy, 0, 1e6)
    true, x_error, y_error = _draw_normals(samples, n, 3, seed).transpose(2, 0, 1)
    x, y = true + sx * x_error, slope * true + sy * y_error
    dx, dy = x - x.mean(axis=1, keepdims=True), y - y.mean(axis=1, keepdims=True)
    sxx, syy, sxy = np.vecdot(dx, dx), np.vecdot(dy, dy), np.vecdot(dx, dy)
    models = compute_error_models(sxx, syy) | {"deming": (sx, sy) if sx or sy else (1.0, 1.0)}
    slopes = {}
    for method, errors in models.items():
        run, rise = compute_deming_direction(sxx, syy, sxy, *errors)
        slopes[method] = rise / np.where(run != 0, run, np.nan)
    return SlopeSamples(slopes, np.column_stack([x[0], y[0]]))


def _draw_regression_samples(
    signal: str, noise: float, n: int, samples: int, seed: int
) -> tuple[Matrix, Matrix]:
    """Return (samples, n, p) predictors and (samples, n) responses."""
    mixing, truth = get_true_model(signal)
    _require_range("noise", noise, 0, 1e6)
    draws = _draw_normals(samples, n, PREDICTORS + 1, seed)
    x = draws[..., :-1] @ mixing
    return x, x @ truth + noise * draws[..., -1]


def _draw_normals(samples: int, n: int, width: int, seed: int) -> Matrix:
    """Return (samples, n, width) draws; the first sample does not depend on how many follow."""
    for name, value in (("samples", samples), ("n", n), ("seed", seed)):
        if not isinstance(value, Integral) or value < 0:
            message = f"{name} must be a whole number, 0 or more, not {value!r}."
            raise ParameterError(message, parameter=name, value=value)
    _require_range("samples", samples, 1, MAX_SAMPLES)
    _require_range("n", n, 3, MAX_POINTS // samples)
    return np.random.default_rng(seed).standard_normal((samples, n, width))


def _require_range(parameter: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        message = f"{parameter} must be from {low:,.0f} to {high:,.0f}, not {value:,}."
        raise ParameterError(message, parameter=parameter, value=value)
