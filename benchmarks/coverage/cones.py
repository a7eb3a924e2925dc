"""Coverage of the 95% confidence cone, and of the intervals of dip and dip direction."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from orthofit.fitting import confidence_cone, dip, fit_flat, plunge

SIZES = (20, 100, 500, 1_000)
AXES = np.array([[2, 2, 1], [-2, 1, 2], [1, -2, 2]]) / 3  # orthonormal rows


def simulate_autoregression(rng, n, correlation):
    """Return a stationary AR(1) series with unit variance."""
    from scipy.signal import lfilter

    innovations = rng.standard_normal(n)
    innovations[1:] *= (1 - correlation**2) ** 0.5
    return lfilter([1], [1, -correlation], innovations)


def define_cloud(*spreads):
    """A normal cloud with these SDs."""
    return lambda rng, n: rng.standard_normal((n, 3)) * spreads


def define_patch(simulate_noise):
    """Uniform points on a rectangle, with noise that is a function of `rng` and their x."""

    def simulate_patch(rng, n):
        x, y = rng.uniform(-1, 1, (2, n))
        return np.column_stack([10 * x, 6 * y, 0.1 * simulate_noise(rng, x)])

    return simulate_patch


def define_trace(correlation, is_shuffled=False):
    """A sinuous outcrop trace with AR(1) noise along it."""

    def simulate_trace(rng, n):
        t = np.linspace(0, 1, n)
        y = 15 * np.sin(2 * np.pi * (rng.uniform(1, 2.5) * t + rng.uniform()))
        points = np.column_stack([100 * t, y, 0.3 * simulate_autoregression(rng, n, correlation)])
        return rng.permutation(points) if is_shuffled else points

    return simulate_trace


def define_scan(correlation):
    """A square raster with AR(1) noise in the order of scanning."""

    def simulate_scan(rng, n):
        y, x = np.divmod(np.arange(n), round(n**0.5))
        return np.column_stack([x, y, 0.05 * simulate_autoregression(rng, n, correlation)])

    return simulate_scan


def simulate_walk(rng, n):
    """Return a random walk, which crosses itself, with AR(1) noise along it."""
    positions = rng.standard_normal((n, 2)).cumsum(axis=0)
    return np.column_stack([positions, 0.05 * simulate_autoregression(rng, n, 0.9)])


def define_track(correlation):
    """A straight track with AR(1) noise on both axes across it."""

    def simulate_track(rng, n):
        noise = [size * simulate_autoregression(rng, n, correlation) for size in (1, 0.5)]
        return np.column_stack([np.linspace(0, 100, n), *noise])

    return simulate_track


@dataclass(frozen=True)
class Case:
    """Points whose true flat spans the first `dim` of `AXES`, before `units` stretch them."""

    dim: int
    simulate: Callable
    units: tuple[float, float, float] | None = None  # also the error SDs
    standardised_spreads: tuple[float, float, float] | None = None  # those of `simulate`


def define_standardised(dim, *spreads):
    """A normal cloud in mixed units that is fitted with `scale=True`."""
    return Case(dim, define_cloud(*spreads), (1, 2, 10), spreads)


CASES = {
    "Plane, independent": Case(2, define_patch(lambda rng, x: rng.standard_normal(len(x)))),
    "Plane, heavy tails (t, 3 df)": Case(2, define_patch(lambda rng, x: rng.standard_t(3, len(x)))),
    "Plane, errors grow with range": Case(
        2, define_patch(lambda rng, x: rng.normal(0, 0.1 + x**2))
    ),
    "Plane, round cloud (1.3 : 1 : 0.5)": Case(2, define_cloud(1.3, 1, 0.5)),
    "Plane, strip (1000 : 1 : 0.3)": Case(2, define_cloud(1000, 1, 0.3)),
    "Plane, error SDs": Case(2, define_cloud(3, 2, 0.5), (1, 2, 10)),
    "Plane, standardised": define_standardised(2, 3, 2, 0.5),
    "Trace, independent": Case(2, define_trace(0)),
    "Trace, ρ = 0.5": Case(2, define_trace(0.5)),
    "Trace, ρ = 0.9": Case(2, define_trace(0.9)),
    "Trace, ρ = 0.9, rows shuffled": Case(2, define_trace(0.9, is_shuffled=True)),
    "Trace, ρ = 0.99": Case(2, define_trace(0.99)),
    "Random walk, ρ = 0.9": Case(2, simulate_walk),
    "Scan, ρ = 0.9": Case(2, define_scan(0.9)),
    "Scan, ρ = 0.99": Case(2, define_scan(0.99)),
    "Line, independent": Case(1, define_cloud(1, 0.1, 0.05)),
    "Line, standardised": define_standardised(1, 3, 1, 0.5),
    "Line, ρ = 0.9": Case(1, define_track(0.9)),
}


def measure_coverage(case, n, sample_count, intervals="robust"):
    """Return the shares of samples that are covered by the cone, the dip and the dip direction.

    An undetermined region counts as covering. The fourth share is of unbounded cones.
    """
    rng, units = np.random.default_rng([n, case.dim]), np.array(case.units or (1, 1, 1))
    options, axes, divisors = {"errors": case.units}, AXES, units
    if case.standardised_spreads:
        root = np.array(case.standardised_spreads)[:, None] * AXES * units
        options, divisors = {"scale": True}, np.linalg.norm(root, axis=0)
        axes = np.linalg.svd(root / divisors)[2]
    truth = axes[0] * divisors if case.dim == 1 else axes[2] / divisors
    true_angles = (plunge if case.dim == 1 else dip)(truth)
    outcomes = []
    for _ in range(sample_count):
        fit = fit_flat(case.simulate(rng, n) @ AXES * units, case.dim, **options)
        cone = confidence_cone(fit, intervals=intervals)
        limits = (cone.dip_interval, cone.dip_direction_interval)
        covers = map(contains_angle, limits, true_angles)
        outcomes.append((cone.contains(truth), *covers, not cone.bounded))
    return np.mean(outcomes, axis=0)


def contains_angle(limits, angle):
    """Return whether a clockwise interval in degrees, or None for any, holds `angle`."""
    return limits is None or (angle - limits[0]) % 360 <= (limits[1] - limits[0]) % 360


def iterate_table(sample_count: int = 400) -> Iterator[str]:
    """Yield the lines of the Markdown table."""
    sizes = " | ".join(f"n = {n:,}" for n in SIZES)
    yield f"| Cone / dip / dip direction, % (unbounded) | {sizes} | Classical cone, n = 1,000 |"
    yield "|---" * (2 + len(SIZES)) + "|"
    for name, case in CASES.items():
        cells = []
        for n in SIZES:
            *shares, unbounded = 100 * measure_coverage(case, n, sample_count)
            suffix = f" ({unbounded:.0f})" if unbounded > 0.5 else ""
            cells.append(" / ".join(f"{share:.0f}" for share in shares) + suffix)
        classical = 100 * measure_coverage(case, SIZES[-1], sample_count, "classical")[0]
        yield f"| {name} | {' | '.join(cells)} | {classical:.0f} |"
