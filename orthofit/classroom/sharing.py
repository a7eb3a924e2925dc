"""The values of the `shared` setting that stand for a class's rows or its teacher's upload.

They resolve through the database, so they stop working when the class ends.
"""

import hashlib
import re
from dataclasses import replace

import numpy as np

from orthofit.core.cache import get_or_compute
from orthofit.data.store.uploads import Store
from orthofit.data.table import ColumnDefaults, Table
from orthofit.errors import ExpiredError

from . import open_repository
from .errors import InsufficientRowsError
from .records import ClassState, DataRow

MIN_DRAWN_ROWS = 2
_TOKEN = re.compile("class-(?P<data_token>[0-9a-f]{32})(?P<upload>-[0-9a-f]{8})?")


def is_class_token(shared: str) -> bool:
    """Return whether `shared` belongs to a class rather than to a link."""
    return _TOKEN.fullmatch(shared) is not None


def get_rows_token(state: ClassState) -> str:
    """Return the `shared` value of the class's own data."""
    return f"class-{state.data_token}"


def get_upload_token(state: ClassState) -> str:
    """Return the `shared` value of the upload that the teacher has shared."""
    return f"{get_rows_token(state)}-{hashlib.sha256(state.upload_token.encode()).hexdigest()[:8]}"


def load_class_table(store: Store, shared: str) -> Table:
    """Return the table that the class token `shared` stands for.

    Raises
    ------
    ExpiredError
        If the class has ended, or the upload is no longer shared.
    InsufficientRowsError
        If the class has typed fewer than `MIN_DRAWN_ROWS` rows.
    """
    repository, match = open_repository(store), _TOKEN.fullmatch(shared)
    state = repository.find_class(match["data_token"]) if match else None
    if state is None or match is None:
        raise ExpiredError("The class has ended, and its data were deleted.")
    if match["upload"]:
        try:
            if shared == get_upload_token(state):
                return store.get_shared_table(state.upload_token)
        except ExpiredError:
            pass
        raise ExpiredError("The teacher's file is no longer shared with the class.")
    # Results are cached by table identity, so each revision must be one object.
    return get_or_compute(
        (shared, state.data_revision),
        0,
        lambda: _build_drawable_table(state, repository.list_rows(state.code)),
    )


def build_table(state: ClassState, rows: list[DataRow]) -> Table:
    """Return the class's `rows` as a table in which every column is a measurement."""
    names = tuple(state.measurements)
    # A reader can see rows of newer measurements than those in `state`.
    values = np.array([row.values for row in rows if len(row.values) == len(names)])
    columns = dict(zip(names, values.reshape(-1, len(names)).T.copy(), strict=True))
    table = Table.from_columns("The class's data", columns, "typed in by the class")
    defaults = ColumnDefaults(columns=names, pair=names[:2], variables=names, response=names[-1])
    roles = [f"{name}=measurement" for name in names]
    return replace(table, defaults=defaults).with_overrides({"roles": roles})


def _build_drawable_table(state: ClassState, rows: list[DataRow]) -> Table:
    if len(rows) < MIN_DRAWN_ROWS or not state.measurements:
        raise InsufficientRowsError(
            f"Waiting for the class's points. They appear here once {MIN_DRAWN_ROWS} have arrived.",
            row_count=len(rows),
        )
    return build_table(state, rows)
