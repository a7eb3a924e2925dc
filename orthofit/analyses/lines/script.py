"""The program of the exported scripts, assembled from the parts that a result needs."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from orthofit.core.script_inputs import ScriptInputs
from orthofit.fitting.lines import LINE_METHODS, Comparison, Line

from .compute import LinesResult
from .export import ERROR_COLUMNS
from .translation import translate_program

TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class ScriptedLine:
    """One line that the script fits: for all rows (`group` 0), or for a group."""

    label: str
    line: Line
    comparison: Comparison
    group: int


def list_jobs(
    result: LinesResult, script_codes: dict[int, int] | None = None
) -> list[ScriptedLine]:
    """Return every line in the order printed. `script_codes` maps the codes of the groups."""
    parts = [("", result.comparison, 0)]
    for code, name, fit in result.groups:
        if fit.comparison:
            parts.append((f"{name} ", fit.comparison, script_codes[code] if script_codes else -1))
    return [
        ScriptedLine(prefix + key, line, comparison, group)
        for prefix, comparison, group in parts
        for key, line in comparison.lines.items()
    ]


def build_script_context(result: LinesResult, inputs: ScriptInputs) -> dict[str, Any]:
    """Add the data columns to `inputs`, and return the variables of the templates."""
    setup = list(_iterate_setup(result, inputs))
    script_codes = None
    if result.group_codes is not None:
        index, script_codes = inputs.add_labels(result.group_codes, result.settings.group)
        setup.append(f"groups = column({index + 1})")
    else:
        setup.append("groups = 0 * all_x")
    all_jobs = list_jobs(result, script_codes)
    jobs = [job for job in all_jobs if job.line.slope is not None]
    keys = list(result.comparison.lines)
    flags = {
        (key, is_group): inputs.add_flag(f"{key}_group_status" if is_group else f"{key}_status") + 1
        for key in (keys if result.inputs.censoring else ())
        for is_group in ((False, True) if result.groups else (False,))
    }
    tested = {
        (id(comparison), key)
        for comparison in {id(job.comparison): job.comparison for job in jobs}.values()
        for key in result.compute_slope_tests(comparison)
    }
    vectors = {
        "job_method": [keys.index(job.line.method) + 1 for job in jobs],
        "job_group": [job.group for job in jobs],
        "job_flag_column": [flags.get((job.line.method, job.group > 0), 0) for job in jobs],
        "job_has_interval": [int(job.line.envelope is not None) for job in jobs],
        "job_has_test": [int((id(job.comparison), job.line.method) in tested) for job in jobs],
        "levels": list(result.settings.at),
    }
    branches = [
        f"{'elif' if index > 1 else 'if'} method == {index}:\n"
        + textwrap.indent(f"# {method.title}\n{method.script.strip()}", " " * 4)
        for index, method in enumerate(map(LINE_METHODS.__getitem__, keys), 1)
    ]
    methods = textwrap.indent("\n".join(branches), " " * 4)
    parts = ["\n".join(setup), _read_part("lines").replace("    # METHODS", methods)]
    labels = [job.label for job in jobs]
    for key, common in result.comparison.common_slopes.items():
        members = [result.groups[index][2].comparison for index in common.groups]
        vectors[f"{key}_jobs"] = [
            number
            for number, job in enumerate(jobs, 1)
            if job.line.method == key and job.comparison in members
        ]
        labels.append(f"common {key}")
        is_bounded = all(map(math.isfinite, common.slope_ci))
        header = f"job = {len(labels)}\nmembers = {key}_jobs\nis_standardised = {key == 'sma'}"
        parts += [f"{header}\nhas_interval = {is_bounded}", _read_part("groups")]
    if result.agreement:
        labels.append("agreement")
        mask = f"column({flags['orthogonal', False]}) > 0" if flags else "groups >= 0"
        header = f"job = {len(labels)}\nis_fitted = {mask}\nis_percent = {result.settings.percent}"
        parts += [header, _read_part("agreement")]
    return {
        "names": result.sample.names,
        "job_labels": labels,
        "level": result.settings.level,
        "vectors": vectors,
        "program": partial(translate_program, "\n\n".join(parts)),
        "slopeless": [
            f"{job.label}: {'vertical' if job.line.vertical else 'undetermined'}"
            for job in all_jobs
            if job.line.slope is None
        ],
    }


def _read_part(name: str) -> str:
    return (TEMPLATE_DIRECTORY / f"{name}.txt").read_text(encoding="utf-8").strip()


def _iterate_setup(result: LinesResult, inputs: ScriptInputs) -> Iterator[str]:
    """Yield the statements that define the settings, the points and their errors."""
    columns, pairs = result.inputs.columns, result.comparison.pairs
    yield f"level = {pairs.level!r}"
    yield f"is_classical = {pairs.is_classical}"
    yield f"tested_slope = {result.tested_slope or 0!r}"
    for axis, name, is_log in zip("xy", columns.names, columns.log_axes, strict=True):
        yield f"raw_{axis} = column({inputs.add_variable(name) + 1})"
        values = f"raw_{axis}"
        if columns.has_duplicates:
            values = f"column({inputs.add_result(f'{axis}_mean') + 1})"
        yield f"is_log_{axis} = {is_log}"
        yield f"all_{axis} = log10({values})" if is_log else f"all_{axis} = {values}"
    yield "# The errors: SDs on the fitted scale (CVs for weighted Deming), and their correlation."
    for suffix, name, values in zip(("x", "y", "rho"), ERROR_COLUMNS, pairs.errors, strict=True):
        if pairs.error_model == "per_point":
            yield f"all_error_{suffix} = column({inputs.add_result(name) + 1})"
        else:
            yield f"all_error_{suffix} = {float(values)!r} + 0 * all_x"
