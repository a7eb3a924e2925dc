"""Shorthands that the readers' tests share."""

import io
import zipfile

from orthofit.data.options import ReadOptions
from orthofit.data.readers.dispatch import read_file


def read_data(data, name="data.txt", **options):
    return read_file(
        data if isinstance(data, bytes) else data.encode(), name, ReadOptions(**options)
    )


def list_names(table):
    return [column.name for column in table.columns]


def list_points(table, references="xyz"):
    return table.select(list(references)).points.tolist()


def list_lines(entries):
    return [entry.line for entry in entries]


def format_rows(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def save_to_bytes(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def build_zip(name, data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()
