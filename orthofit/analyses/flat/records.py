"""Results as the plain records that `--json` prints. Infinite and undetermined values are null."""

import numpy as np

from orthofit.core.analysis import Record
from orthofit.fitting.flat import FlatFit
from orthofit.fitting.flat_intervals import FlatIntervals
from orthofit.fitting.uncertainty import Cone

from .group_blocks import list_group_notes
from .notes import describe_dependence, describe_mixed_planes, list_cautions
from .result import FlatResult, SubsetFit

ANGLE_KEYS = ("dip", "dip_direction", "strike", "plunge", "trend")


def to_record(result: FlatResult) -> Record:
    """Return the keys of `--json`."""
    record = _describe_subset(result.whole, result.fit)
    record |= {"unit": result.sample.unit or None, "level": result.method.level}
    if plane := result.ordinary:
        record["ols"] = {
            "intercept": plane.intercept,
            "slopes": plane.slopes,
            "sse": plane.sse,
            "angle": plane.angle,
        }
    if result.groups:
        record["group"] = result.group
        record["groups"] = {
            part.label: _describe_subset(part, part.fit)
            if part.fit
            else {"undetermined": part.problem}
            for part in result.groups
        }
        angles = result.compute_group_angles()
        record["angles"] = [{"between": [a, b], "degrees": angle} for a, b, angle in angles]
    notes = [*list_cautions(result), *describe_dependence(result.whole)]
    return record | {"notes": [*notes, *describe_mixed_planes(result), *list_group_notes(result)]}


def _describe_subset(part: SubsetFit, fit: FlatFit) -> Record:
    sample = part.sample
    record: Record = {
        "rows_used": fit.n,
        "dim": fit.dim,
        "mean": fit.mean,
        "scale": fit.pca.scale,
        "eigenvalues": fit.eigenvalues,
        "explained": fit.explained,
        "components": fit.pca.components,
        "undetermined_components": np.flatnonzero(fit.pca.undetermined) + 1,
        "sse": fit.sse,
        "rms": fit.rms,
        "poorly_determined": fit.poorly_determined,
    }
    if sample.converted_names:
        record["mean_in_file_units"] = sample.restore_points(fit.mean)
    if fit.normal is not None:
        record |= {
            "normal": fit.normal,
            "equation": {"coefficients": fit.original_normal, "constant": fit.offset},
            "peak_to_valley": fit.peak_to_valley,
            "minimum_zone": fit.minimum_zone,
            "above": np.count_nonzero(fit.distances > 0),
            "below": np.count_nonzero(fit.distances < 0),
        }
    if fit.direction is not None:
        record |= {"direction": fit.direction, "original_direction": fit.original_direction}
    record |= dict.fromkeys(ANGLE_KEYS) | part.angles | {"interval_method": part.interval_method}
    if part.cone:
        record["cone"] = _describe_cone(part.cone, bool(part.angles))
    if part.chi_square:
        chi_square, df = part.chi_square
        record |= {"chi_square": chi_square, "degrees_of_freedom": df}
        record["reduced_chi_square"] = chi_square / df if df else None
    if part.intervals:
        record |= _describe_estimates(part.intervals)
    if part.method.robust:
        rows = sample.rows[part.outlier_indices]
        record |= {"outlier_rows": rows + 1, "outlier_lines": sample.table.line_numbers[rows]}
    return record


def _describe_cone(cone: Cone, has_angles: bool) -> Record:
    tilt, bearing = ("plunge", "trend") if cone.fit.dim == 1 else ("dip", "dip_direction")
    return {
        "level": cone.level,
        "interval_method": cone.interval_method,
        "bounded": cone.bounded,
        "reason": cone.reason,
        "approximate": cone.approximate,
        "neighbours_correlated": cone.is_correlated,
        "half_angles": cone.half_angles,
        f"{tilt}_ci": cone.dip_interval if has_angles else None,
        f"{bearing}_ci": cone.dip_direction_interval if has_angles else None,
    }


def _describe_estimates(intervals: FlatIntervals) -> Record:
    fit = intervals.fit
    record: Record = {}
    if fit.normal is not None:
        for suffix, values in (
            ("", fit.coefficients),
            ("_se", intervals.coefficient_errors),
            ("_ci", intervals.coefficient_intervals),
        ):
            *slopes, intercept = [None] if values is None else values.tolist()
            record |= {f"slopes{suffix}": slopes or None, f"intercept{suffix}": intercept}
    if fit.scatter is not None:
        record |= {
            "scatter": fit.scatter,
            "scatter_ci": intervals.scatter_interval,
            "vertical_scatter": fit.vertical_scatter,
            "vertical_scatter_ci": intervals.vertical_scatter_interval,
        }
    return record
