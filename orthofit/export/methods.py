"""The methods paragraph of a run."""

from typing import Any

from orthofit import __version__
from orthofit.components.formatting import format_count, format_series
from orthofit.core.analysis import AnalysisRun
from orthofit.core.phrases import format_were
from orthofit.core.sample import Sample

SOFTWARE = f"Orthofit {__version__}"


def describe_methods(run: AnalysisRun[Any, Any], describes_rows: bool = True) -> str:
    """Return a paragraph that is true for the data and the settings of `run`."""
    sample = run.sample if describes_rows else None
    data = (
        [_describe_rows(sample), *sample.list_schema_notes(), *sample.selection_notes]
        if sample
        else []
    )
    sentences = run.analysis.describe_methods(run.result, run.settings)
    return " ".join([*data, *sentences, f"Calculations were made with {SOFTWARE}."])


def _describe_rows(sample: Sample) -> str:
    excluded = [str(row + 1) for row in sample.rows[sample.excluded_mask]]
    clauses = []
    if sample.dropped_count:
        clauses.append(f"{format_were(sample.dropped_count)} dropped as incomplete or unusable")
    if sample.unselected_count:
        clauses.append(f"{format_were(sample.unselected_count)} not selected")
    if excluded:
        rows = f"{'rows' if len(excluded) > 1 else 'row'} {format_series(excluded)}"
        clauses.append(f"{format_were(len(excluded))} left out by the analyst ({rows})")
    total = format_count(sample.total_row_count, "row")
    if not clauses:
        return f"The data comprised {total}."
    return f"Of {total}, {format_series(clauses)}, leaving {len(sample.used_points):,}."
