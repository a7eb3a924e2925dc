"""The table that the source settings select."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from orthofit.data.examples import load_example
from orthofit.data.generator import generate_table
from orthofit.data.table import ColumnDefaults, Table
from orthofit.errors import SettingsError

from .cache import get_or_compute
from .source_settings import SourceSettings

S = TypeVar("S", bound=SourceSettings)

DEFAULT_SKETCH = (1, 2, 2, 1, 3, 6, 4, 4, 5, 7, 6, 5, 7, 8, 8, 6.5)
GENERATED_DEFAULTS = ColumnDefaults(columns=("x", "y", "z"), pair=("x", "y"))


def resolve_source(settings: S, default_example: str = "") -> S:
    """Return `settings` with an explicit source: `default_example` if the user has chosen none."""
    if settings.data == "example" and not settings.example:
        return settings.with_updates(example=default_example or "textbook")
    if settings.data == "sketch" and not settings.points:
        return settings.with_updates(points=DEFAULT_SKETCH)
    if settings.data:
        return settings
    if default_example:
        return settings.with_updates(data="example", example=default_example)
    return settings.with_updates(data="generate")


def load_built_in_table(settings: SourceSettings) -> Table:
    """Return generated data, an example or a sketch. The source must have been resolved."""
    if settings.data == "example":
        return load_example(settings.example)
    if settings.data == "sketch":
        if len(settings.points) % 2:
            raise SettingsError.from_value("points", settings.points, "pairs: x, y, x, y and so on")
        x, y = np.array(settings.points, dtype=float).reshape(-1, 2).T
        return Table.from_columns("Your points", {"x": x, "y": y})
    arguments = (
        settings.n,
        settings.seed,
        (settings.r_xy, settings.r_xz, settings.r_yz),
        (settings.mean_x, settings.mean_y, settings.mean_z),
        (settings.sd_x, settings.sd_y, settings.sd_z),
    )
    return get_or_compute(
        arguments,
        4 * settings.n,
        lambda: replace(generate_table(*arguments), defaults=GENERATED_DEFAULTS),
    )
