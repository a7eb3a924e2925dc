"""An estimate of a regression's work, so that hopeless requests are refused before they start."""

from __future__ import annotations

from .errors import CostLimitError

LIMIT_SECONDS = 60.0


def estimate_seconds(
    n: int, p: int, folds: int, scale: bool = False, limit: int | None = None, effort: int = 1
) -> float:
    """Return the rough time for both methods on one ordinary core; `folds` is 0 for no validation.

    `effort` is the cost of each decomposition in plain SVDs.
    """
    seconds = _estimate_reduction_seconds(n, p) + _estimate_solver_seconds(n, p, limit, effort)
    if folds:
        width = p if scale else min(n, p)
        training = n - n // folds
        passes = folds if n <= 2 * width else 3
        seconds += passes * _estimate_reduction_seconds(
            n, width
        ) + folds * _estimate_solver_seconds(training, width, limit, effort)
    return seconds


def require_affordable(
    n: int, p: int, folds: int, scale: bool, limit: int | None, effort: int = 1
) -> None:
    """Refuse work estimated at more than `LIMIT_SECONDS`, and say what would fit."""
    seconds = estimate_seconds(n, p, folds, scale, limit, effort)
    if seconds <= LIMIT_SECONDS:
        return
    advice, suggestion = "Use fewer predictors or fewer rows.", {}
    for fewer in (10, 5, 3, 2):
        if fewer < folds and estimate_seconds(n, p, fewer, scale, limit, effort) <= LIMIT_SECONDS:
            advice, suggestion = f"folds={fewer} is within it.", {"folds": fewer}
            break
    task = "Leave-one-out" if folds == n else f"{folds:,}-fold validation" if folds else "A fit"
    raise CostLimitError(
        f"{task} on {n:,} rows and {p:,} predictors would take about {seconds:,.0f} seconds, "
        f"and the limit is {LIMIT_SECONDS:.0f}. {advice}",
        seconds=seconds,
        suggestion=suggestion,
    )


def _estimate_reduction_seconds(n: int, p: int) -> float:
    """Copying the rows, and their QR factorisation if they are tall."""
    return n * (p + 1) * (1.2e-8 + (6e-11 * p if n > p else 0.0))


def _estimate_solver_seconds(n: int, p: int, limit: int | None, effort: int) -> float:
    """One SVD, and both paths from it."""
    rank = min(n, p)
    count = rank if limit is None else min(rank, limit)
    svd = 5e-5 + 1e-7 * rank**1.5 * p**0.5 + 1.2e-10 * rank**2 * (p + rank)
    return 1e-4 + effort * svd + 7e-10 * count**2 * rank
