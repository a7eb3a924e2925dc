"""The variables of the scripts, which repeat each fit and its intervals."""

from typing import Any

import numpy as np

from orthofit.core.script_inputs import ScriptInputs
from orthofit.core.sheet import RowColumns
from orthofit.fitting.flat_search import sum_derivatives
from orthofit.fitting.quantiles import compute_hotelling_limit, compute_t_quantile
from orthofit.fitting.uncertainty import compute_critical_values
from orthofit.fitting.weighted_flat import WeightedFlatFit

from .result import FlatResult, SubsetFit

DIFFERENCE_STEP = 0.003  # of the scripts' central differences, in standard errors


def has_blocks(part: SubsetFit) -> bool:
    """Return whether the jackknife of `part` removes several rows at a time."""
    return part.cone is not None and "blocks" in part.cone.interval_method


def list_error_columns(result: FlatResult) -> RowColumns:
    """Return each point's 1σ errors and their correlations, as a weighted fit used them."""
    errors, labels = result.method.errors, result.sample.labels
    if errors.sds is None or not any(part.is_weighted for part in (result.whole, *result.groups)):
        return {}
    sds = np.broadcast_to(errors.sds, result.sample.points.shape)
    columns: RowColumns = {f"error_sd_{label}": sds[:, i] for i, label in enumerate(labels)}
    if errors.correlations is not None:
        for (a, b), values in zip(errors.pairs, errors.correlations.T, strict=True):
            columns[f"error_correlation_{labels[a]}_{labels[b]}"] = values
    return columns


def build_script_context(
    result: FlatResult, inputs: ScriptInputs, component_count: int | None = None
) -> dict[str, Any]:
    """Add the data to `inputs`, and return the templates' variables.

    With `component_count`, the script prints that many components and no intervals.
    """
    method, sample, errors = result.method, result.sample, result.method.errors
    parts = [result.whole, *(part for part in result.groups if part.fit)]
    is_weighted = any(part.is_weighted for part in parts)
    for name in sample.names:
        inputs.add_variable(name)
    error_indices = [inputs.add_result(name) for name in list_error_columns(result)]
    p = len(sample.names)
    has_cone = p == 3 and component_count is None
    context: dict[str, Any] = {
        "names": sample.labels,
        "noun": result.noun,
        "dim": method.dim,
        "component_count": min(component_count or method.dim, result.pca.rank),
        "scale": result.pca.standardised,
        "errors": [] if errors.sds is None or is_weighted else errors.sds.tolist(),
        "robust": method.robust,
        "fitted": result.whole.fit is not None,
        "is_weighted": is_weighted,
        "has_scatter": errors.inputs.has_scatter,
        "sd_indices": error_indices[:p],
        "correlation_indices": list(zip(errors.pairs, error_indices[p:], strict=False)),
        "weight_index": inputs.add_variable(errors.inputs.weights)
        if errors.inputs.weights
        else None,
        "has_cone": has_cone,
        "compass": sample.frame.ravel().tolist() if has_cone and sample.frame is not None else [],
        "level": method.level,
    }
    block_indices = {
        name: inputs.add_result(name)
        for name in ("block", "group_block")
        if name in inputs.row_columns
    }
    context["has_blocks"], codes = bool(block_indices), {}
    if result.codes is not None and len(parts) > 1:
        context["group_index"], recoded = inputs.add_labels(result.codes, "group", is_result=True)
        codes = {part: recoded[code] for code, part in enumerate(result.groups) if part.fit}
    context["fits"] = [
        {
            "prefix": f"group {part.label}, " if part in codes else "",
            "code": codes.get(part),
            "block_index": block_indices.get("group_block" if part in codes else "block")
            if has_blocks(part)
            else None,
            "constants": _list_constants(part) if has_cone or is_weighted else {},
        }
        for part in parts
    ]
    return context


def _list_constants(part: SubsetFit) -> dict[str, list[float]]:
    """Return the numbers that a script takes as given: critical values, and a starting point."""
    source = part.intervals or part.cone
    has_intervals = bool(source and part.fit and source.reason is None and not part.fit.exact)
    constants: dict[str, Any] = {
        "has_intervals": has_intervals,
        "is_jackknife": (part.interval_method or "").startswith("jackknife"),
        "inflation": source.blocks.inflation if source and source.blocks else 1,
    }
    if isinstance(fit := part.fit, WeightedFlatFit) and part.intervals:
        chart, level, df = fit.chart, part.intervals.level, max(part.intervals.df, 2)
        steps, correction = np.zeros(len(part.intervals.root)), part.intervals.correction
        if not fit.exact:
            information = np.abs(sum_derivatives(fit.likelihood, chart)[1].diagonal())
            loss = np.average(fit.squared_deviations, weights=fit.likelihood.weights)
            information = np.where(information > 0, information, information.max() or 1.0)
            steps = DIFFERENCE_STEP * np.sqrt(loss * fit.likelihood.weights.mean() / information)
        constants |= {
            "normals": chart.normals,
            "tangents": chart.tangents,
            "start": [*chart.offsets, *([] if fit.scatter is None else [chart.variance])],
            "steps": steps,
            "correction": 0 * steps if correction is None else correction,
            "allowance": part.intervals.axis_allowance,
            "dispersion": part.intervals.dispersion,
            "critical": [
                compute_hotelling_limit(level, df) ** 0.5,
                compute_t_quantile(level, part.intervals.df),
            ],
        }
    elif part.cone and has_intervals:
        limits, factors = compute_critical_values(part.cone, part.method.intervals == "robust")
        constants |= {"limits": limits, "factors": factors}
    return {name: np.ravel(values).astype(float).tolist() for name, values in constants.items()}
