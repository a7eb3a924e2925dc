"""Planes in the library: the scatter fit beside hyperfit, and the cost of a million rows."""

from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from orthofit.fitting import confidence_cone, fit_plane
from orthofit.fitting.flat_intervals import compute_flat_intervals
from orthofit.fitting.minimum_zone import compute_minimum_zone

from .coverage.flat_errors import Case, simulate_points
from .report import (
    Comparison,
    Part,
    format_samples,
    format_verdict,
    run_parts,
    sample_alternately,
    time_call,
)

GALAXIES = Path(__file__).parents[2] / "shared/reference/intrinsic_scatter/FP6dFGS.tab"
BOUNDS = ((-10, 10), (-10, 10), (-10, 10), (1e-5, 10))  # slopes, intercept and vertical scatter


def fit_scatter(points, sds):
    """Return the slopes and the intercept, after computing every interval."""
    fit = fit_plane(points, errors=sds, scatter=True)
    intervals = compute_flat_intervals(fit)
    assert intervals.scatter_interval and intervals.vertical_scatter_interval
    assert intervals.coefficient_intervals is not None
    return fit.coefficients


def compare_scatter(is_quick):
    from hyperfit.linfit import LinFit

    if GALAXIES.exists() and not is_quick:
        name, values = "the 6dFGS plane", np.loadtxt(GALAXIES, skiprows=1)
        points, sds = values[:, :3], values[:, 3:6]
    else:
        name = "a simulated plane"
        points, sds = simulate_points(np.random.default_rng(0), Case(scatter=0.1), 1_000)
    peer = LinFit(points.T, np.eye(3)[:, :, None] * sds.T**2)
    run_orthofit, run_peer = partial(fit_scatter, points, sds), partial(peer.optimize, BOUNDS)
    np.testing.assert_allclose(run_orthofit(), run_peer()[0], atol=0.01)
    measures = [partial(time_call, run) for run in (run_orthofit, run_peer)]
    samples = sample_alternately(measures, 1 if is_quick else 3)
    yield Comparison(f"Scatter fit with intervals, {name}, {len(points):,} rows", 5, *samples)


def measure_large_fits(is_quick):
    row_count = 100_000 if is_quick else 1_000_000
    points, sds = simulate_points(np.random.default_rng(0), Case(scatter=0.1), row_count)
    fit, column_major = fit_plane(points), np.asfortranarray(points)
    for work, function, limit in [
        ("`fit_plane`", partial(fit_plane, points), None),
        ("`fit_plane`, `copy=False`", partial(fit_plane, points, copy=False), None),
        ("The same, column-major", partial(fit_plane, column_major, copy=False), None),
        ("Cone with the intervals of its angles", lambda: confidence_cone(fit).dip_interval, 0.1),
        ("Minimum zone", partial(compute_minimum_zone, fit.pca, points), None),
        ("Scatter fit with intervals", partial(fit_scatter, points, sds), 5),
    ]:
        samples = [time_call(function) for _ in range(1 if is_quick else 3 if limit == 5 else 9)]
        target = (f"{limit:g} s", format_verdict(median(samples) < limit)) if limit else ("–", "–")
        yield f"{work}, {row_count:,} × 3", format_samples(samples), *target


PARTS = {
    "scatter": Part("Intrinsic scatter beside hyperfit", Comparison.HEADERS, compare_scatter),
    "large": Part("Large planes", ("Work", "Orthofit", "Target", "Result"), measure_large_fits),
}

if __name__ == "__main__":
    run_parts(__doc__, PARTS)
