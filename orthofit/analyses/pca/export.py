"""The JSON record, row columns, scripts and methods paragraph of principal components."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from orthofit.analyses.flat import export as flat_export
from orthofit.analyses.flat import script as flat_script
from orthofit.components.formatting import format_count
from orthofit.core.analysis import Record
from orthofit.core.phrases import describe_scaling, format_quoted_names, format_were
from orthofit.core.script_inputs import ScriptInputs
from orthofit.core.sheet import RowColumns, Sheet, SheetColumns, create_sheet
from orthofit.fitting.arrays import Matrix

from .compute import PcaResult
from .settings import PcaSettings


def describe_methods(result: PcaResult, settings: PcaSettings) -> Iterator[str]:
    decomposition, retention, kept = result.pca, result.retention, result.flat.method.dim
    yield (
        f"Principal components of {format_quoted_names(result.sample.names)} were computed from "
        f"the {'correlation' if decomposition.standardised else 'covariance'} matrix, by singular "
        "value decomposition of the data."
    )
    yield describe_scaling(decomposition.standardised, "variables")
    yield (
        "Parallel analysis compared each eigenvalue with its 95th percentile in "
        f"{retention.rounds} simulated tables of unrelated columns with the same variances, and "
        f"supported {format_count(retention.keep, 'component')}; {format_were(kept)} kept"
        + (", as chosen by the analyst." if settings.keep == kept else ".")
    )
    yield (
        "Variances divide by n − 1, each eigenvector's largest entry is positive, and loadings "
        "are correlations between variables and components."
    )


def to_record(result: PcaResult) -> Record:
    """Return the keys of `--json`."""
    decomposition = result.pca
    return {
        "mean": decomposition.mean,
        "scale": decomposition.scale,
        "eigenvalues": decomposition.eigenvalues,
        "explained": decomposition.explained,
        "components": decomposition.components,
        "loadings": decomposition.loadings.T,
        "undetermined_components": np.flatnonzero(decomposition.undetermined) + 1,
        "keep": result.flat.method.dim,
        "parallel_analysis": result.retention.keep,
    }


def build_row_columns(result: PcaResult) -> RowColumns:
    """Return each row's scores, and its distance from the flat of the kept components."""
    return flat_export.build_row_columns(result.flat, fitted=False)


def build_script_context(result: PcaResult, inputs: ScriptInputs) -> dict[str, Any]:
    """Return the variables of the flat's scripts, which then print every component."""
    return flat_script.build_script_context(result.flat, inputs, result.pca.rank)


def build_sheets(result: PcaResult) -> list[Sheet]:
    """Return the eigenvalues, and each variable's loadings and eigenvector weights."""
    decomposition = result.pca

    def tabulate_eigenvalues() -> SheetColumns:
        return {
            "component": list_component_names(len(decomposition.eigenvalues)),
            "eigenvalue": decomposition.eigenvalues,
            "explained": decomposition.explained,
            "cumulative": np.cumsum(decomposition.explained).clip(max=1),
            "parallel_analysis_threshold": result.retention.thresholds,
        }

    def tabulate_by_variable(values: Matrix) -> SheetColumns:
        determined = np.where(decomposition.undetermined, np.nan, values)[:, : decomposition.rank]
        names = list_component_names(decomposition.rank)
        return {"variable": list(result.sample.names)} | dict(zip(names, determined.T, strict=True))

    return [
        create_sheet("Eigenvalues", tabulate_eigenvalues),
        create_sheet("Loadings", lambda: tabulate_by_variable(decomposition.loadings)),
        create_sheet("Eigenvectors", lambda: tabulate_by_variable(decomposition.components.T)),
    ]


def list_component_names(count: int) -> list[str]:
    """Return "PC1", "PC2" and so on."""
    return [f"PC{number}" for number in range(1, count + 1)]
