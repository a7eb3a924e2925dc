"""How large a file may be."""

from orthofit.errors import LimitError

MB = 1_000_000
MAX_BYTES = 250 * 2**20
MAX_COLUMNS = 25_000
MAX_CELLS = 50_000_000
MAX_ROWS = 12_000_000
MAX_POINTS = 12_000_000  # of a point cloud, whose cells are not limited
MAX_LINE_BYTES = 4 * MB
MAX_IRREGULAR_LINES = 200_000  # lines that are listed one by one as not fitting the table
MAX_SECTIONS = 1000
MAX_EXPANDED_BYTES = 500 * MB  # of a workbook, once unzipped
MAX_SHEET_CELLS = 15_000_000  # from A1 to the last cell in use
MAX_NESTED_JSON_BYTES = 50 * MB  # a document that cannot be read one record at a time


def check_bytes(size: int) -> None:
    """Raise LimitError if a file of `size` bytes is too large."""
    if size > MAX_BYTES:
        raise LimitError(
            f"The file is larger than the limit of {MAX_BYTES >> 20} MB. "
            "Keep only the columns you need, or thin out the rows.",
            size=size,
            limit=MAX_BYTES,
        )


def check_shape(row_count: int, column_count: int) -> None:
    """Raise LimitError if a table has too many columns, rows or cells."""
    if column_count > MAX_COLUMNS:
        raise LimitError(
            f"The table has more than the limit of {MAX_COLUMNS:,} columns. "
            "Keep only the columns you need, with one point in each row.",
            size=column_count,
            limit=MAX_COLUMNS,
        )
    for size, limit in ((row_count, MAX_ROWS), (row_count * column_count, MAX_CELLS)):
        if size > limit:
            raise LimitError(
                f"The table is past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. "
                "Keep only the columns you need, or thin out the rows.",
                size=size,
                limit=limit,
            )


def check_point_count(point_count: int) -> None:
    """Raise LimitError if a point cloud has too many points."""
    if point_count > MAX_POINTS:
        raise LimitError(
            f"The cloud has {point_count:,} points, more than the limit of {MAX_POINTS:,}. "
            "Crop or subsample it, for example in CloudCompare.",
            size=point_count,
            limit=MAX_POINTS,
        )


def check_section_count(count: int) -> None:
    """Raise LimitError if a file has too many sections to offer."""
    if count > MAX_SECTIONS:
        raise LimitError(
            f"The file holds more than the limit of {MAX_SECTIONS:,} separate tables. "
            "Save the one you need on its own, or remove the titles between them.",
            size=count,
            limit=MAX_SECTIONS,
        )


def check_line_length(size: int) -> None:
    """Raise LimitError if a line of `size` bytes is too long."""
    if size > MAX_LINE_BYTES:
        raise LimitError(
            f"A line is longer than the limit of {MAX_LINE_BYTES // MB} MB. "
            "Save the table with one point on each line, and fewer columns.",
            size=size,
            limit=MAX_LINE_BYTES,
        )


def check_irregular_lines(count: int, first_line: int) -> None:
    """Raise LimitError if `count` lines, from `first_line` on, are too many to list."""
    if count > MAX_IRREGULAR_LINES:
        raise LimitError(
            f"More than {MAX_IRREGULAR_LINES:,} lines do not fit the table, starting at line "
            f"{first_line:,}. Save the table on its own, or choose its separator and header.",
            size=count,
            limit=MAX_IRREGULAR_LINES,
        )
