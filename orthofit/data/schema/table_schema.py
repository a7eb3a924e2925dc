"""The schema of a table, and the default columns of every analysis."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .model import AXES, ColumnSchema
from .names import compile_pattern
from .profile import Profile
from .vocabulary import RECORD_WORDS

MAX_PREDICTOR_LEVELS = 100
MIN_SERIES_LENGTH = 6  # columns named alike, such as wavelengths

_RESPONSE_NAMES = ("response", "target", "outcome")
_UNINFORMATIVE = frozenset({"constant", "empty"})
_SECONDARY = frozenset({"sparse", "sequence"})
_UNUSABLE = _UNINFORMATIVE | {"sparse"}


@dataclass(frozen=True)
class ColumnDefaults:
    """The columns that each analysis opens on, for a built-in table. Empty means inferred."""

    columns: tuple[str, ...] = ()
    pair: tuple[str, ...] = ()
    errors: tuple[str, str] = ("", "")
    variables: tuple[str, ...] = ()
    response: str = ""


@dataclass(frozen=True, eq=False)
class Schema:
    """What each column of a table is. `schema[name]` is one column's `ColumnSchema`.

    Attributes
    ----------
    columns, profiles : tuple
        The schema of each column, and the sample from which it was inferred, in file order.
    coordinates : tuple of str
        The default east, north and, if there is one, vertical column. Empty if there are none.
    defaults : ColumnDefaults
        The choices of a built-in table, which replace the inferred defaults.
    """

    columns: tuple[ColumnSchema, ...]
    profiles: tuple[Profile, ...]
    coordinates: tuple[str, ...]
    defaults: ColumnDefaults

    def __getitem__(self, name: str) -> ColumnSchema:
        return self.columns[self._positions[name]]

    def get_profile(self, name: str) -> Profile:
        """Return the evidence about the column called `name`."""
        return self.profiles[self._positions[name]]

    @cached_property
    def measurements(self) -> tuple[str, ...]:
        """The numeric measurements and coordinates that vary, in file order."""
        return tuple(
            schema.name
            for schema in self._numeric
            if schema.role in ("measurement", "coordinate") and not schema.traits & _UNINFORMATIVE
        )

    @cached_property
    def default_axes(self) -> tuple[str, ...]:
        """The three columns of a fit in space, or two if there are only two."""
        if self.defaults.columns:
            return self.defaults.columns
        if len(self.coordinates) == 3:
            return self.coordinates
        ranked = self._rank_primary(3)
        if self._has_leading_coordinates:
            return tuple(dict.fromkeys((*self.coordinates, *ranked)))[:3]
        return self._fill_to_pair(ranked)

    @cached_property
    def default_pair(self) -> tuple[str, ...]:
        """The x and y of a line. It is shorter if the table has fewer than two numeric columns."""
        if self.defaults.pair or self.defaults.columns:
            return (self.defaults.pair or self.defaults.columns)[:2]
        if len(self.coordinates) == 3 or self._has_leading_coordinates:
            varying = [name for name in self.coordinates if name in self.measurements]
            return tuple(varying[:2] if len(varying) >= 2 else self.coordinates[:2])
        by_words = {self.get_profile(name).name.words: name for name in self.measurements[::-1]}
        if ("x",) in by_words and ("y",) in by_words:
            return by_words["x",], by_words["y",]
        return self._fill_to_pair(self._rank_primary(2))

    @cached_property
    def default_variables(self) -> tuple[str, ...]:
        """The variables of a principal component analysis."""
        return self.defaults.variables or self._fill_to_pair(self._primary)

    @cached_property
    def default_response(self) -> str:
        """The response of a regression: the column unlike a series, else the last. Or ""."""
        names = self._primary or self.measurements
        if self.defaults.response or not names:
            return self.defaults.response
        if named := [name for name in names if name.lower() in _RESPONSE_NAMES]:
            return named[0]
        digits = compile_pattern(r"[-+]?\d[\d.,]*")
        patterns = [digits.sub("0", name) for name in names]
        series, length = Counter(patterns).most_common(1)[0]
        if length < max(MIN_SERIES_LENGTH, len(names) / 2):
            return names[-1]
        others = [name for name, pattern in zip(names, patterns, strict=True) if pattern != series]
        if others:
            return others[-1]
        # In a spectrum without names, neighbours are correlated and the response is at one end.
        first, second, last = (self._compute_correlation(*names[i:][:2]) for i in (0, 1, -2))
        return names[0] if min(second, last) > 0.9 and 1 - first > 5 * (1 - second) else names[-1]

    def list_predictors(self, response: str) -> list[str]:
        """Return the default predictors of `response`, in file order. Labels become dummies."""
        labels = set(self.list_groups(MAX_PREDICTOR_LEVELS))
        names = []
        for schema, profile in zip(self.columns, self.profiles, strict=True):
            if not profile.column.numeric:
                is_predictor = schema.role == "group" and schema.name in labels
            elif schema.role == "group":
                is_predictor = not schema.traits.isdisjoint(("binary", "sequence"))
            else:
                is_predictor = schema.role in ("measurement", "coordinate") or (
                    schema.role == "time" and "sequence" in schema.traits
                )
            if is_predictor and schema.name != response and schema.traits.isdisjoint(_UNUSABLE):
                names.append(schema.name)
        if names or response not in self._positions:
            return names
        return [name for name in self._fill_to_pair([response]) if name != response]

    def list_groups(self, max_levels: int) -> list[str]:
        """Return the columns that split the rows into 2 to `max_levels` groups, the best first."""
        groups: list[str] = []
        others: list[str] = []
        for position, (schema, profile) in enumerate(zip(self.columns, self.profiles, strict=True)):
            column = profile.column
            is_code = "code" in schema.traits and position < 50 and schema.role != "uncertainty"
            is_label = schema.role in ("identifier", "time", "comment")
            if not (schema.role == "group" or is_code or is_label):
                continue
            limit = min(max_levels, max(len(column.values) // 2, 2))
            if schema.role_evidence.source == "user" and schema.role == "group":
                limit = max_levels
            # The sample rules out an identifier without encoding every row.
            if len(set(column.format_cells(profile.rows[-2 * limit :]))) > limit + 1:
                continue
            if 2 <= len(column.get_categories()[1]) <= limit:
                (groups if schema.role == "group" else others).append(schema.name)
        return groups + others

    @cached_property
    def identifier(self) -> str:
        """The column that names the rows, or ""."""
        return next((schema.name for schema in self.columns if schema.role == "identifier"), "")

    @cached_property
    def replicate_identifier(self) -> str:
        """The identifier whose repeated values mark measurements of one sample, or ""."""
        for schema, profile in zip(self.columns, self.profiles, strict=True):
            is_sample = schema.role == "identifier" and RECORD_WORDS.isdisjoint(profile.name.words)
            if is_sample and profile.statistics.increasing_fraction < 1:
                codes, levels = profile.column.get_categories()
                if 3 <= len(levels) < np.count_nonzero(codes >= 0):
                    return schema.name
        return ""

    @cached_property
    def error_correlation(self) -> str:
        """The column that holds the correlation between two variables' errors, or ""."""
        return next((each.name for each in self.columns if each.error_form == "correlation"), "")

    @cached_property
    def origin_columns(self) -> tuple[str, ...]:
        """The columns in which a repeated row of zeros can mean no data. Counts are never such."""
        if self.coordinates and AXES[self[self.coordinates[0]].axis].is_geographic:
            return self.coordinates[:2]
        if len(self.coordinates) == 3:
            return self.coordinates
        names = self._primary
        is_count = any(self.get_profile(name).statistics.is_whole for name in names[:3])
        return () if is_count or len(names) < 3 else tuple(names)

    def get_uncertainty(self, name: str) -> str:
        """Return the column that holds the uncertainty of the variable `name`, or ""."""
        return self._uncertainties.get(name, "")

    @cached_property
    def _uncertainties(self) -> dict[str, str]:
        columns = [each for each in self.columns[::-1] if each.error_target]
        columns.sort(key=lambda each: each.role_evidence.source == "user")
        inferred = {c.error_target: c.name for c in columns if c.error_form != "correlation"}
        if not all(self.defaults.errors):
            return inferred
        return inferred | dict(zip(self.default_pair, self.defaults.errors, strict=True))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {schema.name: position for position, schema in enumerate(self.columns)}

    @cached_property
    def _numeric(self) -> list[ColumnSchema]:
        pairs = zip(self.columns, self.profiles, strict=True)
        return [schema for schema, profile in pairs if profile.column.numeric]

    @cached_property
    def _primary(self) -> list[str]:
        return [name for name in self.measurements if self[name].traits.isdisjoint(_SECONDARY)]

    @property
    def _has_leading_coordinates(self) -> bool:
        """Whether a horizontal position comes before the measurements rather than after them."""
        leading = {*self._primary[:2]}
        return bool(self.coordinates) and (
            len(leading) < 2 or not leading.isdisjoint(self.coordinates)
        )

    def _rank_primary(self, count: int) -> list[str]:
        """Return the best `count` measurements. Codes come after continuous values."""
        return sorted(self._primary, key=lambda name: "code" in self[name].traits)[:count]

    def _fill_to_pair(self, names: Sequence[str]) -> tuple[str, ...]:
        """Return `names` in file order, with the best other columns added to make two."""
        if len(names) < 2:
            ranked = sorted(self._numeric, key=_rank_substitute)
            names = list(dict.fromkeys([*names, *(schema.name for schema in ranked)]))[:2]
        return self._sort_names(names)

    def _sort_names(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(names, key=self._positions.__getitem__))

    def _compute_correlation(self, first: str, second: str) -> float:
        rows = self.profiles[0].rows
        pair = np.array([self.get_profile(name).column.values[rows] for name in (first, second)])
        pair = pair[:, np.isfinite(pair).all(axis=0)]
        with np.errstate(all="ignore"):
            return abs(float(np.corrcoef(pair)[0, 1])) if pair.shape[1] > 2 else 0.0


def _rank_substitute(schema: ColumnSchema) -> tuple[bool, int]:
    order = ("coordinate", "measurement", "time", "group", "uncertainty", "identifier", "comment")
    return bool(schema.traits & _UNINFORMATIVE), order.index(schema.role)
