"""Labelled attributes and methods that are particular to one analysis."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from orthofit.analyses.pca.export import list_component_names
from orthofit.data.table import Table
from orthofit.errors import ColumnSelectionError, SettingsError
from orthofit.fitting.arrays import Matrix
from orthofit.fitting.errors import LabelMismatchError, ShapeError
from orthofit.fitting.labels import align_columns
from orthofit.fitting.pca import PCA

from .frames import as_frame, list_column_names, to_table
from .results import LabelledResult, build_row_frame


class _DecompositionResult(LabelledResult):
    @property
    def _pca(self) -> PCA:
        return self._run.result.pca

    @property
    def mean(self) -> pd.Series:
        """Each variable's mean."""
        return self._label_variables(self._pca.mean, "mean")

    @property
    def eigenvalues(self) -> pd.Series:
        """Each component's variance."""
        return self._label_components(self._pca.eigenvalues, "eigenvalue")

    @property
    def explained(self) -> pd.Series:
        """Each component's fraction of the variance."""
        return self._label_components(self._pca.explained, "explained")

    @property
    def components(self) -> pd.DataFrame:
        """The eigenvectors, with a row for each variable and a column for each component."""
        return self._tabulate_by_variable(self._pca.components.T)

    def _label_components(self, values: Any, name: str) -> pd.Series:
        return pd.Series(values, list_component_names(len(values)), name=name)

    def _tabulate_by_variable(self, values: Matrix) -> pd.DataFrame:
        return pd.DataFrame(values, pd.Index(self.columns), list_component_names(values.shape[1]))


class LabelledFlat(_DecompositionResult):
    """A fitted plane, line or higher flat."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._fit = self._run.result.fit  # raises if the data determine none

    @property
    def normal(self) -> pd.Series | None:
        """The unit normal in working units, or None unless the flat has p − 1 dimensions."""
        return self._label_variables(self._fit.normal, "normal")

    @property
    def original_normal(self) -> pd.Series | None:
        """The unit normal in the data's units. It differs with `scale` or `errors`."""
        return self._label_variables(self._fit.original_normal, "original_normal")

    @property
    def direction(self) -> pd.Series | None:
        """The unit direction in working units, or None unless the flat is a line."""
        return self._label_variables(self._fit.direction, "direction")

    @property
    def original_direction(self) -> pd.Series | None:
        """The unit direction in the data's units."""
        return self._label_variables(self._fit.original_direction, "original_direction")

    @property
    def mean(self) -> pd.Series:
        """The point through which the flat passes."""
        return self._label_variables(self._fit.mean, "mean")

    @property
    def sse(self) -> float:
        """The sum of squared distances."""
        return float(self._fit.sse)

    @property
    def rms(self) -> float:
        """The root mean square distance."""
        return float(self._fit.rms)

    @cached_property
    def distances(self) -> pd.Series:
        """Each row's distance from the flat: positive above a plane, and missing if dropped."""
        return self.to_frame()["distance"]


class LabelledPlanes(LabelledResult):
    """The planes of a point cloud, numbered from 1 as in `to_dict()`, largest first."""

    @cached_property
    def labels(self) -> pd.Series:
        """Each row's plane on the input's index: -1 if it is on none, and missing if unused."""
        sample, indices = self._sample, self._run.result.labels
        numbers = np.where(sample.excluded_mask, np.nan, np.where(indices < 0, -1, indices + 1))
        frame = build_row_frame({"plane": numbers}, sample.rows, self._frame.index)
        return frame["plane"].astype("Int64")

    @property
    def normals(self) -> pd.DataFrame:
        """The unit normals, with a row for each plane and a column for each variable."""
        return self._tabulate_by_plane([plane.normal for plane in self._run.result.planes])

    @property
    def means(self) -> pd.DataFrame:
        """The point through which each plane passes."""
        return self._tabulate_by_plane([plane.fit.mean for plane in self._run.result.planes])

    @property
    def table(self) -> pd.DataFrame:
        """A row for each plane, with the columns of the workbook's sheet."""
        table = self.tables.get("Planes", pd.DataFrame({"plane": []}))
        return table.astype({"plane": int}).set_index("plane")

    def _tabulate_by_plane(self, vectors: Sequence[Any]) -> pd.DataFrame:
        index = pd.RangeIndex(1, len(vectors) + 1, name="plane")
        return pd.DataFrame(np.reshape(vectors, (-1, 3)), index, pd.Index(self.columns))


class LabelledLines(LabelledResult):
    """Every kind of line through two columns."""

    @property
    def table(self) -> pd.DataFrame:
        """A row for each line, indexed by its key, with the columns of the workbook's sheet."""
        return self.tables["Lines"].set_index("line")

    @property
    def slopes(self) -> pd.Series:
        """Each line's slope, which is missing if the line is vertical or undetermined."""
        return self.table["slope"]

    @property
    def intercepts(self) -> pd.Series:
        """Each line's intercept."""
        return self.table["intercept"]


