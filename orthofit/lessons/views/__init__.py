"""The views that only lessons use. Each is an `Analysis` with no page and no command."""

from typing import Any

from orthofit.analyses import REGISTRY
from orthofit.core.analysis import Analysis

from . import rotation, sampling, slopes, tradeoff, units

LESSON_VIEWS: dict[str, Analysis[Any, Any]] = {
    "turn": rotation.ANALYSIS,
    "units": units.ANALYSIS,
    "tradeoff": tradeoff.ANALYSIS,
    "methods": slopes.ANALYSIS,
    "sampling": sampling.ANALYSIS,
}
PAGE_VIEWS = {registration.page: registration.load() for registration in REGISTRY}
VIEWS = PAGE_VIEWS | LESSON_VIEWS
