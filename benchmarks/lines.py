"""Time Passing-Bablok beside scipy's Theil-Sen, and the jackknife on a million rows.

Run from the project's root: python -m benchmarks.lines [--quick]
"""

import argparse
import timeit
import tracemalloc
from collections.abc import Callable

import numpy as np
from scipy.stats import theilslopes

from orthofit.fitting.lines import compare_lines


def simulate_pairs(row_count: int) -> np.ndarray:
    """Return (2, row_count) readings of two assays, with a CV of 5%."""
    rng = np.random.default_rng(row_count)
    return rng.lognormal(1, 0.7, row_count) * rng.normal([[1], [1.05]], 0.05, (2, row_count))


def measure_seconds(function: Callable[[], object], repeat_count: int) -> float:
    """Return the shortest of `repeat_count` run times."""
    return min(timeit.repeat(function, repeat=repeat_count, number=1))


def fit_slope(points: np.ndarray) -> float:
    """Return the Passing-Bablok slope. Its intervals and its bootstrap are computed too."""
    return compare_lines(*points, methods=["passing_bablok"]).lines["passing_bablok"].slope


def main() -> None:
    """Print the Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="use a tenth of the rows")
    divisor = 10 if parser.parse_args().quick else 1
    small, large, largest = (simulate_pairs(n // divisor) for n in (10_000, 100_000, 1_000_000))
    x, y = small[:, :1001]
    ratio = theilslopes(y, x + y).slope  # Passing-Bablok is Theil-Sen against x + y
    np.testing.assert_allclose(fit_slope(small[:, :1001]), ratio / (1 - ratio), rtol=1e-9)

    print("| Work | Orthofit | Beside | Target |\n|---|---|---|---|")
    seconds = measure_seconds(lambda: fit_slope(small), 3)
    peer_seconds = measure_seconds(lambda: theilslopes(small[1], small[0]), 1)
    print(
        f"| Passing-Bablok, {small.shape[1]:,} rows | {seconds:.2f} s | `theilslopes`: "
        f"{peer_seconds:.1f} s, {peer_seconds / seconds:.0f}× | 5× |"
    )
    for label, points in (("", large), (" with 2 decimals", large.round(2))):
        seconds = measure_seconds(lambda points=points: fit_slope(points), 1)
        tracemalloc.start()
        fit_slope(points)
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        title = f"Passing-Bablok, {points.shape[1]:,} rows{label}"
        print(f"| {title} | {seconds:.2f} s, {megabytes:.0f} MB | | O(n) memory |")
    seconds = measure_seconds(lambda: compare_lines(*largest, sx=1, sy=2), 5)
    base_seconds = measure_seconds(lambda: compare_lines(*largest, intervals="classical"), 5)
    print(
        f"| Jackknife of five lines, {largest.shape[1]:,} rows | "
        f"{1000 * (seconds - base_seconds):.0f} ms | the fit: {1000 * base_seconds:.0f} ms | "
        "100 ms |"
    )


if __name__ == "__main__":
    main()
