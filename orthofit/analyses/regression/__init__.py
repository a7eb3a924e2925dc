"""Regression of one column on others: by principal components, by PLS and by least squares."""

from pathlib import Path

from orthofit.core.analysis import Analysis, Command, Script

from .blocks import build_terminal_blocks
from .compute import compute_regression, estimate_regression_seconds, validate_options
from .export import build_row_columns, build_script_context, build_sheets
from .methods import describe_methods
from .prediction import predict_table
from .records import to_record
from .settings import RegressionSettings
from .view import build_view, configure_controls

ANALYSIS = Analysis(
    title="Regression",
    report_title="Regression on components",
    settings_model=RegressionSettings,
    compute=compute_regression,
    build_view=build_view,
    describe_methods=describe_methods,
    configure_controls=configure_controls,
    build_row_columns=build_row_columns,
    build_sheets=build_sheets,
    script=Script(Path(__file__).with_name("templates"), build_script_context),
    command=Command(
        "regress one column on components of others",
        to_record,
        build_terminal_blocks,
        validate_options,
    ),
    predict=predict_table,
    estimate_seconds=estimate_regression_seconds,
    default_example="hitters",
)
