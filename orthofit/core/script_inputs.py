"""The data matrix of an exported script."""

from dataclasses import dataclass, field

import numpy as np

from orthofit.fitting.arrays import Mask

from .sample import Rows, Sample
from .sheet import USED, Labels, RowColumns, get_export_index


@dataclass
class ScriptInputs:
    """The columns of a script's `data`: numbers first, then labels, then flags.

    Each `add_…` method returns the new column's index in `data`, and records its index in the
    CSV export, from which a script reads large data.
    """

    sample: Sample
    row_columns: RowColumns
    statuses: tuple[str, ...] = (USED,)  # of the rows that the script needs
    values: list[np.ndarray] = field(default_factory=list)
    export_indices: dict[str, list[int]] = field(
        default_factory=lambda: {"numbers": [], "labels": [], "flags": []}
    )

    @property
    def row_mask(self) -> Mask:
        """The points of the sample that the script receives."""
        return self._match_status("status", self.statuses)

    def add_variable(self, name: str) -> int:
        """Add a numeric column of the table, in the units in which it was fitted."""
        if export_name := self.sample.converted_names.get(name):
            return self.add_result(export_name)
        values = self.sample.table.get_column(name).values[self.sample.rows]
        return self._add("numbers", self._get_table_index(name), values)

    def add_result(self, name: str) -> int:
        """Add a numeric column of `row_columns`."""
        return self._add("numbers", self.get_result_index(name), np.asarray(self.row_columns[name]))

    def add_labels(
        self, codes: Rows, name: str, is_result: bool = False
    ) -> tuple[int, dict[int, int]]:
        """Add a label column. Also return the script's code for each value of `codes`."""
        present, first_rows = np.unique(codes[self.row_mask], return_index=True)
        recoded = np.zeros(codes.max() + 1, int)
        recoded[present[first_rows.argsort()]] = np.arange(1, len(present) + 1)
        export_index = self.get_result_index(name) if is_result else self._get_table_index(name)
        return self._add("labels", export_index, recoded[codes]), dict(enumerate(recoded.tolist()))

    def add_flag(self, name: str) -> int:
        """Add a column that is 1 where the status column `name` says "used"."""
        return self._add("flags", self.get_result_index(name), self._match_status(name, (USED,)))

    def get_result_index(self, name: str) -> int:
        """Return the index in the CSV export of a column of `row_columns`."""
        return get_export_index(self.sample.table, self.row_columns, name)

    def _get_table_index(self, name: str) -> int:
        return self.sample.table.columns.index(self.sample.table.get_column(name))

    def _match_status(self, name: str, statuses: tuple[str, ...]) -> Mask:
        status = self.row_columns[name]
        assert isinstance(status, Labels)
        return np.isin(status.levels, statuses)[status.codes]

    def _add(self, kind: str, export_index: int, values: np.ndarray) -> int:
        self.export_indices[kind].append(export_index)
        self.values.append(values)
        return len(self.values) - 1
