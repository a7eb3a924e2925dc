"""A result's summary as HTML for a notebook, which has none of the page's styles or scripts."""

from collections.abc import Sequence
from html import escape

from orthofit.components.blocks import Block, DataTable, Fold, Group, Heading, Stats, Text

_STYLE = (
    ".orthofit h2{font-size:1.1em;margin:.8em 0 .3em}.orthofit p{margin:.3em 0;max-width:60em}"
    ".orthofit .equation{font-weight:600}.orthofit .aside{opacity:.75}"
    ".orthofit td,.orthofit th{padding:.15em .7em;text-align:right}"
)


def render_summary(blocks: Sequence[Block]) -> str:
    """Return the text and tables among `blocks`. Every string is escaped."""
    return f'<div class="orthofit"><style>{_STYLE}</style>{_render_blocks(blocks)}</div>'


def _render_blocks(blocks: Sequence[Block]) -> str:
    return "".join(map(_render_block, blocks))


def _render_block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h2>{_escape_text(block.text)}</h2>"
    if isinstance(block, Text):
        return f'<p class="{block.style}">{_escape_text(block.text)}</p>'
    if isinstance(block, Stats):
        return _render_table((), block.rows)
    if isinstance(block, DataTable):
        return _render_table(block.header, block.rows)
    if isinstance(block, Group):
        return _render_blocks(block.blocks)
    return _render_blocks(block.build()) if isinstance(block, Fold) else ""


def _render_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head = "".join(f"<th>{_escape_text(name)}</th>" for name in header)
    body = "".join(
        f"<tr><th>{_escape_text(name)}</th>"
        + "".join(f"<td>{_escape_text(cell)}</td>" for cell in cells)
        + "</tr>"
        for name, *cells in rows
    )
    head = f"<thead><tr>{head}</tr></thead>" if head else ""
    return f"<table>{head}<tbody>{body}</tbody></table>"


def _escape_text(text: str) -> str:
    """Escape HTML, and isolate dollar signs so that MathJax finds no formula between them."""
    return escape(text).replace("$", "<span>$</span>")
