"""One column of a table: its numbers, its text, and the rows in which it has no usable value."""

from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .metadata import ColumnMetadata
from .options import quote_text
from .schema.model import FROM_USER
from .schema.names import compile_pattern
from .schema.no_data import NoData, detect_no_data

Floats = NDArray[np.float64]
Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]

CENSORED_PATTERN = r"([<>≤≥])=?\s*([-+−]?\d*[.,]?\d+(?:[eE][-+]?\d+)?)\s*[^\d\s]{0,12}"

BLOCK_SIZE = 32_768  # values that fit the processor's cache

_NO_ROWS = np.zeros(0, np.intp)


class CensoredCells(NamedTuple):
    """The cells that give a limit instead of a value, such as `<0.8` and `>100`."""

    rows: Indices  # (k,) ascending
    limits: Floats  # (k,)
    is_below: Mask  # (k,) the value is below its limit


@dataclass(frozen=True, eq=False)
class Column:
    """A named column of numbers or of labels.

    Attributes
    ----------
    values : ndarray of shape (rows,)
        NaN where a cell is not a number, and throughout a label column. No-data codes keep their
        value: `unusable` lists their rows.
    cells : list of str or Arrow array, optional
        Every cell of a label column. A numeric column has only the text that `values` does not
        represent: non-numeric cells, and the digits of identifiers.
    identifier : bool
        Whether the file's layout shows that these numbers name their rows.
    declared_no_data : tuple of float, optional
        The user's no-data codes, which replace the detected ones.
    """

    name: str
    numeric: bool
    values: Floats
    cells: Any = None
    identifier: bool = False
    metadata: ColumnMetadata = field(default_factory=ColumnMetadata)
    declared_no_data: tuple[float, ...] | None = None

    @classmethod
    def from_labels(cls, name: str, cells: Any, row_count: int) -> "Column":
        """Return a label column over a list of strings, an Arrow array, or None if it is empty."""
        return cls(name, False, np.broadcast_to(np.nan, row_count), cells)

    def format_cells(self, rows: Indices) -> list[str]:
        """Return the cells of `rows` for display: "" if missing, and non-numeric text as it is."""
        rows = np.asarray(rows, dtype=np.int64)
        texts = self._get_texts(rows)
        if not self.numeric:
            return texts
        numbers = self.values[rows].tolist()
        return [text or format_exact(number) for text, number in zip(texts, numbers, strict=True)]

    def get_categories(self) -> tuple[Indices, list[str]]:
        """Return each row's level (-1 if missing) and the names of the levels.

        Numbers are in ascending order and labels in order of first appearance.
        """
        return self._categories

    def explain_unusable(self, rows: Indices) -> list[str]:
        """Return the reason for each of `rows`, which must be among `unusable`."""
        name = quote_text(self.name)
        reasons = []
        for text, value in zip(self._get_texts(rows), self.values[rows].tolist(), strict=True):
            if isfinite(value):
                reasons.append(f"{name} is {format_exact(value)}, a no-data code")
            elif text:
                reasons.append(f"{name} is {quote_text(text)}, not a finite number")
            else:
                reasons.append(f"{name} is missing")
        return reasons

    @cached_property
    def unusable(self) -> Indices:
        """The ascending rows that have no finite number or no label, or hold a no-data code."""
        if not self.numeric:
            return np.flatnonzero(self._categories[0] < 0)
        codes = self.no_data.codes
        if self._extremes[2] and not codes:
            return _NO_ROWS
        is_unusable = ~np.isfinite(self.values)
        return np.flatnonzero(is_unusable | np.isin(self.values, codes) if codes else is_unusable)

    @cached_property
    def no_data(self) -> NoData:
        """The numbers that mean a missing value in this column."""
        if self.declared_no_data is not None:
            return NoData(self.declared_no_data, FROM_USER)
        if not self.numeric or self.identifier:
            return NoData()
        is_unsigned_field = self.metadata.role and self.bounds[0] >= 0 and self.bounds[1] < 2**16
        if is_unsigned_field and not self.metadata.null_values:  # such as a saturated intensity
            return NoData()
        return detect_no_data(self.values, self.bounds, self.metadata.null_values)

    @cached_property
    def censored(self) -> CensoredCells:
        """The cells that state a limit. They are among `unusable`, unless this holds labels."""
        if self.cells is None:
            return CensoredCells(_NO_ROWS, np.zeros(0), np.zeros(0, bool))
        codes, levels = _encode_cells(self.cells)
        limits, is_below = np.full(len(levels) + 1, np.nan), np.zeros(len(levels) + 1, bool)
        for code, match in enumerate(map(compile_pattern(CENSORED_PATTERN).fullmatch, levels)):
            if match:
                limits[code] = float(match[2].replace(",", ".").replace("−", "-"))
                is_below[code] = match[1] in "<≤"
        rows = np.flatnonzero(np.isfinite(limits)[codes])
        return CensoredCells(rows, limits[codes[rows]], is_below[codes[rows]])

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest finite value, or NaN if there is none."""
        return self._extremes[:2]

    @property
    def varies(self) -> bool:
        """Whether the column holds at least two different numbers."""
        return self.numeric and self._extremes[0] < self._extremes[1]

    @cached_property
    def _extremes(self) -> tuple[float, float, bool]:
        """The bounds, and whether every value is finite. A clean column allocates nothing."""
        values = self.values
        if len(values):
            extremes = values if len(values) <= BLOCK_SIZE else _reduce_blocks(values)
            low, high = float(np.minimum.reduce(extremes)), float(np.maximum.reduce(extremes))
            if isfinite(low) and isfinite(high):
                return low, high, True
        finite = values[np.isfinite(values)]
        if not len(finite):
            return np.nan, np.nan, False
        return float(finite.min()), float(finite.max()), False

    @cached_property
    def _categories(self) -> tuple[Indices, list[str]]:
        # Identifiers are compared as text, since long ones can round to the same float.
        if self.cells is not None and (self.identifier or not self.numeric):
            return _encode_cells(self.cells)
        is_finite = np.isfinite(self.values)
        levels, inverse = np.unique(self.values[is_finite], return_inverse=True)
        codes = np.full(len(is_finite), -1)
        codes[is_finite] = inverse
        names = [format_exact(level) for level in levels.tolist()]
        if self.cells is not None and not is_finite.all():  # names among numbers, such as "T11"
            text_codes, texts = _encode_cells(self.cells)
            has_digit = np.array([*(any(map(str.isdigit, text)) for text in texts), False])
            is_name = ~is_finite & has_digit[text_codes]
            present, inverse = np.unique(text_codes[is_name], return_inverse=True)
            codes[is_name] = len(names) + inverse
            names += [texts[code] for code in present]
        return codes, names

    def _get_texts(self, rows: Indices) -> list[str]:
        if self.cells is None:
            return [""] * len(rows)
        if isinstance(self.cells, list):
            return [self.cells[row] for row in rows.tolist()]
        if len(rows) <= 600 and getattr(self.cells, "num_chunks", 1) > 1:
            # Arrow's `take` would first concatenate the chunks.
            return [self.cells[row].as_py() or "" for row in rows.tolist()]
        from .arrow import select_cells

        return [cell or "" for cell in select_cells(self.cells, rows).to_pylist()]


def format_exact(number: float) -> str:
    """Return the shortest text that reads back as `number`, or "" for NaN."""
    return "" if number != number else repr(number).removesuffix(".0")


def _reduce_blocks(values: Floats) -> Floats:
    """Return the minimum and the maximum of each block, reading `values` from memory only once."""
    starts = range(0, len(values), BLOCK_SIZE)
    blocks = (np.ascontiguousarray(values[start : start + BLOCK_SIZE]) for start in starts)
    return np.array([(np.minimum.reduce(b), np.maximum.reduce(b)) for b in blocks]).ravel()


def _encode_cells(cells: Any) -> tuple[Indices, list[str]]:
    if isinstance(cells, list):
        levels = {cell: code for code, cell in enumerate(dict.fromkeys(filter(None, cells)))}
        return np.array([levels.get(cell, -1) for cell in cells], dtype=np.int64), list(levels)
    from .arrow import encode_cells

    return encode_cells(cells)


def normalize_header(name: str) -> str | float:
    """Return a key under which 900 equals 900.0, and letter case and spacing are ignored."""
    try:
        return float(name.replace(",", "."))
    except ValueError:
        return " ".join(name.casefold().split())
