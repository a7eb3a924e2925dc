"""The `table.arrow` of version 0.1, which has no checksum and no separate read options."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from orthofit.data.options import ReadOptions
from orthofit.data.table import Column, DroppedLine, Table

from .records import create_read_options
from .serialization import open_mapped

MAGIC = b"ARROW1\0\0"
DECODING_ERRORS = (OSError, ValueError, TypeError, LookupError, pa.ArrowException)


def read_legacy_options(path: Path) -> ReadOptions | None:
    """Return the options that the table was read with, or None if they cannot be recovered."""
    # The schema is at both ends of the file, and either may have survived.
    for offset, open_reader in ((len(MAGIC), pa.ipc.open_stream), (0, pa.ipc.open_file)):
        with suppress(*DECODING_ERRORS), pa.OSFile(str(path)) as file:
            file.seek(offset)
            metadata = json.loads(open_reader(file).schema.metadata[b"table"])
            return create_read_options(metadata["options"])
    return None


def read_legacy_table(path: Path) -> Table | None:
    """Return the stored table, or None if the file is of another version or is malformed."""
    with suppress(*DECODING_ERRORS), open_mapped(path) as file:
        batch = pa.ipc.open_file(file).get_batch(0)
        batch.validate(full=True)
        metadata = json.loads(batch.schema.metadata[b"table"])
        arrays = dict(zip(batch.schema.names, batch.columns, strict=True))
        columns = []
        for index, (name, is_identifier) in enumerate(metadata["columns"]):
            values, cells = arrays.get(f"v{index}"), arrays.get(f"t{index}")
            columns.append(
                Column.from_labels(name, cells, batch.num_rows)
                if values is None
                else Column(name, True, np.asarray(values), cells, is_identifier)
            )
        return Table(
            metadata["name"],
            tuple(columns),
            np.asarray(arrays["lines"]),
            description=metadata["description"],
            notes=tuple(metadata["notes"]),
            options=create_read_options(metadata["options"]),
            sheets=tuple(metadata["sheets"]),
            rejected_rows=tuple(DroppedLine(*entry) for entry in metadata["set_aside"]),
            skipped_lines=tuple(DroppedLine(*entry) for entry in metadata["ignored"]),
        )
    return None
