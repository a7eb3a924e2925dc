import json
from xml.etree import ElementTree

from orthofit.components import blocks
from orthofit.components.markup import Renderer
from orthofit.components.plaintext import render_text

MARKUP = '<b a="1">&'


def parse_blocks(*items, opened=()):
    return ElementTree.fromstring(f"<div>{Renderer(opened).render(items)}</div>")


def test_every_block_escapes_its_text():
    cell = blocks.Input(MARKUP, MARKUP, "units", [MARKUP], MARKUP)
    menu = blocks.Input(MARKUP, MARKUP, "units", [], "", {MARKUP: MARKUP})
    action = blocks.Action(MARKUP, {"group": MARKUP}, do=MARKUP, aria_label=MARKUP)
    html = Renderer(()).render(
        [
            blocks.Heading(MARKUP),
            blocks.Text(MARKUP, actions=[action]),
            blocks.Text(f"y = 2 ({MARKUP} − 1) + 3", "equation"),
            blocks.Stats([(MARKUP, MARKUP)]),
            blocks.DataTable(MARKUP, [MARKUP] * 2, [[MARKUP] * 2], [action], [(0, 1)]),
            blocks.InputTable(MARKUP, [MARKUP] * 3, [[MARKUP, cell, menu]]),
            blocks.Legend([blocks.LegendKey("circle", "ink", MARKUP)]),
            blocks.Value("size", MARKUP),
            blocks.Image(MARKUP, MARKUP),
            blocks.Link(MARKUP, MARKUP),
            blocks.Meter(MARKUP, 0.5, MARKUP),
            blocks.Form("row", [blocks.FormField(MARKUP, MARKUP, placeholder=MARKUP)], MARKUP),
            *blocks.build_sheet_buttons([MARKUP]),
        ]
    )
    assert "<b " not in html and 'a="1"' not in html


def test_actions_without_labels_make_the_row_names_buttons():
    actions = [blocks.Action("", {"plane": index}) for index in (1, 2)]
    table = blocks.DataTable("", ["Plane", "RMS"], [["A", "1"], ["B", "2"]], actions)
    root = parse_blocks(table)
    assert len(root.findall(".//thead//th")) == 2
    buttons = [(item.text, json.loads(item.get("data-change"))) for item in root.iter("button")]
    assert buttons == [("A", {"plane": 1}), ("B", {"plane": 2})]
    assert list(parse_blocks(table, opened=None).iter("button")) == []


def test_a_long_equation_becomes_a_table_of_coefficients():
    terms = [*((f"{index}.5", f"column {index}") for index in range(1, 13)), ("7", "")]
    equation = "y = " + " + ".join(map(" ".join, terms))
    *_, table = blocks.build_equation(equation, terms, "y is the sum of:")
    assert table.rows[0] == ("column 1", "1.5") and len(table.rows) == 13
    assert render_text(blocks.build_equation("y = 2 x", terms[:1], "")) == "y = 2 x"
