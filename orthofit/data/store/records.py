"""The two JSON files of an upload: `about.json` and `options.json`."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from orthofit.data.options import ReadOptions

from . import filesystem

ABOUT_FILE, OPTIONS_FILE = "about.json", "options.json"


@dataclass(frozen=True)
class UploadRecord:
    """The contents of `about.json`."""

    id: str
    name: str
    expires: float  # seconds since the epoch
    size: int = 0  # bytes in `raw`, or 0 if unknown


def read_record(directory: Path) -> UploadRecord | None:
    """Return the upload's record, or None if it is missing or damaged."""
    with suppress(OSError, ValueError, TypeError, OverflowError):
        record = UploadRecord(**json.loads((directory / ABOUT_FILE).read_bytes()))
        is_valid = isinstance(record.name, str) and isinstance(record.size, int)
        is_own = filesystem.hash_name(record.id) == directory.name
        if is_valid and is_own and math.isfinite(record.expires):
            return record
    return None


def write_record(directory: Path, record: UploadRecord) -> None:
    """Write the upload's record atomically."""
    _write_json(directory / ABOUT_FILE, asdict(record))


def read_options(directory: Path) -> ReadOptions | None:
    """Return the options that the user chose, or None if they are missing or damaged."""
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        document = json.loads((directory / OPTIONS_FILE).read_bytes())
        if document["checksum"] == filesystem.hash_name(json.dumps(document["options"])):
            return create_read_options(document["options"])
    return None


def write_options(directory: Path, options: ReadOptions) -> None:
    """Write the options that the user chose atomically, with a checksum."""
    values = asdict(options)
    checksum = filesystem.hash_name(json.dumps(values))
    _write_json(directory / OPTIONS_FILE, {"options": values, "checksum": checksum})


def create_read_options(values: Mapping[str, Any]) -> ReadOptions:
    """Return the options for JSON `values`, ignoring the keys that are not fields."""
    names = values.keys() & {field.name for field in fields(ReadOptions)}
    return ReadOptions(**{name: _convert_lists(values[name]) for name in names})


def _convert_lists(value: Any) -> Any:
    return tuple(map(_convert_lists, value)) if isinstance(value, list) else value


def _write_json(path: Path, value: Any) -> None:
    with filesystem.replace_atomically(path) as partial:
        partial.write_text(json.dumps(value))