class LabelledPca(_DecompositionResult):
    """Principal components."""

    @property
    def loadings(self) -> pd.DataFrame:
        """The correlation of each variable (row) with each component (column)."""
        return self._tabulate_by_variable(self._pca.loadings)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Each row's scores, on the input's index."""
        scores = self._pca.scores(self._sample.points).T
        columns: Any = dict(zip(list_component_names(len(scores)), scores, strict=True))
        return build_row_frame(columns, self._sample.rows, self._frame.index)

    def transform(self, frame: Any, components: int | None = None) -> pd.DataFrame:
        """Return the scores of new rows, on their index. A row with a gap has missing scores.

        Parameters
        ----------
        frame : DataFrame or array_like of shape (n, p)
            Columns are matched by label, and further ones are ignored.
        components : int, optional
            The number of leading components. The default is all of them.

        Raises
        ------
        LabelMismatchError
            If a variable is missing.
        """
        count = len(self._pca.components)
        if components is not None and components not in range(1, count + 1):
            raise SettingsError.from_value("components", components, f"from 1 to {count}")
        index, table = _select_columns(frame, self.columns, self._sample.names)
        selection = table.select(self._sample.names)
        scores = np.full((len(index), components or count), np.nan)
        if len(selection.rows):
            scores[selection.rows] = self._pca.scores(selection.points, scores.shape[1])
        return pd.DataFrame(scores, index, list_component_names(scores.shape[1]))

    def inverse_transform(self, scores: Any) -> pd.DataFrame:
        """Return the rows that have these scores, in the original units.

        Parameters
        ----------
        scores : DataFrame or array_like of shape (n, k)
            Columns called PC1, PC2, … in any order, or unlabelled leading components. The scores
            on absent components are 0.

        Raises
        ------
        LabelMismatchError
            If a column is not a component.
        """
        frame, names = as_frame(scores, "scores"), list_component_names(len(self._pca.components))
        labels = list(frame.columns)
        if labels == list(range(len(labels))) and len(labels) <= len(names):
            labels = names[: len(labels)]
        if unexpected := tuple(label for label in labels if label not in names):
            message = f"scores must have columns among PC1 to {names[-1]}, not {unexpected[0]!r}."
            raise LabelMismatchError(message, parameter="scores", missing=(), unexpected=unexpected)
        components = self._pca.components[[names.index(label) for label in labels]]
        values = frame.to_numpy(dtype=float, na_value=np.nan) @ components
        points = values * self._pca.scale + self._pca.mean
        return pd.DataFrame(points, frame.index, pd.Index(self.columns))


class LabelledRegression(LabelledResult):
    """A cross-validated regression on components."""

    @property
    def columns(self) -> list[Hashable]:
        """The labels of the predictors."""
        return self._get_labels(list(self._run.result.design.levels))

    @property
    def coefficients(self) -> pd.Series:
        """The coefficients in the original units. An indicator is labelled `column=level`."""
        result = self._run.result
        labels = pd.Index(self._get_labels(result.design.names))
        return pd.Series(result.path.coefficients[result.m], labels, name="coefficient")

    def predict(self, frame: Any) -> pd.Series:
        """Return the predicted response on the index of `frame`. A row with a gap has none.

        Parameters
        ----------
        frame : DataFrame or array_like of shape (n, p)
            Columns are matched by label, and further ones are ignored.

        Raises
        ------
        LabelMismatchError
            If a predictor is missing.
        """
        (label,) = self._get_labels([self._run.result.response])
        return self.predict_intervals(frame)["prediction"].rename(label)

    def predict_intervals(self, frame: Any) -> pd.DataFrame:
        """Return `predict` with its interval, and whether each row is outside the training data."""
        result = self._run.result
        index, table = _select_columns(frame, self.columns, list(result.design.levels))
        prediction = self._run.with_prediction(lambda options: table).prediction
        assert prediction is not None
        output = build_row_frame(prediction.columns, prediction.rows, index).drop(columns="status")
        is_outside = output["outside_training_data"].map({"yes": True, "no": False})
        output["outside_training_data"] = is_outside.astype("boolean")
        return output.rename(columns={f"predicted_{result.response}": "prediction"})


def _select_columns(
    data: Any, labels: Sequence[Hashable], names: Sequence[str]
) -> tuple[pd.Index, Table]:
    """Return the index of new rows, and their columns under the fitted table's `names`."""
    frame = as_frame(data.to_frame().T if isinstance(data, pd.Series) else data)
    if not isinstance(data, pd.DataFrame | pd.Series | dict) and frame.columns.dtype.kind == "i":
        if frame.shape[1] != len(names):
            message = f"frame must have {len(names)} columns, not {frame.shape[1]}."
            raise ShapeError(message, parameter="frame", shape=frame.shape)
    elif set(labels) <= set(frame.columns) or not _has_numeric_names(names):
        frame = align_columns(frame, tuple(labels), "frame")
    else:  # The wavelengths 900, 900.0 and "900" are one label.
        frame = frame.set_axis(list(map(_parse_number, list_column_names(frame.columns))), axis=1)
        frame = align_columns(frame, tuple(map(_parse_number, names)), "frame")
    if frame.shape[1] != len(names):
        raise ColumnSelectionError("frame has a repeated column label.", parameter="frame")
    return frame.index, to_table(frame.set_axis(list(names), axis=1))


def _parse_number(name: str) -> float | str:
    try:
        return float(name)
    except ValueError:
        return name


def _has_numeric_names(names: Sequence[str]) -> bool:
    return any(isinstance(_parse_number(name), float) for name in names)
