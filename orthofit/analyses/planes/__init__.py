"""Find planes: every planar surface of a point cloud, with their angles and their sets."""

from pathlib import Path

from orthofit.core.analysis import Analysis, Command, Script
from orthofit.core.plane_selection import estimate_search_seconds

from .blocks import build_terminal_blocks
from .compute import compute_planes
from .export import build_row_columns, build_script_context, build_sheets, to_record
from .figures import render_stereonet
from .methods import describe_methods
from .settings import PlanesSettings
from .view import build_view, configure_controls

ANALYSIS = Analysis(
    title="Find planes",
    report_title="Planes of a point cloud",
    settings_model=PlanesSettings,
    compute=compute_planes,
    build_view=build_view,
    describe_methods=describe_methods,
    configure_controls=configure_controls,
    build_row_columns=build_row_columns,
    build_sheets=build_sheets,
    render_stereonet=render_stereonet,
    script=Script(Path(__file__).with_name("templates"), build_script_context),
    command=Command("find every plane in a point cloud", to_record, build_terminal_blocks),
    estimate_seconds=estimate_search_seconds,
    default_example="building",
)
