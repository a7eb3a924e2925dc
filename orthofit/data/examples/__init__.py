"""The example data sets: published ones, and simulations that each show one thing."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from orthofit.data.table import Table

from . import pairs, predictors, published, scans, surfaces

EXAMPLES = (
    published.EXAMPLES | surfaces.EXAMPLES | scans.EXAMPLES | pairs.EXAMPLES | predictors.EXAMPLES
)


@cache
def load_example(key: str) -> Table:
    """Return the table of the example `key`."""
    example = EXAMPLES[key]
    if example.simulate:
        table = Table.from_columns(example.title, example.simulate(np.random.default_rng(1)))
    else:
        from orthofit.data.readers.dispatch import read_file

        table = read_file(Path(__file__).parents[1] / "datasets" / f"{key}.csv", key)
    line_numbers = np.arange(1, table.row_count + 1)
    return replace(table, name=example.title, line_numbers=line_numbers, defaults=example.defaults)
