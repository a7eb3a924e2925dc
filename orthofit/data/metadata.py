"""What a file states about a column, apart from its name and its values."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ColumnMetadata:
    """Evidence that a reader passes to the column schema. Empty means that the file is silent.

    Every field is a JSON value or a tuple of them, so that the store can serialize it.
    """

    unit: str = ""  # from the format, a units row, or the cells themselves: "mm", "%"
    description: str = ""  # a long name, or a variable label
    role: str = ""  # one of the schema's roles, where the format defines it
    axis: str = ""  # "east", "north", "up", "down", "longitude" or "latitude"
    null_values: tuple[float, ...] = ()  # no-data codes that the file declares
    is_name_generated: bool = False  # the file has no name for this column
