"""Matching labelled input, such as a DataFrame or a Series, by label rather than by position.

pandas is never imported: its objects are recognised by their attributes. Where either side has no
labels, the values are matched by position.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from .errors import LabelMismatchError

ColumnLabels: TypeAlias = tuple[Hashable, ...] | None

_MAX_LISTED_LABELS = 5


def get_column_labels(table: Any) -> ColumnLabels:
    """Return the column labels of a DataFrame, or None for unlabelled input."""
    columns = getattr(table, "columns", None)
    return None if columns is None else tuple(columns)


def get_row_index(values: Any) -> Any:
    """Return the index of a DataFrame or a Series, or None for unlabelled input."""
    return values.index if hasattr(values, "iloc") else None


def align_columns(table: Any, labels: ColumnLabels, parameter: str) -> Any:
    """Return the columns of `table` that have these `labels`, in their order.

    Parameters
    ----------
    table : DataFrame or array_like of shape (n, p)
        Further columns of a DataFrame are ignored.
    labels : tuple or None
        The labels of the fitted data.
    parameter : str
        The name of `table` in an error.

    Raises
    ------
    LabelMismatchError
        If a label is missing or repeated.
    """
    received = get_column_labels(table)
    indices = _match_labels(received, labels, parameter)
    if received is None or indices is None:
        return table
    return table.iloc[:, indices] if hasattr(table, "iloc") else table[list(labels or ())]


def align_variables(values: Any, labels: ColumnLabels, parameter: str) -> Any:
    """Return the entries of a Series or a mapping, one for each variable, in the order of `labels`.

    Raises
    ------
    LabelMismatchError
        If a label is missing or repeated.

    Examples
    --------
    >>> align_variables({"y": 2, "x": 1}, ("x", "y"), "errors")
    [1, 2]
    """
    if isinstance(values, Mapping):
        received, entries = tuple(values), list(values.values())
        if labels is None:
            message = f"{parameter} is a mapping, but the data have no column labels."
            raise LabelMismatchError(message, parameter=parameter, missing=(), unexpected=received)
    elif get_row_index(values) is not None and values.ndim == 1:
        received, entries = tuple(values.index), list(values)
    else:
        return values
    indices = _match_labels(received, labels, parameter)
    return entries if indices is None else [entries[index] for index in indices]


def align_rows(values: Any, index: Any, parameter: str) -> Any:
    """Return the rows of a Series or a DataFrame in the order of the data's `index`.

    Raises
    ------
    LabelMismatchError
        If a label of `index` is missing, or the indexes differ and that of `values` has duplicates.
    """
    received = get_row_index(values)
    if received is None or index is None or received.equals(index):
        return values
    if received.is_unique and (indices := received.get_indexer(index)).min(initial=0) >= 0:
        return values.iloc[indices]
    indices = _match_labels(tuple(received), tuple(index), parameter)
    return values if indices is None else values.iloc[indices]


def to_numeric_values(values: Any) -> Any:
    """Return a numeric DataFrame or Series as a float array, with `pd.NA` as NaN.

    Other input, and pandas objects that hold text or dates, are returned unchanged.
    """
    if get_row_index(values) is None:
        return values
    dtypes = values.dtypes if values.ndim == 2 else [values.dtype]
    if all(isinstance(dtype, np.dtype) for dtype in dtypes):
        return values
    if all(getattr(dtype, "kind", "O") in "biuf" for dtype in dtypes):
        return values.to_numpy(dtype=np.float64, na_value=np.nan)
    return values


def _match_labels(
    received: Sequence[Hashable] | None, expected: Sequence[Hashable] | None, parameter: str
) -> list[int] | None:
    """Return the index in `received` of each expected label, or None to match by position."""
    if received is None or expected is None or received == expected:
        return None
    received_set, expected_set = set(received), set(expected)
    is_default = any(labels == tuple(range(len(labels))) for labels in (received, expected))
    if is_default and len(received) == len(expected) and not received_set & expected_set:
        return None  # pandas's default labels 0, 1, … name nothing
    missing = tuple(label for label in expected if label not in received_set)
    unexpected = tuple(label for label in received if label not in expected_set)
    if missing:
        cause = f"missing {_format_labels(missing)}; unexpected {_format_labels(unexpected)}"
    elif len(received) - len(unexpected) > len(expected_set) or len(expected) > len(expected_set):
        cause = "some are repeated, so the match is ambiguous"
    else:
        indices = {label: index for index, label in enumerate(received)}
        return [indices[label] for label in expected]
    raise LabelMismatchError(
        f"The labels of {parameter} do not match those of the data: {cause}.",
        parameter=parameter,
        missing=missing,
        unexpected=unexpected,
    )


def _format_labels(labels: Sequence[Hashable]) -> str:
    listing = ", ".join(map(repr, labels[:_MAX_LISTED_LABELS])) or "none"
    hidden_count = len(labels) - _MAX_LISTED_LABELS
    return f"{listing} and {hidden_count:,} more" if hidden_count > 0 else listing
