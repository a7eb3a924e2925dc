"""Cross-validation of PCR, PLS and least squares, from one decomposition for each fold."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Integral

import numpy as np

from .arrays import Matrix, Vector
from .errors import ParameterError, TooFewRowsError
from .factor_matrix import compute_centred_product, to_dense
from .regression import compute_coefficients, require_components
from .regression_basis import Basis, decompose_statistics
from .regression_components import compute_components, project_response
from .regression_data import (
    RegressionData,
    Rows,
    SufficientStatistics,
    iterate_training_statistics,
    reduce_rows,
)

Progress = Callable[[float], None]

_BATCH_CELLS = 50_000  # small folds share each step of PLS, up to about this many numbers
_TABLE_CELLS = 500_000  # more predictions than this are kept as equations, where that is smaller


@dataclass(frozen=True, eq=False)
class _FoldEquations:
    """Each fold's equations, which give its predictions on demand."""

    data: RegressionData
    folds: Sequence[Rows]
    equations: list[tuple[Matrix, Vector]]

    def __getitem__(self, m: int) -> Vector:
        result = np.empty(len(self.data.y))
        for rows, (coefficients, levels) in zip(self.folds, self.equations, strict=True):
            x, origin = self.data.x[rows], self.data.origin[:-1]
            result[rows] = levels[m] + compute_centred_product(x, origin, coefficients[m])
        return result


@dataclass(frozen=True, eq=False)
class Validation:
    """The cross-validated error of one method for M = 0, 1, … components."""

    rmse: Vector  # (count + 1,) pooled over all rows
    se: Vector  # (count + 1,) its standard error, from the spread between folds
    held_out: Matrix | _FoldEquations  # indexed by M

    @property
    def best(self) -> int:
        """The M of least error; the smallest such M when several agree to rounding."""
        return self._find_first_within(0.0)

    @property
    def one_se(self) -> int:
        """The smallest M whose error is within one standard error of the least."""
        return self._find_first_within(self.se[self.best])

    def get_predictions(self, m: int) -> Vector:
        """Return the (n,) predictions with m components, each made without its own fold."""
        require_components(m, len(self.rmse) - 1)
        return self.held_out[m].copy()

    def _find_first_within(self, margin: float) -> int:
        return int(np.argmax(self.rmse <= self.rmse.min() + margin + 1e-12 * self.rmse[0]))


def assign_folds(samples: Rows, folds: int | str, seed: int, consecutive: bool = False) -> Rows:
    """Return each row's fold, keeping the rows of one sample together.

    Parameters
    ----------
    samples : ndarray of shape (n,)
        Each row's sample, numbered from 0 in order of first appearance.
    folds : int or "loo"
        Folds differ in size by at most one sample. As many folds as samples leave one out.
    seed : int
        The seed of the shuffle.
    consecutive : bool
        Whether folds are runs of neighbouring samples, and not shuffled.
    """
    if folds != "loo" and (not isinstance(folds, Integral) or int(folds) < 2):
        message = f'folds must be a whole number from 2, or "loo", not {folds!r}.'
        raise ParameterError(message, parameter="folds", value=folds)
    if not isinstance(seed, Integral) or seed < 0:
        message = f"seed must be a whole number, 0 or more, not {seed!r}."
        raise ParameterError(message, parameter="seed", value=seed)
    count = int(samples.max()) + 1
    noun = "rows" if count == len(samples) else "samples"
    if count < 3:
        message = f"Cross-validation needs at least 3 {noun}, but there are {count}."
        parameter = "" if count == len(samples) else "replicates"
        raise TooFewRowsError(message, row_count=count, minimum=3, parameter=parameter)
    if folds == "loo" or int(folds) >= count:
        return samples
    if count == 3:
        raise TooFewRowsError(
            f"folds=2 leaves only one of the 3 {noun} to learn from.",
            row_count=count,
            minimum=4,
            suggestion={"folds": "loo"},
        )
    if consecutive:
        return samples * int(folds) // count
    return (np.random.default_rng(seed).permutation(count) % int(folds))[samples]


