"""The vertices of a PLY point cloud or mesh."""

import re
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from orthofit.data.limits import check_point_count, check_shape
from orthofit.data.options import ReadOptions
from orthofit.data.table import Table

from .clouds.assembly import build_cloud_table, check_complete, create_damage_error
from .errors import NoTableError, UnsupportedFormatError
from .names import deduplicate_names

MAX_HEADER_BYTES = 1 << 20
TYPE_CODES = {
    name: code
    for code, names in {
        "i1": "char int8",
        "u1": "uchar uint8",
        "i2": "short int16",
        "u2": "ushort uint16",
        "i4": "int int32",
        "u4": "uint uint32",
        "i8": "int64",
        "u8": "uint64",
        "f2": "float16",
        "f4": "float float32",
        "f8": "double float64",
    }.items()
    for name in names.split()
}
ENCODINGS = ("ascii", "binary_little_endian", "binary_big_endian")


@dataclass(frozen=True)
class Property:
    """A value of each record, or a list of values that follows its length."""

    name: str
    dtype: np.dtype
    length_dtype: np.dtype | None = None


@dataclass(frozen=True)
class Element:
    """A run of `count` records with the same properties."""

    name: str
    count: int
    properties: list[Property] = field(default_factory=list)

    @property
    def has_lists(self) -> bool:
        """Whether the records vary in size."""
        return any(each.length_dtype is not None for each in self.properties)


def read_ply(data: bytes, name: str, options: ReadOptions) -> Table:
    """Return a column for each property of the vertices. Other elements are skipped."""
    end = re.search(rb"\n[ \t]*end_header[ \t]*\r?\n", data[:MAX_HEADER_BYTES])
    if end is None:
        raise create_damage_error("PLY", "its header has no end")
    encoding, elements = _parse_header(data[: end.start()].decode(errors="replace"))
    index = next((i for i, element in enumerate(elements) if element.name == "vertex"), None)
    if index is None or not elements[index].count or len(elements[index].properties) < 2:
        raise NoTableError("The PLY file has no vertices. Export the points again.")
    vertices, preceding = elements[index], elements[:index]
    check_point_count(vertices.count)
    check_shape(1, len(vertices.properties))
    if vertices.has_lists:
        message = "The PLY file's vertices hold lists. Export them with plain properties only."
        raise UnsupportedFormatError(message, format_name="PLY with lists in its vertices")
    names = deduplicate_names([each.name for each in vertices.properties])
    if encoding == "ascii":
        skipped_count = data.count(b"\n", 0, end.end()) + sum(each.count for each in preceding)
        text = _read_text(data, name, skipped_count, vertices.count, names)
        columns = {column.name: column.values for column in text.columns}
        return build_cloud_table(name, columns, "text PLY", options, {}, (), text.line_numbers)
    offset = end.end()
    for element in preceding:
        offset = _skip_element(data, offset, element, "big" if "big" in encoding else "little")
    dtype = np.dtype([(n, each.dtype) for n, each in zip(names, vertices.properties, strict=True)])
    check_complete("PLY", (len(data) - offset) // dtype.itemsize, vertices.count)
    records = np.frombuffer(data, dtype, vertices.count, offset)
    return build_cloud_table(name, {n: records[n] for n in names}, "binary PLY", options)


def _parse_header(text: str) -> tuple[str, list[Element]]:
    """Return the encoding and the elements. A line that is not understood is an error."""
    encoding, elements = "", list[Element]()
    for number, line in enumerate(text.split("\n")[1:], 2):
        order = ">" if "big" in encoding else "<"
        match line.split():
            case ["format", stated, _] if stated in ENCODINGS:
                encoding = stated
            case ["element", name, count] if encoding and re.fullmatch("[0-9]{1,15}", count):
                elements.append(Element(name, int(count)))
            case ["property", "list", length, item, name] if (
                elements and item in TYPE_CODES and TYPE_CODES.get(length, "f")[0] != "f"
            ):
                item_dtype, length_dtype = (np.dtype(order + TYPE_CODES[t]) for t in (item, length))
                elements[-1].properties.append(Property(name, item_dtype, length_dtype))
            case ["property", item, *words] if elements and item in TYPE_CODES:
                dtype = np.dtype(order + TYPE_CODES[item])
                elements[-1].properties.append(Property(" ".join(words), dtype))
            case [] | ["comment" | "obj_info", *_]:
                pass
            case _:
                raise create_damage_error("PLY", f"line {number} of its header is not PLY")
    return encoding, elements


def _skip_element(
    data: bytes, offset: int, element: Element, byte_order: Literal["big", "little"]
) -> int:
    """Return the offset after the binary records of `element`, or one beyond the data."""
    if not element.has_lists:
        return offset + element.count * sum(each.dtype.itemsize for each in element.properties)
    for _ in range(element.count):
        if offset > len(data):
            break
        for each in element.properties:
            length = 1
            if each.length_dtype is not None:
                start, offset = offset, offset + each.length_dtype.itemsize
                length = int.from_bytes(data[start:offset], byte_order)
            offset += length * each.dtype.itemsize
    return offset


def _read_text(data: bytes, name: str, skipped_count: int, count: int, names: list[str]) -> Table:
    """Read the vertex lines as a table, which keeps every digit whatever type is declared."""
    from .delimited import read_named_rows

    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    ends = ends if data.endswith(b"\n") else np.append(ends, len(data))
    check_complete("PLY", len(ends) - skipped_count, count)
    body = data[ends[skipped_count - 1] + 1 : ends[skipped_count + count - 1] + 1]
    error = create_damage_error("PLY", "its vertices do not match its header")
    if len(body.partition(b"\n")[0].split()) != len(names):
        raise error
    try:
        table = read_named_rows(body, name, names, "text PLY", first_line=skipped_count + 1)
    except (NoTableError, UnicodeError):
        raise error from None
    if table.row_count != count or not all(column.numeric for column in table.columns):
        raise error
    return table
