"""Each function of the library, on a classroom's data and on large data."""

from functools import partial
from statistics import median

import numpy as np

from orthofit import fitting

from .inputs import generate_design, generate_survey
from .report import Part, format_number, format_samples, format_slow_flag, run_parts, time_call

SMALL_ROW_COUNT, SMALL_SHAPE = 180, (80, 25)


def list_regression_calls(x, y):
    return {
        "Components": partial(fitting.pca, x),
        "Parallel analysis": partial(fitting.parallel_analysis, fitting.pca(x), x),
        "PCR, 10 folds": partial(fitting.cross_validate, x, y, "pcr"),
        "PLS, 10 folds": partial(fitting.cross_validate, x, y, "pls"),
        "Both, standardised": partial(fitting.compare_regressions, x, y, scale=True),
    }


def list_calls(row_count):
    columns = generate_survey(row_count)
    points = np.column_stack([columns[name] for name in "xyz"])
    compare_lines = partial(fitting.compare_lines, columns["x"], columns["y"])
    regressions = list_regression_calls(*generate_design(row_count, 24))
    return {
        "Plane, with distances": lambda: fitting.fit_plane(points).distances,
        "Line, with distances": lambda: fitting.fit_line(points).distances,
        "Robust plane": partial(fitting.fit_robust, points, 2),
        "Robust line": partial(fitting.fit_robust, points, 1),
        "Plane and its cone": lambda: fitting.confidence_cone(fitting.fit_plane(points)),
        "Least-squares plane": lambda: fitting.ordinary_plane(fitting.fit_plane(points)),
        "Four lines": compare_lines,
        "Those and Deming": partial(compare_lines, sx=0.3, sy=0.4),
        "Those and York": partial(compare_lines, sx=columns["sx"], sy=columns["sy"]),
    } | {f"{name} (24 columns)": call for name, call in regressions.items()}


def sample_call(call):
    """The first call pays for imports, so it counts only if the work is too long to repeat."""
    first = time_call(call)
    return [first] if first > 2 else [time_call(call) for _ in range(3 if first > 0.1 else 7)]


def measure_tall_tables(is_quick):
    """In quick mode the two large sizes are a hundredth of those in the headers."""
    row_counts = (SMALL_ROW_COUNT, *((300, 3_000) if is_quick else (30_000, 300_000)))
    call_sets = list(map(list_calls, row_counts))
    for name in call_sets[0]:
        samples = [sample_call(calls[name]) for calls in call_sets]
        growth = f"{format_number(median(samples[2]) / median(samples[1]))}×"
        yield name, *map(format_samples, samples), growth, format_slow_flag(samples[0])


def measure_wide_tables(is_quick):
    shapes = [SMALL_SHAPE] if is_quick else [SMALL_SHAPE, (150, 3_000)]
    call_sets = [list_regression_calls(*generate_design(*shape)) for shape in shapes]
    for name in call_sets[0]:
        small, *large = (sample_call(calls[name]) for calls in call_sets)
        large_cell = format_samples(large[0]) if large else "–"
        yield name, format_samples(small), large_cell, format_slow_flag(small)


PARTS = {
    "tall": Part(
        "The library, by rows",
        ("Function", "180 rows", "30,000 rows", "300,000 rows", "Ten times the rows", "Flag"),
        measure_tall_tables,
    ),
    "wide": Part(
        "The library, on wide tables",
        ("Function", "80 × 25", "150 × 3,000", "Flag"),
        measure_wide_tables,
    ),
}

if __name__ == "__main__":
    run_parts(__doc__, PARTS)
