import io
import random
import re
from html import unescape

import numpy as np
import plotly.graph_objects as go
import pytest

from orthofit.data.examples import EXAMPLES, load_example
from orthofit.lessons.settings import PAGE_MODEL, PAGE_TITLES
from orthofit.web.callback import handle_request
from orthofit.web.panel import CONTROLS

DEGENERATE_TABLES = {
    "vertical": [[1, y, z] for y, z in [(0, 0), (1, 3), (4, 1), (2, 2), (5, 7)]],
    "three points": [[0, 0, 1], [1, 0, 3], [0, 1, 4]],
    "two points": [[0.5, 0, 1], [1, 2, 3]],
    "collinear": [[i / 2, 2 * i, -i] for i in range(6)],
    "round": [[s * (i == k) for k in range(3)] for i in range(3) for s in (1.5, -1.5)],
    "identical": [[1.5, 2, 3]] * 5,
    "huge": np.random.default_rng(1).normal(size=(9, 3)) * 1e60,
    "tiny": np.random.default_rng(1).normal(size=(9, 3)) * 1e-60,
    "far": np.random.default_rng(1).normal(size=(9, 3)) * [1, 1, 1e-3] + 5e6,
    "two columns": np.random.default_rng(1).normal(size=(9, 2)),
    "level": [[x / 2, 3] for x in (1, 4, 2, 9)],
    "wide": np.random.default_rng(1).normal(size=(4, 40)),
}
ALL_OVERLAYS = "ols=1&cone=1&axes=1&pc_z=3&open=basis&open=points&open=coefficients&open=each-m"


@pytest.fixture
def send_request(store):
    def get_reply(address, *changes, files=None):
        reply = handle_request(
            {"address": address, "changes": list(changes), "files": files}, store
        )
        assert "failure" not in reply, (address, changes)
        return reply

    return get_reply


@pytest.fixture
def upload_rows(store, send_request):
    def upload_table(rows, header=""):
        header = header or ",".join(f"v{i}" for i in range(len(rows[0])))
        data = "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()
        return send_request("", {"offer": store.add(io.BytesIO(data), "a.csv", len(data))})["files"]

    return upload_table


def get_text(reply, slot="summary"):
    return " ".join(unescape(re.sub("<[^>]+>", " ", reply["slots"].get(slot, ""))).split())


@pytest.mark.parametrize("example", EXAMPLES)
def test_every_example_opens_on_every_page(send_request, example):
    for page in list(PAGE_TITLES)[:-1]:
        reply = send_request(f"{page}?example={example}&{ALL_OVERLAYS}")
        is_supported = page != "planes" or len(load_example(example).get_default_columns()) == 3
        assert (get_text(reply, "message") == "") == is_supported
        assert bool(reply["figures"]) == is_supported


@pytest.mark.parametrize(
    "address",
    [
        *(f"{page}?example=penguins&group=sex&exclude=1&{ALL_OVERLAYS}" for page in PAGE_TITLES),
        "?robust=1&example=bush&fit=line&cone=1&centre=1&play=1&reveal=1",
        "lines?example=assays&swap=1&sweep=0.3",
        "lines?panels=1",
        "components?example=spectra",
        *(
            f"lessons?lesson={i}&step={j}&guess=1"
            for i, j in [(3, 4), (3, 5), (4, 1), (5, 1), (6, 1), (7, 2)]
        ),
    ],
)
def test_figures_are_valid_plotly(send_request, address):
    reply = send_request(address)
    figures = [go.Figure(figure) for figure in reply["figures"].values()]
    assert all(figure.data for figure in figures)
    assert figures or reply["view"] == "index"


@pytest.mark.parametrize("name", DEGENERATE_TABLES)
def test_degenerate_geometry_gets_a_picture_or_a_message(send_request, upload_rows, name):
    files = upload_rows(DEGENERATE_TABLES[name])
    assert files["upload"]
    for options in ("", "fit=line", "scale=1", "robust=1&play=1&reveal=1", "sx=1&sy=2&sweep=0"):
        for page in ["", "lines", "components", "regression"]:
            reply = send_request(f"{page}?data=file&{options}&{ALL_OVERLAYS}", files=files)
            assert reply["figures"] or get_text(reply, "message")
            assert not re.search(r"\b(nan|inf|None)\b", get_text(reply) + get_text(reply, "stage"))
    for step in ("1&step=3", "2&step=2", "3&step=6", "4&step=1", "4&step=4", "5&step=4"):
        reply = send_request(
            f"lessons?lesson={step}&guess=1&own=1&data=file&x=&y=&group=", files=files
        )
        assert reply["slots"]["lesson"]


def test_what_cannot_be_determined_is_reported_beside_the_points(send_request, upload_rows):
    collinear = send_request("?data=file", files=upload_rows(DEGENERATE_TABLES["collinear"]))
    assert "Fit a line" in get_text(collinear)
    assert "cloud" in collinear["figures"]
    assert "round" in get_text(
        send_request("?data=file", files=upload_rows(DEGENERATE_TABLES["round"]))
    )
    assert "poorly determined" in get_text(send_request("?r_xy=0&r_xz=0&n=200&seed=2"))


def test_a_two_column_file_gets_its_line(send_request, upload_rows):
    files = upload_rows([[1, 2], [2, 1], [3, 6], [4, 4], [5, 7]], "dose,effect")
    assert "effect = 1.790 dose − 1.369" in get_text(send_request("?data=file", files=files))


def test_random_addresses_and_gestures_never_fail(send_request):
    rng = random.Random(0)
    values = [
        "",
        "0",
        "1",
        "2",
        "3",
        "-1",
        "0.5",
        "7",
        "1e9",
        "nan",
        "x",
        "y",
        "z",
        "line",
        "loo",
        "%00",
        "%ff",
    ]
    values += [
        "1,2,3,4",
        "2-9",
        "*",
        "#3",
        "species",
        "penguins",
        "hald",
        "file",
        "sketch",
        "york",
        "turn",
    ]
    for _ in range(300):
        query = "&".join(
            f"{rng.choice(sorted(PAGE_MODEL.model_fields))}={rng.choice(values)}" for _ in range(6)
        )
        gesture = {
            "control": rng.choice(sorted(CONTROLS)),
            "value": rng.choice([*values, None, 1, ["x"], []]),
        }
        reply = send_request(f"{rng.choice([*PAGE_TITLES, 'nowhere'])}?{query}", gesture)
        assert (
            reply["slots"].get("stage") or reply["slots"].get("empty") or get_text(reply, "message")
        )


def test_the_game_can_be_won_on_stretched_axes(send_request):
    address = "lines?example=penguins&x=body_mass_g&y=bill_length_mm&play=1"
    assert "all but found it" in get_text(send_request(f"{address}&angle=31"))


def test_titles_in_a_scene_have_neither_tags_nor_entities(send_request, upload_rows):
    files = upload_rows(DEGENERATE_TABLES["far"], "<b>a</b>,5% & more,c")
    scene = send_request("?data=file", files=files)["figures"]["cloud"]["layout"]["scene"]
    x, y = (scene[axis]["title"]["text"] for axis in ("xaxis", "yaxis"))
    assert "<b>" not in x and x.replace("\N{ZERO WIDTH NON-JOINER}", "") == "<b>a</b>"
    assert y == "5% & more"
