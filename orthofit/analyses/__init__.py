"""The registry of analyses. Each is a package that defines `ANALYSIS`."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from orthofit.core.analysis import Analysis


@dataclass(frozen=True)
class Registration:
    """An analysis's package, and its names as a page and as a command."""

    package: str
    page: str
    command: str

    def load(self) -> "Analysis[Any, Any]":
        """Import the package. This is deferred, so that a command loads only its own analysis."""
        return import_module(f"{__name__}.{self.package}").ANALYSIS


# In the order of the navigation.
REGISTRY = (
    Registration("flat", page="fit", command="fit"),
    Registration("planes", page="planes", command="planes"),
    Registration("lines", page="lines", command="lines"),
    Registration("pca", page="components", command="pca"),
    Registration("regression", page="regression", command="regress"),
)
