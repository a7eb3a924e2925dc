"""The components that PCR and PLS choose, and the fit on each number of them.

In a `Basis` the predictors are the diagonal matrix S, and a component is a unit vector of
length r. PCR takes the coordinate axes in order; PLS takes a Krylov sequence.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .arrays import Matrix
from .errors import ParameterError
from .regression_basis import Basis

METHODS = ("pcr", "pls")


def require_method(method: str) -> None:
    """Check the name of a method."""
    if method not in METHODS:
        message = f'method must be "pcr" or "pls", not {method!r}.'
        raise ParameterError(message, parameter="method", value=method)


def compute_components(bases: Sequence[Basis], method: str, count: int) -> list[Matrix]:
    """Return (count, r) orthonormal components for each basis; rows are 0 once none is left."""
    if method == "pcr":
        return [np.eye(count, basis.rank) for basis in bases]
    width = max(basis.rank for basis in bases)
    values, response = np.zeros((2, len(bases), 1, width))
    for index, basis in enumerate(bases):
        values[index, 0, : basis.rank] = basis.values / basis.values[:1]
        response[index, 0, : basis.rank] = basis.response
    scores = _compute_pls_scores(values, response, count)
    return [
        basis_scores[:, : basis.rank] for basis_scores, basis in zip(scores, bases, strict=True)
    ]


def project_response(basis: Basis, components: Matrix) -> Matrix:
    """Return the (count + 1, r) projections of the response on the first 0, 1, … components."""
    fitted = np.zeros((len(components) + 1, basis.rank))
    np.cumsum((components @ basis.response)[:, None] * components, axis=0, out=fitted[1:])
    fitted[basis.rank :] = basis.response  # All the components together are least squares.
    return fitted


def _compute_pls_scores(values: Matrix, response: Matrix, count: int) -> Matrix:
    """Return the (b, count, r) PLS scores of b problems, given (b, 1, r) of each argument.

    This is Golub–Kahan bidiagonalisation. Orthogonalising against every earlier vector keeps
    it equal to PLS up to the last component, where the short recurrence drifts.
    """
    weights, scores = np.zeros((2, len(values), count, values.shape[-1]))
    score = response
    for m in range(min(count, values.shape[-1])):
        weight = weights[:, m : m + 1] = _orthonormalize_against(values * score, weights[:, :m])
        score = scores[:, m : m + 1] = _orthonormalize_against(values * weight, scores[:, :m])
    return scores


def _orthonormalize_against(vector: Matrix, known: Matrix) -> Matrix:
    """Return the unit part of each (b, 1, r) vector outside its (b, m, r) known rows, or 0."""
    vector = vector - vector @ known.mT @ known
    square = vector @ vector.mT
    # A pass that removes little proves orthogonality. A vector that keeps shrinking is rounding.
    for _ in range(3):
        vector -= vector @ known.mT @ known
        before, square = square, vector @ vector.mT
        if (square >= 0.25 * before).all():
            break
    return vector / np.sqrt(np.where(square > 0.25 * before, square, np.inf))
