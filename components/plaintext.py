"""Blocks as text for a terminal. Charts and buttons are omitted."""

import re
from collections.abc import Iterator, Sequence

from .blocks import Block, DataTable, Fold, Group, Heading, Stats, Text


def render_text(blocks: Sequence[Block]) -> str:
    """Return `blocks` as lines of text, with tables in aligned columns."""
    # An ASCII minus, so that numbers can be pasted into other programs.
    return "\n".join(map(sanitize_line, _iter_lines(blocks))).strip().replace("−", "-")


def sanitize_line(line: str) -> str:
    """Blank out control characters, so that a column's name cannot command the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line)


def _iter_lines(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(text):
                yield from ("", text)
            case Text(text):
                yield f"  {text}"
            case Stats(rows):
                yield from _align_columns(rows, is_textual=True)
            case DataTable():
                yield from _align_columns([block.header, *block.rows], block.is_textual)
            case Fold(_, title, build):
                yield from ("", title, *_iter_lines(build()))
            case Group(_, inner):
                yield from _iter_lines(inner)


def _align_columns(rows: Sequence[Sequence[str]], is_textual: bool) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(width) if is_textual or not i else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield f"  {'  '.join(cells)}".rstrip()
