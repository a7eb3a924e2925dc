"""The result of any analysis, with the labels of the DataFrame that it was given."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
import pandas as pd

from orthofit.components.blocks import Block, Text
from orthofit.components.plaintext import render_text
from orthofit.core.analysis import AnalysisRun
from orthofit.core.cache import disable_cache
from orthofit.core.sample import Rows, Sample
from orthofit.core.sheet import DROPPED, Labels, RowColumns
from orthofit.errors import SettingsError
from orthofit.export import exporter
from orthofit.export.methods import describe_methods
from orthofit.export.script import LANGUAGES

from .html import render_summary

if TYPE_CHECKING:
    import plotly.graph_objects as go

FilePath = str | PathLike[str]


class LabelledResult:
    """The result of an analysis. Each key of `to_dict()` is also an attribute.

    Per-row frames, figures and files are built only when they are asked for.
    """

    def __init__(
        self, run: AnalysisRun[Any, Any], frame: pd.DataFrame, labels: Mapping[str, Hashable]
    ) -> None:
        self._run, self._frame, self._labels = run, frame, labels

    @property
    def columns(self) -> list[Hashable]:
        """The labels of the columns that were analysed."""
        return self._get_labels(self._sample.names)

    @property
    def methods(self) -> str:
        """A methods paragraph for a paper."""
        return describe_methods(self._run)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that the workbook has beside its rows, by title."""
        return {
            sheet.title: pd.DataFrame(
                {
                    column.name: column.values
                    if column.numeric
                    else column.format_cells(np.arange(sheet.row_count))
                    for column in sheet.columns
                }
            )
            for sheet in self._run.analysis.build_sheets(self._run.result)
        }

    def to_frame(self) -> pd.DataFrame:
        """Return each row's results on the input's index. Dropped rows have missing values."""
        build_columns = self._run.analysis.build_row_columns
        columns = build_columns(self._run.result) if build_columns else {}
        return build_row_frame(columns, self._sample.rows, self._frame.index)

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with `--json`."""
        return orjson.loads(self._json)

    def to_figure(self, chart: str = "", **settings: Any) -> "go.Figure":
        """Return a chart of the page as a plotly Figure.

        Parameters
        ----------
        chart : str
            A chart's id. The default is the main picture.
        **settings
            Link parameters that change only the display, such as `cone=True`.

        Raises
        ------
        SettingsError
            If `chart` is unknown, or a setting would change the result.
        """
        from .figures import iterate_charts, to_plotly_figure

        if names := settings.keys() & self._run.settings.list_result_fields():
            message = f"{min(names)} changes the result, so give it to the fit, not to to_figure."
            raise SettingsError(message, parameter=min(names))
        defaults = self._run.settings.get_defaults().get_values(
            self._run.analysis.get_command().defaults
        )
        display = self._run.settings.with_input(defaults | settings)
        with disable_cache():
            view = replace(self._run, settings=display).build_view()
            charts = {each.id: each for each in iterate_charts([*view.stage, *view.summary])}
            if (chart or next(iter(charts), "")) not in charts:
                raise SettingsError.from_value("chart", chart, f"one of {', '.join(charts)}")
            return to_plotly_figure(charts[chart or next(iter(charts))])

    def write_report(self, path: FilePath) -> None:
        """Write the offline HTML report to `path`."""
        self._write_file(path, exporter.write_report)

    def write_rows(self, path: FilePath) -> None:
        """Write the rows with their results: as CSV, or with the other tables as a workbook."""
        suffix = _get_suffix(path, (".csv", ".xlsx"))
        self._write_file(path, exporter.write_rows, suffix == ".xlsx")

    def write_script(self, path: FilePath) -> None:
        """Write a `.py`, `.R` or `.m` script that repeats the fit.

        If the data are too many to embed, they are written beside it as `NAME_rows.csv`.
        """
        languages = {language.suffix.lower(): name for name, language in LANGUAGES.items()}
        language = languages[_get_suffix(path, tuple(languages))]
        rows_path = Path(path).with_name(f"{Path(path).stem}_rows.csv")
        if self._write_file(path, exporter.write_script, language, rows_path.name):
            self.write_rows(rows_path)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in (record := self.to_dict()):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return record[name]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.to_dict()})

    def __repr__(self) -> str:
        return render_text(self._build_blocks())

    def _repr_html_(self) -> str:
        return render_summary(self._build_blocks())

    @property
    def _sample(self) -> Sample:
        return self._run.result.sample

    @cached_property
    def _json(self) -> bytes:
        option = orjson.OPT_SERIALIZE_NUMPY
        return orjson.dumps(self._run.to_record(), default=np.ndarray.tolist, option=option)

    def _build_blocks(self) -> list[Block]:
        notes = [f"Columns: {self._sample.describe_columns()}", *self._sample.list_notes()]
        return [*self._run.build_blocks(), *(Text(note, "aside") for note in notes)]

    def _get_labels(self, names: Sequence[str]) -> list[Hashable]:
        return [self._labels.get(name, name) for name in names]

    def _label_variables(self, values: Any, name: str) -> pd.Series | None:
        """Return (p,) values as a Series indexed by column label."""
        return None if values is None else pd.Series(values, pd.Index(self.columns), name=name)

    def _write_file(self, path: FilePath, write: Callable[..., str], *arguments: Any) -> str:
        """Replace `path` only once its content is complete, and return the writer's message."""
        content = BytesIO()
        with disable_cache():
            message = write(self._run, content, *arguments)
        Path(path).write_bytes(content.getbuffer())
        return message


def build_row_frame(columns: RowColumns, rows: Rows, index: pd.Index) -> pd.DataFrame:
    """Return `columns`, which have a value for each of `rows`, on the whole `index`."""
    data: dict[str, Any] = {}
    for name, values in columns.items():
        if isinstance(values, Labels):
            levels = [*values.levels, DROPPED if name == "status" else ""]
            codes = np.full(len(index), len(levels) - 1)
            codes[rows] = values.codes
            data[name] = pd.array([level or None for level in levels], dtype="str").take(codes)
        else:
            data[name] = np.full(len(index), np.nan)
            data[name][rows] = values
    return pd.DataFrame(data, index, copy=False)


def _get_suffix(path: FilePath, allowed: tuple[str, ...]) -> str:
    if (suffix := Path(path).suffix.lower()) not in allowed:
        raise SettingsError.from_value("path", path, f"a name that ends in {' or '.join(allowed)}")
    return suffix
