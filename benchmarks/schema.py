"""The time that the column schema adds to reading a file, on long and on wide tables."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from orthofit.data.readers.dispatch import read_file
from orthofit.data.table import Table

REPEAT_COUNT = 3
SHAPES = ((50, 3), (1_000_000, 3), (100, 25_000))


def measure_seconds(function: Callable[[], object]) -> float:
    """Return the least time of `REPEAT_COUNT` calls."""
    durations = []
    for _ in range(REPEAT_COUNT):
        start = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start)
    return min(durations)


def apply_schema(table: Table) -> None:
    """Infer the schema of an uncached copy of `table`, and find its unusable rows."""
    table = replace(table, columns=tuple(map(replace, table.columns)))
    table.find_complete_rows(table.get_default_columns())


def write_table(path: Path, row_count: int, column_count: int) -> None:
    """Write normal values with four decimals. The first three columns are coordinates."""
    import pandas as pd

    names = ["x", "y", "z", *(f"nm{index}" for index in range(3, column_count))]
    values = np.random.default_rng(0).normal(0, 100, (row_count, column_count)).round(4)
    pd.DataFrame(values, columns=names).to_csv(path, index=False)


def main() -> None:
    """Print a Markdown table."""
    print("| Rows × columns | Reading | Schema | Share |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "table.csv")
        for row_count, column_count in SHAPES:
            write_table(path, row_count, column_count)
            read = partial(read_file, path, path.name)
            reading, schema = measure_seconds(read), measure_seconds(partial(apply_schema, read()))
            print(
                f"| {row_count:,} × {column_count:,} | {1000 * reading:,.1f} ms "
                f"| {1000 * schema:,.1f} ms | {schema / reading:.0%} |"
            )


if __name__ == "__main__":
    main()
