"""Fit in 3-D: the best plane, line or higher flat through chosen columns."""

from pathlib import Path

from orthofit.core.analysis import Analysis, Command, Script

from .blocks import build_terminal_blocks
from .compute import compute_flat, estimate_seconds
from .export import build_row_columns, build_sheets
from .group_blocks import render_stereonet
from .methods import describe_methods
from .records import to_record
from .script import build_script_context
from .settings import FlatSettings
from .view import build_view, configure_controls

TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")

ANALYSIS = Analysis(
    title="Fit in 3-D",
    report_title="Orthogonal regression",
    settings_model=FlatSettings,
    compute=compute_flat,
    build_view=build_view,
    describe_methods=describe_methods,
    configure_controls=configure_controls,
    build_row_columns=build_row_columns,
    build_sheets=build_sheets,
    render_stereonet=render_stereonet,
    estimate_seconds=estimate_seconds,
    script=Script(TEMPLATE_DIRECTORY, build_script_context),
    command=Command(
        "fit a plane, a line or any flat, by PCA",
        to_record,
        build_terminal_blocks,
        defaults={"cone": True},
    ),
)
