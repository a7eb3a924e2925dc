"""The object that defines an analysis, and the one call through which every interface runs it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from orthofit.components.blocks import Block, View
from orthofit.components.controls import Props
from orthofit.data.options import ReadOptions
from orthofit.data.table import Table
from orthofit.errors import SettingsError, UnsupportedExportError

from .analysis_settings import AnalysisSettings
from .fields import SettingField
from .sample import Rows, Sample
from .script_inputs import ScriptInputs
from .settings import Settings
from .sheet import RowColumns, Sheet

Record = dict[str, Any]
# Properties of controls by id. An entry shows its control, and an entry of None hides it.
Controls = dict[str, Props | None]
# Receives the fraction of the work that is done. It raises CancelledError to stop the work.
Progress = Callable[[float], None] | None
TableReader = Callable[[ReadOptions], Table]

SECONDS_PER_CELL = 5e-8


class Result(Protocol):
    """What shared code knows about the result of any analysis."""

    @property
    def sample(self) -> Sample | None:
        """The rows that were analysed, or None for a simulation."""


S = TypeVar("S", bound=AnalysisSettings)
R = TypeVar("R", bound=Result)


@dataclass(frozen=True, eq=False)
class Prediction:
    """A result applied to the rows of a second table."""

    table: Table
    required_columns: Sequence[str]
    rows: Rows  # the rows of `table` that have a prediction
    columns: RowColumns  # one value for each of `rows`
    message: str
    to_record: Callable[[], Record]
    build_blocks: Callable[[], list[Block]]  # for the terminal
    build_card: Callable[[], Block]  # for the page


@dataclass(frozen=True)
class Command(Generic[S, R]):
    """An analysis on the command line and in the DataFrame interface.

    Attributes
    ----------
    help : str
        One line for `--help`.
    to_record : callable
        Returns the keys of `--json`. Row counts and the table's notes are added to them.
    build_blocks : callable
        Returns the blocks printed in the terminal.
    validate : callable
        Raises for settings that the page tolerates while they are being edited.
    defaults : mapping
        Settings that differ from the page's defaults.
    """

    help: str
    to_record: Callable[[R], Record]
    build_blocks: Callable[[R, S], list[Block]]
    validate: Callable[[R, S], None] = lambda result, settings: None
    defaults: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Script(Generic[R]):
    """An analysis's exported scripts.

    `template_directory` holds `about.jinja`, `python.jinja`, `r.jinja` and `matlab.jinja`.
    `build_context` adds the data columns to the inputs, and returns the templates' variables.
    """

    template_directory: Path
    build_context: Callable[[R, ScriptInputs], dict[str, Any]]


def estimate_linear_seconds(table: Table, settings: AnalysisSettings) -> float:
    """Return the approximate run time of an analysis that is linear in the table's size."""
    return SECONDS_PER_CELL * table.row_count * len(table.columns)


