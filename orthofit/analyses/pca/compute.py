"""Principal components of any number of columns."""

from dataclasses import dataclass, replace

from orthofit.analyses.flat.compute import FlatMethod, FlatResult, fit_sample
from orthofit.core.analysis import Progress
from orthofit.core.cache import cache_result
from orthofit.core.sample import Sample, expand_columns, select_sample
from orthofit.data.table import Table
from orthofit.errors import ColumnSelectionError
from orthofit.fitting.pca import PCA
from orthofit.fitting.retention import Retention, parallel_analysis

from .settings import DecompositionSettings, PcaSettings

ALL_VARIABLES = ("*",)  # every numeric column that measures something


@dataclass(frozen=True, eq=False)
class PcaResult:
    flat: FlatResult  # the fit that keeps r components
    retention: Retention

    @property
    def sample(self) -> Sample:
        return self.flat.sample

    @property
    def pca(self) -> PCA:
        return self.flat.pca


def resolve_variables(table: Table, settings: DecompositionSettings) -> list[str]:
    """Return the names of the variables. The default is the schema's."""
    if settings.variables == ALL_VARIABLES:
        return list(table.schema.measurements)
    return expand_columns(table, settings.variables or table.schema.default_variables)


@cache_result(DecompositionSettings)
def _compute_components(
    table: Table, settings: DecompositionSettings, progress: Progress
) -> PcaResult:
    names = resolve_variables(table, settings)
    if len(names) < 2:
        message = "Principal components need at least two numeric columns."
        raise ColumnSelectionError(message, parameter="variables", columns=tuple(names))
    sample = select_sample(table, names, settings.exclude, convert=False)
    flat = fit_sample(sample, FlatMethod(1, settings.scale))
    return PcaResult(flat, parallel_analysis(flat.pca, flat.sample.used_points))


@cache_result(PcaSettings)
def compute_pca(table: Table, settings: PcaSettings, progress: Progress) -> PcaResult:
    """Return the components, and the flat spanned by those that are kept."""
    result = _compute_components(table, settings, progress)
    keep = min(settings.keep or result.retention.keep, get_max_kept(result.pca)) or 1
    if keep == 1 and not settings.group:
        return result
    flat = fit_sample(
        result.sample.with_auxiliary(settings.group),
        FlatMethod(keep, settings.scale),
        settings.group,
        False,
    )
    return replace(result, flat=flat)


def get_max_kept(result: PCA) -> int:
    """The largest r that leaves a fit to make: below p, and no more than the data span."""
    return max(min(len(result.mean) - 1, result.rank), 1)
