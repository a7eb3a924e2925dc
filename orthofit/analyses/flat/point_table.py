"""The table of the points that lie farthest from the fit."""

from orthofit.components.blocks import Action, Block, DataTable, Text
from orthofit.components.formatting import count_decimals, format_fixed, format_number
from orthofit.core.point_layers import find_farthest

from .result import FlatResult


def tabulate_farthest_rows(result: FlatResult, limit: int, values: bool = True) -> list[Block]:
    """Return the `limit` farthest points, each with a button that excludes it.

    With groups, a distance is from the point's own group's fit. `values` adds the coordinates.
    """
    sample, table = result.sample, result.sample.table
    indices = find_farthest(result.own_distances, limit)
    rows, is_outlier = sample.rows[indices], result.outliers[indices]
    columns = [("Row", [f"{row + 1}" for row in rows])]
    names = [table.schema.identifier, result.group]
    for name in list(dict.fromkeys(filter(None, names))) or table.list_labels()[:1]:
        columns.append((name, table.get_column(name).format_cells(rows)))
    distances = [
        format_number(distance, 3) + (" (outlier)" if flag else "")
        for distance, flag in zip(result.own_distances[indices], is_outlier, strict=True)
    ]
    marked = [(index, len(columns)) for index in is_outlier.nonzero()[0].tolist()]
    columns.append(("Distance", distances))
    for index, label in enumerate(sample.labels if values else ()):
        decimals = count_decimals(float(result.pca.sd[index])) + 2
        columns.append((label, [format_fixed(v, decimals) for v in sample.points[indices, index]]))
    actions = []
    for row, is_excluded in zip(rows.tolist(), sample.excluded_mask[indices], strict=True):
        verb = "Restore" if is_excluded else "Leave out"
        actions.append(Action(verb, {"toggle": row + 1}, aria_label=f"{verb} row {row + 1}"))
    header, cells = zip(*columns, strict=True)
    body = list(zip(*cells, strict=True))
    blocks: list[Block] = [DataTable("Points, farthest first", header, body, actions, marked)]
    if result.groups:
        blocks.append(Text(f"Each distance is from the group's own {result.noun}.", "aside"))
    if len(rows) < len(sample.points):
        note = f"The {len(rows)} farthest of {len(sample.points):,}. Export has them all."
        blocks.append(Text(note, "aside"))
    return blocks
