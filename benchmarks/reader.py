"""The reader beside `pandas.read_csv`, on clean and on ordinary files of a million rows."""

import argparse
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from orthofit.data.readers.dispatch import read_file

from .inputs import to_csv
from .schema import measure_seconds


def iter_files(row_count: int) -> Iterator[tuple[str, bytes, dict[str, Any]]]:
    """Yield the description and content of each file, and the options that pandas needs for it."""
    rng = np.random.default_rng(0)
    columns = dict(zip("xyz", rng.normal(0, 100, (3, row_count)).round(4), strict=True))
    clean = to_csv(columns)
    yield "Three columns", clean, {}
    yield "Windows line endings", clean.replace(b"\n", b"\r\n"), {}
    german = clean.replace(b",", b";").replace(b".", b",")
    yield "Semicolons, decimal comma", german, {"sep": ";", "decimal": ","}
    yield "Blanks", clean.replace(b",", b"  "), {"sep": r"\s+"}
    labels = rng.choice(["north", "south", "ridge"], row_count)
    yield "With labels", to_csv(columns | {"site": labels}), {}
    yield "1% of rows with NA", clean.replace(b"77\n", b"77\nNA,1.5,2.5\n"), {}


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    print("| File | Orthofit | `pandas.read_csv` | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "table.csv")
        for description, data, options in iter_files(parser.parse_args().rows):
            path.write_bytes(data)
            seconds = measure_seconds(partial(read_file, path, path.name))
            peer_seconds = measure_seconds(partial(pd.read_csv, path, **options))
            print(
                f"| {description} | {seconds:.3f} s | {peer_seconds:.3f} s "
                f"| {seconds / peer_seconds:.2f}× |"
            )


if __name__ == "__main__":
    main()
