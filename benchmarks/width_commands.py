"""Whole processes, from their start: the command line, the server, and reading beside pandas."""

import subprocess
import sys
import time
from functools import partial
from statistics import median

from .apps import TimedTab, open_chromium
from .inputs import generate_survey, generate_wide_columns, generate_xyz_columns, write_table
from .processes import ROOT, create_temporary_directory, serve_with_empty_store
from .report import (
    Part,
    format_megabytes,
    format_number,
    format_samples,
    format_slow_flag,
    run_parts,
    sample_alternately,
    time_call,
)

COMMANDS = (
    "fit survey.csv",
    "fit survey.csv --robust",
    "fit survey.csv --group site",
    "fit survey.xlsx",
    "fit survey.csv --out out.csv",
    "fit survey.csv --out out.xlsx",
    "fit survey.csv --report out.html",
    "fit survey.csv --script out.py",
    "lines survey.csv --x x --y y",
    "lines survey.csv --x x --y y --sx 0.3 --sy 0.4",
    "lines survey.csv --x x --y y --sx sx --sy sy",
    "regress survey.csv --response z",
    "regress wide.csv --response response",
    "regress wide.csv --response response --method pls --folds loo",
)
# Imports and a first, tiny file are left out of the time, and counted in the memory.
READ_SCRIPT = """
import pathlib, sys, time, psutil
from benchmarks.usage import measure_memory
{0}
path = pathlib.Path("orthofit/data/datasets/textbook.csv")
{1}
path, start_time = pathlib.Path(sys.argv[1]), time.perf_counter()
{1}
print(time.perf_counter() - start_time, measure_memory(psutil.Process(), peak=True))
"""
READ_SCRIPTS = (
    READ_SCRIPT.format(
        "from orthofit.data.readers.dispatch import read_file", "read_file(path, path.name)"
    ),
    READ_SCRIPT.format("from pandas import read_csv", "read_csv(path)"),
)


def run_python(*arguments, cwd=ROOT):
    return subprocess.check_output([sys.executable, *arguments], cwd=cwd)


def time_command(command, directory):
    return time_call(partial(run_python, ROOT / "app.py", *command.split(), cwd=directory))


def write_inputs(directory, row_count, wide_shape):
    for name in ("survey.csv", "survey.xlsx"):
        write_table(directory / name, generate_survey(row_count))
    write_table(directory / "wide.csv", generate_wide_columns(*wide_shape))


def measure_commands(is_quick):
    with create_temporary_directory() as small, create_temporary_directory() as large:
        write_inputs(small, 180, (80, 24))
        if not is_quick:
            write_inputs(large, 300_000, (150, 2_999))
        for command in COMMANDS:
            samples = [time_command(command, small) for _ in range(1 if is_quick else 5)]
            large_cell = "–" if is_quick else format_samples([time_command(command, large)])
            yield f"`{command}`", format_samples(samples), large_cell, format_slow_flag(samples)


def time_server_start(browser):
    """Return the seconds until the server answers, and from then until a scene is drawn."""
    start_time = time.perf_counter()
    with serve_with_empty_store() as (url, *_):
        ready_seconds = time.perf_counter() - start_time
        tab = TimedTab(browser, url)
        scene_seconds = tab.time_first_scene()
        tab.page.context.close()
    return ready_seconds, scene_seconds


def measure_starts(is_quick):
    repeats = range(1 if is_quick else 3)
    for title, arguments in (
        ("Python importing numpy, for scale", ("-c", "import numpy")),
        ("`orthofit fit --help`", ("app.py", "fit", "--help")),
    ):
        yield title, format_samples([time_call(partial(run_python, *arguments)) for _ in repeats])
    with open_chromium() as browser:
        ready, drawn = zip(*(time_server_start(browser) for _ in repeats), strict=True)
    yield "`python app.py`, until it answers", format_samples(ready)
    yield "From then to the first scene, with nothing cached", format_samples(drawn)


def run_read_script(script, path):
    return [float(word) for word in run_python("-c", script, path).split()]


def compare_reading(is_quick):
    for row_count in (100_000,) if is_quick else (500_000, 5_000_000):
        with create_temporary_directory() as directory:
            path = write_table(directory / "cloud.csv", generate_xyz_columns(row_count))
            measures = [partial(run_read_script, script, path) for script in READ_SCRIPTS]
            runs = sample_alternately(measures, 1 if is_quick else 5)
        seconds, peaks = zip(*(zip(*each, strict=True) for each in runs), strict=True)
        ratio = f"{format_number(median(seconds[0]) / median(seconds[1]))}×"
        peak_cells = (format_megabytes(max(each)) for each in peaks)
        yield f"{row_count:,}", *map(format_samples, seconds), ratio, *peak_cells


PARTS = {
    "commands": Part(
        "The command line",
        ("Command", "Small: 180 rows, or 80 × 25", "Large: 300,000 rows, or 150 × 3,000", "Flag"),
        measure_commands,
    ),
    "start": Part("Starting", ("Start", "Time"), measure_starts),
    "read": Part(
        "Reading three columns",
        ("Rows", "Orthofit", "pandas.read_csv", "Time ratio", "Peak memory", "pandas's peak"),
        compare_reading,
    ),
}

if __name__ == "__main__":
    run_parts(__doc__, PARTS)
