"""Fitted flats as equations in the user's column names, with as many digits as they need.

Rounded coefficients times coordinates in the millions would miss the plane by far more than the
scatter, so such variables are measured from their mean, as in 0.76 (easting − 512,340.1).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from orthofit.components.blocks import MAX_EQUATION_LENGTH, Block, DataTable, Text, build_equation
from orthofit.components.formatting import (
    count_decimals,
    format_fixed,
    format_linear_terms,
    format_number,
    format_sum,
    format_term,
    format_vector,
)
from orthofit.fitting.arrays import Vector
from orthofit.fitting.flat import FlatFit

MAX_MEAN_SDS = 30  # a mean this many SDs from zero is subtracted first
MAX_LISTED_VARIABLES = 40


class Equation(NamedTuple):
    """An equation as one line, and as the arguments of `build_equation`."""

    text: str
    terms: list[tuple[str, str]]
    caption: str


def _compute_precision(fit: FlatFit, normal: Vector) -> float:
    """Return a step along `normal` that is too small to matter beside the scatter."""
    stretch = float(np.hypot.reduce(normal * fit.pca.scale))
    return max(fit.rms * stretch, 1e-4 * float(np.abs(normal * fit.pca.sd).max())) / 50


def _format_variables(fit: FlatFit, names: Sequence[str]) -> tuple[list[str], Vector, Vector]:
    """Return how each variable is written, its mean as written, and its largest magnitude."""
    mean, sd = fit.mean, fit.pca.sd
    variables, remainders = [format_term(name) for name in names], mean.copy()
    for i in np.flatnonzero((np.abs(mean) > MAX_MEAN_SDS * sd) & (sd > 0)):
        decimals = count_decimals(sd[i]) + 1
        origin = round(float(mean[i]), decimals)
        variables[i] = (
            f"({format_sum([('1', variables[i]), (format_fixed(-origin, decimals), '')])[2:]})"
        )
        remainders[i] -= origin
    return variables, remainders, np.abs(remainders) + 2 * sd


def format_hyperplane(fit: FlatFit, names: Sequence[str], normal: Vector) -> list[Equation]:
    """Return a·x + b·y + c·z = d, and the same solved for the last variable if it can be."""
    variables, remainders, extents = _format_variables(fit, names)
    precision = _compute_precision(fit, normal)
    step = precision or 1e-6
    terms = format_linear_terms(normal.tolist(), variables, extents.tolist(), step)
    constant = format_fixed(float(normal @ remainders), count_decimals(step) + 1)
    implicit = Equation(
        f"{format_sum(terms)} = {constant}", terms, f"These terms sum to {constant}:"
    )
    if not normal[-1]:
        return [implicit]
    slopes = -normal[:-1] / normal[-1]
    step = precision / abs(normal[-1]) or 1e-6
    terms = format_linear_terms(slopes.tolist(), variables[:-1], extents[:-1].tolist(), step)
    intercept = float(fit.mean[-1] - slopes @ remainders[:-1])
    terms.append((format_fixed(intercept, count_decimals(step) + 1), ""))
    text = f"{format_term(names[-1])} = {format_sum(terms)}"
    return [implicit, Equation(text, terms, f"{names[-1]} is the sum of these terms:")]


def format_mean(fit: FlatFit) -> str:
    """Return the centre, with enough digits to resolve the scatter."""
    scatter = max(fit.rms, 1e-3 * fit.pca.spreads[0]) * fit.pca.scale
    spreads = np.where(fit.pca.sd > 0, np.minimum(fit.pca.sd, scatter), scatter)
    return format_vector(fit.mean, [count_decimals(spread) + 2 for spread in spreads[:8]])


def format_parametric(fit: FlatFit, names: Sequence[str], direction: Vector) -> str:
    """Return point + t·direction."""
    decimals = count_decimals(max(fit.rms / fit.pca.spreads[0], 1e-4)) + 2
    along = fit.pca.sd / fit.pca.sd.max()
    digits = [decimals + (count_decimals(3 * share) if share else 0) for share in along[:8]]
    listing = ", ".join(names[:8]) + (", …" if len(names) > 8 else "")
    return f"({listing}) = {format_mean(fit)} + t·{format_vector(direction, digits)}"


def format_equations(fit: FlatFit, names: Sequence[str]) -> list[str]:
    """Return the ways of writing the fit in the data's own units, the main one first."""
    normal, direction = fit.original_normal, fit.original_direction
    forms = []
    if normal is not None:
        forms = [equation.text for equation in format_hyperplane(fit, names, normal)]
        forms = forms[-1:] if fit.dim == 1 else forms
    if direction is not None:
        forms.append(format_parametric(fit, names, direction))
    return forms


def build_equation_blocks(fit: FlatFit, names: Sequence[str]) -> list[Block]:
    """Return the forms of the equation, or a table if it is long and has over three variables."""
    forms, normal = format_equations(fit, names), fit.original_normal
    if not forms or len(names) <= 3 or len(forms[0]) <= MAX_EQUATION_LENGTH:
        return [Text(form, "aside" if index else "equation") for index, form in enumerate(forms)]
    if normal is not None:
        return build_equation(*format_hyperplane(fit, names, normal)[0])
    assert fit.original_direction is not None
    entries = zip(names[:MAX_LISTED_VARIABLES], fit.mean, fit.original_direction, strict=False)
    rows = [(name, format_number(mean, 6), format_number(step)) for name, mean, step in entries]
    blocks = [
        Text("Each variable is its mean + t × its direction:", "equation"),
        DataTable("Coefficients", ("Variable", "Mean", "Direction"), rows),
    ]
    if len(rows) < len(names):
        blocks.append(Text(f"The first {len(rows)} of {len(names):,} variables.", "aside"))
    return blocks


def format_standardised(fit: FlatFit, names: Sequence[str]) -> str:
    """Return the equation in standard scores, written name*."""
    if fit.normal is None:
        return f"t·{format_vector(fit.basis[0], 3)}"
    terms = [
        (format_fixed(a, 3), f"{format_term(name)}*")
        for a, name in zip(fit.normal, names, strict=True)
    ]
    return f"{format_sum(terms)} = 0"
