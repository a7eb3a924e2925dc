"""The DataFrame interface beside scikit-learn, and the workbook export."""

import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

import orthofit


def create_frame(row_count):
    rng = np.random.default_rng(row_count)
    points = rng.normal(size=(row_count, 3)) @ [[9, 2, 1], [0, 5, 2], [0, 0, 0.1]]
    return pd.DataFrame(points + np.array([512_000, 5_204_000, 900]), columns=list("xyz"))


def measure_alternately(functions, repeat_count):
    """Return each function's median seconds. They alternate, so that drift affects all alike."""
    timings = [[] for _ in functions]
    for _ in range(repeat_count + 1):
        for function, seconds in zip(functions, timings, strict=True):
            start = time.perf_counter()
            function()
            seconds.append(time.perf_counter() - start)
    return [median(seconds[1:]) for seconds in timings]


def main():
    print("| Rows | `orthofit.fit_plane` | scikit-learn, full SVD | scikit-learn, default |")
    print("|---|---|---|---|")
    for row_count in (50, 1_000_000):
        frame = create_frame(row_count)
        own, *peers = measure_alternately(
            [
                lambda frame=frame: orthofit.fit_plane(frame).normal,
                lambda frame=frame: PCA(svd_solver="full").fit(frame),
                lambda frame=frame: PCA().fit(frame),
            ],
            21,
        )
        cells = " | ".join(f"{1000 * peer:.1f} ms ({peer / own:.1f}×)" for peer in peers)
        print(f"| {row_count:,} | {1000 * own:.1f} ms | {cells} |")
    plane = orthofit.fit_plane(create_frame(300_000))
    with tempfile.TemporaryDirectory() as directory:
        (seconds,) = measure_alternately([lambda: plane.write_rows(Path(directory, "a.xlsx"))], 1)
    print(f"\n300,000 rows with their results as a workbook: {seconds:.1f} s")


if __name__ == "__main__":
    main()