@dataclass(frozen=True)
class Analysis(Generic[S, R]):
    """Everything that shared code needs in order to run, show and export one analysis.

    Attributes
    ----------
    title, report_title : str
        Its name in the navigation, and at the top of a report.
    settings_model : type
        Its settings. Every function below receives an instance of this model.
    compute : callable
        Returns the result for a table.
    build_view : callable
        Returns the picture and the summary of the page and the report.
    describe_methods : callable
        Yields the sentences of the methods paragraph.
    configure_controls : callable
        Returns the properties of controls that depend on the table. It must not raise, since the
        controls are the way out of an error. The table is None if it could not be loaded.
    build_row_columns : callable, optional
        Returns the exported columns, with a value for each point of the sample.
    build_sheets : callable
        Returns the exported tables other than the rows.
    predict : callable, optional
        Applies the result to a second table.
    render_stereonet : callable, optional
        Returns the stereonet as an SVG document.
    estimate_seconds : callable
        Returns the approximate run time, which decides whether the server uses its process pool.
    default_example : str
        The example that its page opens on. Empty means generated data.
    default_source : mapping
        The generator settings that its page opens on, when the user has chosen no data.
    uses_table : bool
        False for a view that simulates its own data.
    """

    title: str
    report_title: str
    settings_model: type[S]
    compute: Callable[[Table, S, Progress], R]
    build_view: Callable[[R, S], View]
    describe_methods: Callable[[R, S], Iterable[str]]
    configure_controls: Callable[[Table | None, S], Controls] = lambda table, settings: {}
    build_row_columns: Callable[[R], RowColumns] | None = None
    build_sheets: Callable[[R], list[Sheet]] = lambda result: []
    script: Script[R] | None = None
    command: Command[S, R] | None = None
    predict: Callable[[R, S, TableReader], Prediction] | None = None
    render_stereonet: Callable[[R], str] | None = None
    estimate_seconds: Callable[[Table, S], float] = estimate_linear_seconds
    default_example: str = ""
    default_source: Mapping[str, Any] = field(default_factory=dict)
    uses_table: bool = True

    def run(
        self, table: Table, settings: Settings, progress: Progress = None
    ) -> "AnalysisRun[S, R]":
        """Compute the result for `table`, with this analysis's fields of `settings`."""
        own_settings = self.settings_model.from_settings(settings)
        table = own_settings.apply_overrides(table)
        return AnalysisRun(self, table, own_settings, self.compute(table, own_settings, progress))

    def run_command(
        self, table: Table, values: Mapping[str, Any], progress: Progress = None
    ) -> "AnalysisRun[S, R]":
        """Run with the setting `values` that a user gave to a command or a library function.

        Raises
        ------
        SettingsError
            If a value is out of range, or the result would ignore it.
        """
        command = self.get_command()
        defaults = self.settings_model.get_defaults().with_updates(data="file", **command.defaults)
        settings = defaults.with_input(values)
        if settings.exclude and max(settings.exclude) > table.row_count:
            requirement = f"rows from 1 to {table.row_count:,}"
            raise SettingsError.from_value("exclude", max(settings.exclude), requirement)
        run = self.run(table, settings, progress)
        command.validate(run.result, run.settings)
        return run

    def get_command(self) -> Command[S, R]:
        """Return the command, or raise UnsupportedExportError for a view that has none."""
        if self.command is None:
            raise UnsupportedExportError(f"{self.title} has no JSON record.", kind="json")
        return self.command

    def list_flag_fields(self) -> list[SettingField]:
        """Return the fields that have a flag: the analysis's own first, then the shared ones."""
        fields = self.settings_model.get_fields().values()
        return sorted(
            (field for field in fields if field.setting.flag),
            key=lambda field: field.name in AnalysisSettings.model_fields,
        )

    def list_controls(self, table: Table | None, settings: Settings) -> Controls:
        """Return the controls to show: those declared visible, as `configure_controls` amends."""
        own_settings = self.settings_model.from_settings(settings)
        with suppress(SettingsError):  # `run` reports it
            table = table and own_settings.apply_overrides(table)
        declared: Controls = {
            control.id: {}
            for control in self.settings_model.list_controls()
            if control.is_visible(own_settings)
        }
        return declared | self.configure_controls(table, own_settings)


@dataclass(frozen=True, eq=False)
class AnalysisRun(Generic[S, R]):
    """An analysis with its input and its result. Pages, commands and exports all start here."""

    analysis: Analysis[S, R]
    table: Table
    settings: S
    result: R
    prediction: Prediction | None = None

    @property
    def sample(self) -> Sample | None:
        """The rows that were analysed, or None for a simulation."""
        return self.result.sample

    def with_prediction(self, read: TableReader) -> "AnalysisRun[S, R]":
        """Return the run with predictions for the table that `read` returns."""
        if self.analysis.predict is None:
            message = f"{self.analysis.title} does not predict for another file."
            raise UnsupportedExportError(message, kind="predictions")
        return replace(self, prediction=self.analysis.predict(self.result, self.settings, read))

    def build_view(self) -> View:
        """Return the picture and the summary."""
        view = self.analysis.build_view(self.result, self.settings)
        if self.prediction:
            return replace(view, stage=[self.prediction.build_card(), *view.stage])
        return view

    def build_blocks(self) -> list[Block]:
        """Return the result as the terminal prints it."""
        blocks = self.analysis.get_command().build_blocks(self.result, self.settings)
        return blocks + (self.prediction.build_blocks() if self.prediction else [])

    def to_record(self) -> Record:
        """Return the keys of `--json`. Values may be NumPy arrays and non-finite floats."""
        own_keys = self.analysis.get_command().to_record(self.result)
        record = self.sample.to_record() if self.sample else {}
        prediction = self.prediction.to_record() if self.prediction else {}
        notes = [note for part in (record, own_keys, prediction) for note in part.get("notes", ())]
        return record | own_keys | prediction | {"notes": notes}
