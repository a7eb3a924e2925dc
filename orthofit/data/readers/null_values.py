"""No-data codes that the lines above a table declare, as in `# NODATA_value: -1`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from orthofit.data.column import Column
from orthofit.data.schema.names import compile_pattern

_MAX_LINE_LENGTH = 400
_DECLARATION_PATTERN = (
    r"(?i)(?<![a-z])(?:no[ _-]?data|missing(?:[ _]data)?|null|dummy|_?fill(?=[ _]?value)|fehl)"
    r"(?P<noun>[ _]?(?:value|code|flag|wert|kennung))?(?:s|e)?"
    r"(?:\s+(?:is|are))?(?P<verb>\s+(?:coded|given|marked|indicated|denoted|set)\s+(?:as|by|to))?"
    r"[\s:=,;\"']+(?P<code>[-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)(?![\w%]|[.,]\d| +[a-z%])"
)


def apply_declared_nulls(columns: Sequence[Column], lines: Iterable[str]) -> list[Column]:
    """Return `columns` with the codes that the preamble `lines` declare as their `null_values`."""
    codes = []
    for line in lines:
        for match in compile_pattern(_DECLARATION_PATTERN).finditer(line[:_MAX_LINE_LENGTH]):
            code = float(match["code"].replace(",", "."))
            is_singular = match["noun"] and not match.string[match.end("noun")].isalpha()
            if code < 0 or is_singular or match["verb"]:  # "Missing values: 3" is a count.
                codes.append(code)
    return [
        replace(column, metadata=replace(column.metadata, null_values=tuple(codes)))
        if codes and column.numeric and not column.identifier
        else column
        for column in columns
    ]