def validate_methods(
    data: RegressionData,
    full_basis: Basis,
    count: int,
    methods: Sequence[str],
    scale: bool,
    fold_of: Rows,
    progress: Progress | None,
) -> tuple[dict[str, Validation], int]:
    """Validate each of "pcr", "pls" and "ordinary" listed; also return the least training rank."""
    n, p = data.x.shape
    if p > n and not scale:
        data = _rotate_predictors(data, full_basis)
    sizes = np.bincount(fold_of)
    order = np.argsort(fold_of.astype(np.min_scalar_type(len(sizes))), kind="stable")
    folds = np.split(order, np.cumsum(sizes)[:-1])
    lengths = {method: 1 if method == "ordinary" else count + 1 for method in methods}
    errors = {method: np.empty((len(folds), m)) for method, m in lengths.items()}
    as_table = n * (count + 1) <= _TABLE_CELLS or n <= len(folds) * p
    held_out = {
        method: np.empty((m, n)) if as_table else _FoldEquations(data, folds, [])
        for method, m in lengths.items()
    }
    # The statistics of so few rows would be no smaller than the rows.
    statistics = [reduce_rows(data, rows) for rows in folds] if n > 2 * data.x.shape[1] else []
    training = iterate_training_statistics(data, folds, statistics)
    least_rank = full_basis.rank
    for index, (basis, fits) in enumerate(
        _iterate_fold_fits(data, training, count, methods, scale)
    ):
        rows = folds[index]
        if as_table or not statistics:
            centred = data.get_rows(rows) - basis.mean
        else:  # These few rows have the same sums of squares about the training mean.
            fold = statistics[index]
            centred = np.vstack([fold.root, np.sqrt(fold.n) * (fold.mean - basis.mean)])
        scores = basis.axes @ centred[:, :-1].T / basis.values[:, None]
        for method, fitted in fits.items():
            predicted, storage = fitted @ scores, held_out[method]
            if isinstance(storage, _FoldEquations):
                storage.equations.append(compute_coefficients(data, basis, fitted))
            else:
                storage[:, rows] = data.origin[-1] + (basis.mean[-1] + predicted)
            predicted -= centred[:, -1]
            errors[method][index] = np.vecdot(predicted, predicted) / len(rows)
        least_rank = min(least_rank, basis.rank)
        if progress is not None:
            progress((index + 1) / len(folds))
    return {
        m: Validation(*_combine_fold_errors(errors[m], sizes / n), held_out[m]) for m in methods
    }, least_rank


def _iterate_fold_fits(
    data: RegressionData,
    training: Iterator[SufficientStatistics],
    count: int,
    methods: Sequence[str],
    scale: bool,
) -> Iterator[tuple[Basis, dict[str, Matrix]]]:
    """Yield each training set's basis, and each method's fitted responses in that basis."""
    n, p = data.x.shape
    bases = (decompose_statistics(statistics, data.size, scale) for statistics in training)
    while batch := list(islice(bases, max(_BATCH_CELLS // (min(n, p) * p + 100), 1))):
        components = {m: compute_components(batch, m, count) for m in methods if m != "ordinary"}
        for index, basis in enumerate(batch):
            fits = {
                m: project_response(basis, fold_components[index])
                for m, fold_components in components.items()
            }
            if "ordinary" in methods:
                fits["ordinary"] = basis.response[None]
            yield basis, fits


def _rotate_predictors(data: RegressionData, full_basis: Basis) -> RegressionData:
    """Return wide predictors in at most n coordinates that keep every distance between rows.

    Unscaled PCR and PLS are unchanged by a rotation, so nothing leaks into the folds.
    """
    scores = (to_dense(data.x) - data.origin[:-1]) @ full_basis.axes.T
    size = np.sqrt(full_basis.axes**2 @ (data.size + 16 * full_basis.sd)[:-1] ** 2)
    origin = np.append(np.zeros(full_basis.rank), data.origin[-1])
    return RegressionData(scores, data.y, origin, np.append(size, data.size[-1]))


def _combine_fold_errors(errors: Matrix, shares: Vector) -> tuple[Vector, Vector]:
    """Return the RMSE and its standard error from (k, m) mean squares and (k,) shares of rows."""
    mean = shares @ errors
    relative = errors / np.where(mean > 0, mean, 1.0) - 1
    rmse = np.sqrt(mean)
    # By the delta method, a root has half the relative error of its square.
    return rmse, rmse / 2 * np.sqrt(shares @ relative**2 / (len(shares) - 1))
