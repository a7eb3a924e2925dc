"""The user's rows as sheets: with a run's results, and those that were not used."""

from typing import Any

import numpy as np

from orthofit.core.analysis import AnalysisRun
from orthofit.core.sample import Sample
from orthofit.core.sheet import RowColumns, Sheet, create_sheet

from .annotated_table import annotate_table


def build_row_sheets(run: AnalysisRun[Any, Any]) -> list[Sheet]:
    """Return the predicted table's rows, or else the fitted table's. A simulation has none."""
    if prediction := run.prediction:
        table, required_columns = prediction.table, prediction.required_columns
        return [annotate_table(table, required_columns, prediction.rows, prediction.columns)]
    sample, columns = run.sample, build_result_columns(run)
    if sample is None or not columns:
        return []
    return [annotate_table(sample.table, sample.required_columns, sample.rows, columns)]


def build_result_columns(run: AnalysisRun[Any, Any]) -> RowColumns:
    """Return the analysis's columns of the row export, then any converted coordinates."""
    sample, build_columns = run.sample, run.analysis.build_row_columns
    if sample is None or build_columns is None:
        return {}
    return build_columns(run.result) | {
        export_name: sample.points[:, sample.names.index(name)]
        for name, export_name in sample.converted_names.items()
    }


def list_unused_lines(sample: Sample) -> Sheet:
    """Return every dropped row and every line that is not a row, in the file's order."""
    dropped = sample.table.list_dropped(sample.required_columns)
    lines = [(row.line, "dropped", row.reason) for row in dropped]
    lines += [(row.line, "not data", row.reason) for row in sample.table.skipped_lines]
    lines.sort()
    return create_sheet(
        "Lines not used",
        {
            "line": np.array([line for line, _, _ in lines]),
            "status": [status for _, status, _ in lines],
            "reason": [reason for _, _, reason in lines],
        },
    )
