"""Seeded data, and files of them."""

import io

import numpy as np
import pyarrow as pa
import xlsxwriter
from pyarrow import csv


def generate_cloud(row_count, seed=0):
    """Return points of shape (row_count, 3) near a tilted plane, with 2% outliers."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(row_count, 3)) * (4, 2, 0.3)
    points[::50, 2] += 5
    return points @ np.linalg.qr(rng.normal(size=(3, 3)))[0] + (10, 20, 30)


def generate_xyz_columns(row_count, seed=0, names="xyz"):
    """Return the columns of a cloud by name."""
    return dict(zip(names, generate_cloud(row_count, seed).T, strict=True))


def generate_survey(row_count, seed=0):
    """Return the columns of a cloud, with an error SD for x and for y, and four groups."""
    rng = np.random.default_rng(seed)
    columns = generate_xyz_columns(row_count, seed)
    columns |= {name: rng.uniform(0.2, 0.6, row_count) for name in ("sx", "sy")}
    return columns | {"site": rng.choice(["north", "south", "east", "west"], row_count)}


def generate_design(row_count, predictor_count, seed=0):
    """Return correlated predictors and a response."""
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(row_count, 6))
    x = factors @ rng.normal(size=(6, predictor_count))
    x += rng.normal(size=(row_count, predictor_count))
    return x, factors @ rng.normal(size=6) + rng.normal(size=row_count)


def generate_wide_columns(row_count, predictor_count, seed=0):
    """Return the columns of a design by name."""
    x, y = generate_design(row_count, predictor_count, seed)
    return {f"v{index}": column for index, column in enumerate(x.T)} | {"response": y}


def to_csv(columns):
    """Return the columns as CSV bytes, with six decimals."""
    rounded = {name: v.round(6) if v.dtype == float else v for name, v in columns.items()}
    file = io.BytesIO((",".join(columns) + "\n").encode())
    file.seek(0, io.SEEK_END)
    options = csv.WriteOptions(include_header=False, quoting_style="none")
    csv.write_csv(pa.table(rounded), file, options)
    return file.getvalue()


def to_laz(points):
    """Return points of shape (n, 3) as LAZ bytes, with intensity, colour and class."""
    import laspy

    rng, scan = np.random.default_rng(0), laspy.create(point_format=2)
    scan.header.scales = [0.001] * 3
    scan.x, scan.y, scan.z = points.T
    for name in ("intensity", "red", "green", "blue", "classification"):
        scan[name] = rng.integers(1, 7, len(points), dtype=np.uint8)
    file = io.BytesIO()
    scan.write(file, do_compress=True)
    return file.getvalue()


def write_table(path, columns):
    """Write the columns as a workbook or as CSV, by the suffix of `path`, and return `path`."""
    if path.suffix != ".xlsx":
        path.write_bytes(to_csv(columns))
        return path
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        for index, (name, values) in enumerate(columns.items()):
            sheet.write_column(0, index, [name, *values.tolist()])
    return path
