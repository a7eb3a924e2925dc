"""Components: principal components of any number of columns."""

from orthofit.analyses import flat
from orthofit.core.analysis import Analysis, Command, Script

from .blocks import build_terminal_blocks
from .compute import compute_pca
from .export import (
    build_row_columns,
    build_script_context,
    build_sheets,
    describe_methods,
    to_record,
)
from .settings import PcaSettings
from .view import build_view, configure_controls

ANALYSIS = Analysis(
    title="Components",
    report_title="Principal components",
    settings_model=PcaSettings,
    compute=compute_pca,
    build_view=build_view,
    describe_methods=describe_methods,
    configure_controls=configure_controls,
    build_row_columns=build_row_columns,
    build_sheets=build_sheets,
    script=Script(flat.TEMPLATE_DIRECTORY, build_script_context),
    command=Command("find the principal components of columns", to_record, build_terminal_blocks),
    default_example="hald",
)
