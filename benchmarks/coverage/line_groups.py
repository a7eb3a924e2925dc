"""Coverage of the limits of agreement and of the common slope of groups."""

from collections.abc import Iterator

import numpy as np

from orthofit.fitting.lines import compare_lines, compute_agreement

from .lines import SIZES, format_shares

GROUP_COUNT = 3
SLOPE = 0.75


def draw_noise(rng: np.random.Generator, shape: tuple[int, ...], errors: str) -> np.ndarray:
    """Return errors of unit variance. The heavy tails are t with 5 degrees of freedom."""
    return (
        rng.standard_t(5, shape) * 0.6**0.5 if errors == "Heavy tails" else rng.normal(size=shape)
    )


def measure_agreement(errors: str, n: int, sample_count: int) -> np.ndarray:
    """Return the coverage of the mean difference, the lower limit and the upper limit."""
    rng, hits = np.random.default_rng([1, n]), []
    for differences in draw_noise(rng, (sample_count, n), errors):
        result = compute_agreement(np.zeros(n), differences)
        intervals = {0: result.mean_ci, -1.96: result.lower_limit_ci, 1.96: result.upper_limit_ci}
        hits.append([low <= truth <= high for truth, (low, high) in intervals.items()])
    return np.mean(hits, axis=0)


def measure_common_slope(errors: str, n: int, sample_count: int) -> np.ndarray:
    """Return the coverage of the SMA's and the major axis's common slope, for n in each group."""
    rng, hits = np.random.default_rng([2, n]), []
    groups = np.repeat(np.arange(GROUP_COUNT), n)
    for _ in range(sample_count):
        true_x = rng.uniform(0, 1, len(groups))
        sds = 0.2 * true_x if errors == "Proportional errors" else 0.1
        x_noise, y_noise = sds * draw_noise(rng, (2, len(groups)), errors)
        row = []
        for method, ratio in (("sma", SLOPE), ("orthogonal", 1)):
            y = SLOPE * true_x + 0.3 * groups + ratio * y_noise
            result = compare_lines(true_x + x_noise, y, groups=groups, methods=[method])
            low, high = result.common_slopes[method].slope_ci
            row.append(low <= SLOPE <= high)
        hits.append(row)
    return np.mean(hits, axis=0)


def measure_group_tests(errors: str, n: int, sample_count: int) -> np.ndarray:
    """Return how often the SMA's tests of slope, elevation and shift keep a true hypothesis."""
    rng, hits = np.random.default_rng([3, n]), []
    groups = np.repeat(np.arange(GROUP_COUNT), n)
    for _ in range(sample_count):
        true_x = rng.normal(size=len(groups))
        sds = 0.35 * (0.3 + np.abs(true_x) if errors == "Errors larger at the ends" else 1)
        x, y = true_x + sds * draw_noise(rng, (2, len(groups)), errors)
        common = compare_lines(x, SLOPE * y, groups=groups, methods=["sma"]).common_slopes["sma"]
        tests = common.slope_test, common.elevation_test, common.shift_test
        hits.append([test.p_value >= 0.05 for test in tests])
    return np.mean(hits, axis=0)


CASES = (
    ("Mean difference / lower limit / upper limit", measure_agreement, "Equal errors"),
    ("Mean difference / lower limit / upper limit", measure_agreement, "Heavy tails"),
    ("Common slope: SMA / major axis", measure_common_slope, "Equal errors"),
    ("Common slope: SMA / major axis", measure_common_slope, "Heavy tails"),
    ("Common slope: SMA / major axis", measure_common_slope, "Proportional errors"),
    ("Tests of slope / elevation / shift", measure_group_tests, "Equal errors"),
    ("Tests of slope / elevation / shift", measure_group_tests, "Heavy tails"),
    ("Tests of slope / elevation / shift", measure_group_tests, "Errors larger at the ends"),
)


def iterate_table(sample_count: int = 200) -> Iterator[str]:
    """Yield the lines of the Markdown table, in percent."""
    yield "| Quantities | Data | " + " | ".join(f"n = {n:,}" for n in SIZES) + " |"
    yield "|---" * (2 + len(SIZES)) + "|"
    for title, measure, errors in CASES:
        cells = [format_shares(measure(errors, n, sample_count)) for n in SIZES]
        yield f"| {title} | {errors} | {' | '.join(cells)} |"
