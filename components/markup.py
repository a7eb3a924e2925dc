"""Blocks as HTML. This is the only place that writes markup, and it escapes every string."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from html import escape

import orjson

from .blocks import (
    Action,
    Block,
    Buttons,
    Chart,
    DataTable,
    Figure,
    Fold,
    Form,
    Group,
    Heading,
    Image,
    Input,
    InputTable,
    Legend,
    Link,
    Meter,
    Stats,
    Text,
    Value,
)


@dataclass
class Renderer:
    """Renders blocks, and gathers the figures of their charts by id.

    With no `opened` it renders for a report: every fold is open, and only the buttons that
    turn the scene are kept.
    """

    opened: Container[str] | None = None
    figures: dict[str, Figure] = field(default_factory=dict)

    def render(self, blocks: Sequence[Block]) -> str:
        """Return the HTML of `blocks`."""
        return "".join(map(self._render_block, blocks))

    def _render_block(self, block: Block) -> str:
        match block:
            case Heading(text):
                return f"<h2>{escape(text)}</h2>"
            case Text(text, style, actions):
                html = _render_equation(text) if style == "equation" else escape(text)
                return f'<p class="{style}">{html}{self._render_buttons(actions, " ")}</p>'
            case Stats(rows):
                pairs = (f"<div><dt>{escape(k)}</dt><dd>{escape(v)}</dd></div>" for k, v in rows)
                return f"<dl>{''.join(pairs)}</dl>"
            case DataTable():
                return self._render_table(block)
            case InputTable(caption, header, rows):
                cells = [[_render_cell(cell) for cell in row] for row in rows]
                return _render_grid(caption, header, cells, is_textual=True)
            case Value(name, text):
                return f'<output id="{escape(name)}" aria-live="off">{escape(text)}</output>'
            case Image(source, description):
                return f'<img src="{escape(source)}" alt="{escape(description)}">'
            case Link(label, href):
                return (
                    f'<a href="{escape(href)}" target="_blank" rel="noopener">{escape(label)}</a>'
                )
            case Meter(label, fraction, text):
                return (
                    f'<div class="meter"><span>{escape(label)}</span><b>{escape(text)}</b>'
                    f'<i style="width:{100 * fraction:.0f}%"></i></div>'
                )
            case Form():
                return _render_form(block)
            case Buttons(actions):
                return f'<div class="buttons">{self._render_buttons(actions)}</div>'
            case Legend(keys):
                items = (
                    f"<li>{_render_key(key.shape, key.colour)}{escape(key.label)}</li>"
                    for key in keys
                )
                return f'<ul class="legend">{"".join(items)}</ul>'
            case Chart(name, summary, build, size):
                self.figures[name] = build()
                return (
                    f'<div id="{name}" class="chart {size}" role="img" '
                    f'aria-label="{escape(summary)}"></div>'
                )
            case Fold(key, title, build):
                is_open = self.opened is None or key in self.opened
                return (
                    f'<details id="fold-{key}" data-fold="{key}"{" open" if is_open else ""}>'
                    f"<summary>{escape(title)}</summary>{self.render(build()) if is_open else ''}"
                    "</details>"
                )
            case Group(style, blocks):
                return f'<div class="{style}">{self.render(blocks)}</div>'
        raise TypeError(f"No markup for {block}")

    def _render_buttons(self, actions: Sequence[Action], separator: str = "") -> str:
        html = ""
        for action in actions:
            if self.opened is None and not action.do.startswith(("look", "spin")):
                continue
            attributes = {
                "data-change": action.change is not None and orjson.dumps(action.change).decode(),
                "data-do": action.do,
                "aria-pressed": action.pressed is not None and str(action.pressed).lower(),
                "aria-label": action.aria_label,
            }
            markup = "".join(f' {k}="{escape(v)}"' for k, v in attributes.items() if v)
            html += f'{separator}<button type="button"{markup}>{escape(action.label)}</button>'
        return html

    def _render_table(self, table: DataTable) -> str:
        actions = table.actions if self.opened is not None else ()
        has_action_column = any(action.label for action in actions)
        rows = [[escape(cell) for cell in row] for row in table.rows]
        for row_index, column_index in table.marked:
            if 0 <= row_index < len(rows) and 0 < column_index < len(rows[row_index]):
                rows[row_index][column_index] = f"<mark>{rows[row_index][column_index]}</mark>"
        for cells, row, action in zip(rows, table.rows, actions, strict=False):
            if has_action_column:
                cells.append(self._render_buttons([action]))
            else:
                cells[0] = self._render_buttons([replace(action, label=row[0])])
        for cells, colour in zip(rows, table.colours, strict=False):
            cells[0] = _render_key("circle", colour) + cells[0]
        header = [*table.header, "Action"] if has_action_column else table.header
        return _render_grid(table.caption, header, rows, table.is_textual)


def _render_equation(text: str) -> str:
    """Return an equation that wraps between its terms rather than inside their brackets."""
    if "(" not in text:
        return escape(text)
    terms = re.split(r" (?=[+−=] )(?![^(]*\))", text)
    return " ".join(f'<span class="term">{escape(term)}</span>' for term in terms)


def _render_key(shape: str, colour: str) -> str:
    return f'<i class="key {shape}" style="color:var(--{colour})"></i>'


def _render_grid(
    caption: str, header: Sequence[str], rows: Sequence[Sequence[str]], is_textual: bool
) -> str:
    """Return a table. The cells of `rows` are HTML; `caption` and `header` are text."""
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in header)
    body = "".join(
        f'<tr><th scope="row">{name}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'
        for name, *cells in rows
    )
    return (
        f'<div class="grid{" textual" if is_textual else ""}" tabindex="0" role="group" '
        f'aria-label="{escape(caption)}"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )


def _render_cell(cell: str | Input) -> str:
    if isinstance(cell, str):
        return escape(cell)
    target = {"setting": cell.setting, "entries": list(cell.entries), "prefix": cell.prefix}
    encoded = escape(orjson.dumps(target).decode())
    attributes = f'aria-label="{escape(cell.label)}" data-input="{encoded}"'
    if not cell.options:
        return f'<input type="text" {attributes} value="{escape(cell.value)}" autocomplete="off">'
    options = "".join(
        f'<option value="{escape(value)}"{" selected" if value == cell.value else ""}>'
        f"{escape(label)}</option>"
        for value, label in cell.options.items()
    )
    return f"<select {attributes}>{options}</select>"


def _render_form(form: Form) -> str:
    boxes = "".join(
        f'<label>{escape(box.label)}<input value="{escape(box.value)}" '
        f'maxlength="{box.max_length}" inputmode="{escape(box.input_mode)}" '
        f'placeholder="{escape(box.placeholder)}" autocomplete="off"></label>'
        for box in form.fields
    )
    return (
        f'<form id="{escape(form.id)}">{boxes}<button>{escape(form.submit_label)}</button></form>'
    )
