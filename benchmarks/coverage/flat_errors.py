"""Coverage of the 95% intervals of fits with errors for each row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from orthofit.fitting import fit_flat
from orthofit.fitting.flat_intervals import compute_flat_intervals
from orthofit.fitting.uncertainty import build_likelihood_cone

SIZES = (20, 100, 1_000)
COEFFICIENTS = np.array([-0.8, 1.2, 0.5])  # two slopes and the intercept
NORMAL = np.append(-COEFFICIENTS[:2], 1) / np.hypot.reduce([*COEFFICIENTS[:2], 1])
DIRECTION = np.array([1, 0, COEFFICIENTS[0]])


@dataclass(frozen=True)
class Case:
    """Points with an SD of 1 along a flat, and stated error SDs from 0.02 to 0.12."""

    dim: int = 2
    scatter: float | None = None  # the true intrinsic scatter, if it is fitted
    error_factor: float = 1.0  # the true errors over the stated ones
    has_heavy_tails: bool = False
    x_error_factor: float = 1.0  # multiplies the stated and the true errors of x


CASES = {
    "Plane, errors as stated": Case(),
    "Plane, errors twice those stated": Case(error_factor=2),
    "Plane, heavy tails (t, 5 df)": Case(has_heavy_tails=True),
    "Plane with scatter 0.1": Case(scatter=0.1),
    "Plane with scatter 0.03": Case(scatter=0.03),
    "Plane with scatter 0.1, heavy tails": Case(scatter=0.1, has_heavy_tails=True),
    "Plane with scatter 0.1, errors of x four times larger": Case(scatter=0.1, x_error_factor=4),
    "Line in 3-D, errors as stated": Case(dim=1),
}


def simulate_points(rng, case, n):
    """Return the (n, 3) points and their stated SDs."""
    positions = rng.normal(size=(n, 2)) * [1, case.dim - 1]
    points = np.column_stack([positions, positions @ COEFFICIENTS[:2] + COEFFICIENTS[2]])
    noise = (
        rng.standard_t(5, (n, 4)) * 0.6**0.5 if case.has_heavy_tails else rng.normal(size=(n, 4))
    )
    sds = rng.uniform(0.02, 0.12, (n, 3)) * [case.x_error_factor, 1, 1]
    points += case.error_factor * sds * noise[:, :3] + (case.scatter or 0) * noise[:, 3:] * NORMAL
    return points, sds


def measure_coverage(case, n, sample_count):
    """Return the coverage of each quantity of `case`, by name."""
    rng, outcomes = np.random.default_rng([n, case.dim]), []
    for _ in range(sample_count):
        points, sds = simulate_points(rng, case, n)
        fit = fit_flat(points, case.dim, errors=sds, scatter=case.scatter is not None)
        intervals = compute_flat_intervals(fit)
        truth = NORMAL if case.dim == 2 else DIRECTION
        outcome = {"cone": build_likelihood_cone(intervals).contains(truth)}
        if case.dim == 2:
            low, high = intervals.coefficient_intervals.T
            is_covered = (low <= COEFFICIENTS) & (high >= COEFFICIENTS)
            outcome |= {"slopes": is_covered[:2].mean(), "intercept": is_covered[2]}
        if case.scatter:
            low, high = intervals.scatter_interval
            outcome["scatter"] = low <= case.scatter <= high
            low, high = intervals.vertical_scatter_interval
            outcome["vertical"] = low <= case.scatter / NORMAL[2] <= high
        outcomes.append(outcome)
    return {name: np.mean([outcome[name] for outcome in outcomes]) for name in outcomes[0]}


def iterate_table(sample_count: int = 200) -> Iterator[str]:
    """Yield the lines of the Markdown table."""
    sizes = " | ".join(f"n = {n:,}" for n in SIZES)
    yield f"| Cone / slopes / intercept / scatter / vertical scatter, % | {sizes} |"
    yield "|---" * (1 + len(SIZES)) + "|"
    for name, case in CASES.items():
        coverages = [measure_coverage(case, n, sample_count).values() for n in SIZES]
        cells = [" / ".join(f"{100 * share:.0f}" for share in shares) for shares in coverages]
        yield f"| {name} | {' | '.join(cells)} |"
