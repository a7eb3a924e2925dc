"""Orthogonal regression by principal components.

`read_table`, `fit_plane`, `fit_line`, `find_planes`, `compare_lines`, `compute_pca`,
`fit_regression` and `launch_app` work on DataFrames, and `orthofit.fitting` on arrays.
"""

from importlib import import_module
from pathlib import Path
from typing import Any

__version__ = "0.2.0"

# In a clone, fitting/, components/ and assets/ are beside this package; a wheel has them inside.
if not Path(__file__).with_name("fitting").is_dir():
    __path__.append(str(Path(__file__).parents[1]))

_MODULES = {"read_table": "api.functions", "launch_app": "server.launch", "OrthofitError": "errors"}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that `import orthofit` loads no library."""
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    if name in ("errors", "fitting"):
        return import_module(f"{__name__}.{name}")
    # `from orthofit import cli` asks here first. Only a function's name has a verb and a noun.
    if name == "__all__" or ("_" in name.strip("_") and not name.startswith("_")):
        functions = import_module(f"{__name__}.api.functions").ANALYSIS_FUNCTIONS
        names = {"__all__": [*_MODULES, *functions]} | functions
        if name in names:
            return names[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__getattr__("__all__"), "__version__", "errors", "fitting"])
