"""The definition of an example data set."""

from __future__ import annotations  # so that numpy.random loads only when it is used

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from orthofit.data.table import ColumnDefaults

Columns = dict[str, Any]


@dataclass(frozen=True)
class Example:
    """A data set with its credit. Without `simulate`, it is the file `datasets/KEY.csv`.

    Choosing it in the page opens `page` with `settings`.
    """

    title: str
    about: str
    simulate: Callable[[np.random.Generator], Columns] | None = None
    defaults: ColumnDefaults = field(default_factory=ColumnDefaults)
    page: str = "fit"
    settings: Mapping[str, Any] = field(default_factory=dict)
