"""The groups that a column defines."""

import numpy as np

from orthofit.data.options import quote_text
from orthofit.errors import ColumnSelectionError

from .sample import Rows, Sample

MAX_GROUPS = 100


def encode_groups(sample: Sample, group: str) -> tuple[Rows, tuple[str, ...]]:
    """Return each point's level of a column, and the levels. Blank cells are a level too."""
    column = sample.table.get_column(group)
    codes, levels = column.get_categories()
    present, codes = np.unique(codes[sample.rows], return_inverse=True)
    if len(present) > MAX_GROUPS:
        raise ColumnSelectionError(
            f"{quote_text(column.name)} has {len(present):,} distinct values, and the limit is "
            f"{MAX_GROUPS} groups. Choose a column with fewer.",
            parameter="group",
            columns=(column.name,),
        )
    return codes, tuple(levels[code] if code >= 0 else "(blank)" for code in present)
