"""Generates `orthofit/__init__.pyi`, from which editors read the functions' signatures.

`make stubs` runs it.
"""

import inspect
import textwrap
from pathlib import Path

from .functions import ANALYSIS_FUNCTIONS
from .results import LabelledResult

STUB_PATH = Path(__file__).parents[1] / "__init__.pyi"

_HEADER = """\
# Generated from the settings models by `make stubs`.

from typing import Any, Literal

from .api.functions import read_table as read_table
from .api.labelled import (
    LabelledFlat,
    LabelledLines,
    LabelledPca,
    LabelledPlanes,
    LabelledRegression,
)
{base_import}from .errors import OrthofitError as OrthofitError
from .server.launch import launch_app as launch_app

__version__: str
"""


def render_stub() -> str:
    """Return the text of the stub file."""
    signatures = map(inspect.signature, ANALYSIS_FUNCTIONS.values())
    uses_base = any(signature.return_annotation is LabelledResult for signature in signatures)
    base_import = "from .api.results import LabelledResult\n" if uses_base else ""
    definitions = [_HEADER.format(base_import=base_import)]
    for name, function in ANALYSIS_FUNCTIONS.items():
        signature = inspect.signature(function)
        frame, *keywords = (str(p).replace("typing.", "") for p in signature.parameters.values())
        parameters = "".join(f"    {parameter},\n" for parameter in (frame, "*", *keywords))
        docstring = textwrap.indent(f'r"""{function.__doc__}"""', "    ")
        result_name = signature.return_annotation.__name__
        definitions.append(f"def {name}(\n{parameters}) -> {result_name}:\n{docstring}\n")
    return "\n".join(definitions)


if __name__ == "__main__":
    STUB_PATH.write_text(render_stub(), encoding="utf-8")
