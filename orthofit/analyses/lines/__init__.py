"""Compare lines: every kind of straight line through two columns."""

from pathlib import Path

from orthofit.core.analysis import Analysis, Command, Script

from .compute import compute_lines, estimate_seconds, validate_options
from .controls import configure_controls
from .export import build_row_columns, build_sheets
from .methods import describe_methods
from .records import to_record
from .script import build_script_context
from .settings import LinesSettings
from .summary import build_terminal_blocks
from .view import build_view

ANALYSIS = Analysis(
    title="Compare lines",
    report_title="Straight lines compared",
    settings_model=LinesSettings,
    compute=compute_lines,
    build_view=build_view,
    describe_methods=describe_methods,
    configure_controls=configure_controls,
    build_row_columns=build_row_columns,
    build_sheets=build_sheets,
    script=Script(Path(__file__).with_name("templates"), build_script_context),
    command=Command(
        "compare the lines through two columns", to_record, build_terminal_blocks, validate_options
    ),
    estimate_seconds=estimate_seconds,
    default_source={"r_xy": 0.8, "r_xz": 0.0},
)
