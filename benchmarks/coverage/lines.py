"""Coverage of the default intervals of every line method, each under its own error model."""

from collections.abc import Iterator
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from orthofit.fitting.lines import LINE_METHODS, CensoringLimits, compare_lines

SIZES = (20, 100, 1000)
SLOPE, INTERCEPT = 1.1, 0.0
# The SDs of the errors in x and y that each method assumes, up to a common factor.
ERROR_RATIOS = {
    "y_on_x": (0, 1),
    "x_on_y": (1, 0),
    "orthogonal": (1, 1),
    "sma": (1, SLOPE),
    "deming": (0.5, 1),
    "weighted_deming": (1, SLOPE),
    "york": (1, 1),
    "passing_bablok": (1, SLOPE),
}
BOOTSTRAP_SAMPLE_SHARE = 0.4  # Passing-Bablok gets fewer samples, since each is bootstrapped


@dataclass(frozen=True)
class Scenario:
    """A distribution of the true x and of the errors."""

    distribution: str = "uniform"
    is_proportional: bool = False
    has_heavy_tails: bool = False
    censored_share: float = 0.0
    dispersion: float = 1.0  # the true error SDs over the stated ones
    intrinsic_sd: float = 0.0  # of scatter in x and y that is unrelated to the stated errors


SCENARIOS = {
    "Equal errors": Scenario(),
    "Mean of x at 0": Scenario("centred"),
    "Heavy tails": Scenario(has_heavy_tails=True),
    "Proportional errors": Scenario("log-uniform", is_proportional=True),
    "Proportional, heavy tails": Scenario("log-uniform", True, has_heavy_tails=True),
    "Proportional, skewed x": Scenario("lognormal", is_proportional=True),
    "Lowest 20% of y censored": Scenario(censored_share=0.2),
    "Scatter twice the errors": Scenario(dispersion=2.0),
    "Scatter unrelated to the errors": Scenario(intrinsic_sd=1.0),
}


def list_cases() -> list[tuple[str, str]]:
    """Return each method with the names of the scenarios that apply to it."""
    return [
        (method, name)
        for method in LINE_METHODS
        for name, scenario in SCENARIOS.items()
        if (scenario.is_proportional or method != "weighted_deming")
        and ((scenario.dispersion == 1 and not scenario.intrinsic_sd) or method == "york")
    ]


def draw_true_values(rng: np.random.Generator, distribution: str, n: int) -> np.ndarray:
    """Return (n,) true values of x."""
    if distribution == "centred":
        return rng.normal(0, 5, n)
    if distribution == "log-uniform":
        return np.exp(rng.uniform(0, np.log(30), n))
    return rng.lognormal(1.5, 1, n) if distribution == "lognormal" else rng.uniform(2, 20, n)


def measure_coverage(method: str, name: str, n: int, sample_count: int) -> np.ndarray:
    """Return the shares of the slope, intercept and bias (at x = 10) intervals that cover."""
    scenario, hits = SCENARIOS[name], []
    rng = np.random.default_rng([n, crc32(f"{method} {name}".encode())])
    truths = SLOPE, INTERCEPT, INTERCEPT + (SLOPE - 1) * 10
    ratio = np.array(ERROR_RATIOS[method], float)[:, None]
    for _ in range(sample_count):
        true_x = draw_true_values(rng, scenario.distribution, n)
        sds = ratio * (0.06 * true_x if scenario.is_proportional else np.ones(n))
        if method == "york":
            sds = sds * rng.uniform(0.4, 1.4, (2, n))
        noise = rng.standard_t(3, (2, n)) / 3**0.5 if scenario.has_heavy_tails else None
        noise = rng.standard_normal((2, n)) if noise is None else noise
        points = np.array([true_x, INTERCEPT + SLOPE * true_x]) + scenario.dispersion * sds * noise
        if scenario.intrinsic_sd:
            points += rng.normal(0, scenario.intrinsic_sd, (2, n))
        options = {}
        is_kept = (points > 0).all(axis=0) if scenario.is_proportional else np.ones(n, bool)
        if scenario.censored_share:
            limit = INTERCEPT + SLOPE * (2 + 18 * scenario.censored_share)
            is_kept = points[1] >= limit
            options["censoring"] = CensoringLimits(y=(limit, np.inf))
        error_model = LINE_METHODS[method].error_model
        if error_model:
            sx, sy = sds[:, is_kept] if error_model == "per_point" else ratio[:, 0]
            options |= {"sx": sx, "sy": sy, "relative_errors": error_model == "proportional"}
        line = compare_lines(*points[:, is_kept], methods=[method], **options).lines[method]
        intervals = line.slope_ci, line.intercept_ci, line.compute_bias(10).bias_ci
        if line.slope_ci:
            hits.append(
                [low <= t <= high for t, (low, high) in zip(truths, intervals, strict=True)]
            )
    return np.mean(hits, axis=0)


def format_shares(shares: np.ndarray) -> str:
    """Return fractions as whole percentages."""
    return " / ".join(f"{100 * share:.0f}" for share in shares)


def iterate_table(sample_count: int = 100) -> Iterator[str]:
    """Yield the lines of the Markdown table. Each cell is slope / intercept / bias, in percent."""
    yield "| Line | Data | " + " | ".join(f"n = {n:,}" for n in SIZES) + " |"
    yield "|---" * (2 + len(SIZES)) + "|"
    for method, name in list_cases():
        share = BOOTSTRAP_SAMPLE_SHARE if method == "passing_bablok" else 1
        count = max(round(share * sample_count), 1)
        cells = [format_shares(measure_coverage(method, name, n, count)) for n in SIZES]
        yield f"| {LINE_METHODS[method].short_title} | {name} | {' | '.join(cells)} |"
