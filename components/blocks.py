"""What a view is made of. `markup` renders these as HTML, and `plaintext` for a terminal.

Every string in a block is plain text, so users' names and labels need no care here.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Figure = dict[str, Any]

MAX_EQUATION_LENGTH = 90


class Block:
    """Anything that a view can show."""


@dataclass(frozen=True)
class Action:
    """A button. It applies a `change` to the settings, or has the browser `do` something."""

    label: str
    change: Mapping[str, Any] | None = None
    do: str = ""
    pressed: bool | None = None
    aria_label: str = ""  # a fuller name for screen readers


@dataclass(frozen=True)
class Heading(Block):
    """The title of the blocks that follow."""

    text: str


@dataclass(frozen=True)
class Text(Block):
    """A paragraph, with buttons at its end."""

    text: str
    style: str = ""  # "equation", "aside", "note", "error" or "code"
    actions: Sequence[Action] = ()


@dataclass(frozen=True)
class Stats(Block):
    """Pairs of a name and a value."""

    rows: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class DataTable(Block):
    """A table whose first column names each row. The page reflows it if it is too wide.

    Attributes
    ----------
    actions : sequence of Action
        One for each row, which a click anywhere on the row presses. If their labels are empty,
        the row's name is the button and no column is added.
    marked : sequence of (row, column)
        The cells to highlight.
    is_textual : bool
        Whether the cells are text, to be aligned left.
    colours : sequence of str
        For each row, the theme's colour variable of a swatch before its name.
    """

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    actions: Sequence[Action] = ()
    marked: Sequence[tuple[int, int]] = ()
    is_textual: bool = False
    colours: Sequence[str] = ()


@dataclass(frozen=True)
class Input:
    """An editable cell. An edit sends the change `{setting: [*entries, prefix + value]}`."""

    label: str  # the accessible name
    value: str
    setting: str
    entries: Sequence[str]
    prefix: str
    options: Mapping[str, str] = field(default_factory=dict)  # value -> label; empty for a text box


@dataclass(frozen=True)
class InputTable(Block):
    """A table with editable cells, whose first column names each row."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Input]]


@dataclass(frozen=True)
class Value(Block):
    """A text with an element id of its own."""

    id: str
    text: str


@dataclass(frozen=True)
class Image(Block):
    """A picture that the server serves."""

    src: str
    alt: str


@dataclass(frozen=True)
class Link(Block):
    """A link that opens in a new tab."""

    label: str
    href: str


@dataclass(frozen=True)
class Meter(Block):
    """A labelled bar, filled to `fraction`."""

    label: str
    fraction: float
    text: str


@dataclass(frozen=True)
class FormField:
    """A text box of a form."""

    label: str
    value: str = ""
    max_length: int = 40
    input_mode: str = "text"
    placeholder: str = ""


@dataclass(frozen=True)
class Form(Block):
    """Text boxes with a submit button. A browser module handles its `submit` event by `id`."""

    id: str
    fields: Sequence[FormField]
    submit_label: str


@dataclass(frozen=True)
class Buttons(Block):
    """A row of buttons."""

    actions: Sequence[Action]


@dataclass(frozen=True)
class LegendKey:
    """One entry of a legend: a shape, a colour variable of the theme, and what they mean."""

    shape: str
    colour: str
    label: str


@dataclass(frozen=True)
class Legend(Block):
    """The keys of the chart before it."""

    keys: Sequence[LegendKey]


@dataclass(frozen=True)
class Chart(Block):
    """A plotly figure. The first of a view is always drawn, and the others once they are in view.

    A click on a point sends a change if its trace's `meta` has `change` (one for all points),
    `changes` (one for each), or `click` (a setting, which gets the point's first custom datum).
    """

    id: str
    summary: str  # what the chart shows, for those who cannot see it
    build: Callable[[], Figure]
    size: str = "medium"  # "fill", "large", "medium", "small" or "tiny"


@dataclass(frozen=True)
class Fold(Block):
    """Blocks that are built only while the fold is open."""

    key: str
    title: str
    build: Callable[[], Sequence[Block]]


@dataclass(frozen=True)
class Group(Block):
    """Blocks in one element, whose CSS classes are `style`."""

    style: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class View:
    """A picture and its meaning."""

    stage: Sequence[Block]
    summary: Sequence[Block]
    collect_facts: Callable[[], Mapping[str, str]] = dict  # what a lesson's text may quote
    controls: Mapping[str, dict[str, Any] | None] = field(default_factory=dict)  # set by the result
    columns: Sequence[Block] = ()  # shown under the menus of columns
    shows_table: bool = True  # false if the picture is of simulated data


def build_card(title: str, *blocks: Block, wide: bool = False) -> Group:
    """Return `blocks` under a heading, for a grid of cards. A `wide` one spans the grid."""
    return Group("card wide" if wide else "card", [Heading(title), *blocks])


def build_equation(equation: str, terms: Sequence[tuple[str, str]], caption: str) -> list[Block]:
    """Return an equation as one line, or as a table of coefficients if it is long.

    Parameters
    ----------
    equation : str
        The whole equation.
    terms : sequence of (coefficient, name)
        Its terms, as `format_sum` takes them. The constant's name is empty.
    caption : str
        The sentence above the table, such as "y is the sum of these terms:".
    """
    if len(equation) <= MAX_EQUATION_LENGTH:
        return [Text(equation, "equation")]
    rows = [(name or "Constant", coefficient) for coefficient, name in terms]
    return [Text(caption, "equation"), DataTable("Coefficients", ("Term", "Coefficient"), rows)]


def build_svg_action(chart_id: str) -> Action:
    """Return a button that downloads the 2-D chart `chart_id` as SVG."""
    return Action("Download SVG", do=f"image:svg:{chart_id}")


def build_sheet_buttons(titles: Sequence[str]) -> list[Block]:
    """Return the Export menu's buttons for an analysis's other tables."""
    actions = [Action(title, do=f"export:sheet:{title}") for title in titles]
    return [Heading("Other tables, as CSV"), Buttons(actions)] if actions else []
