"""Sequences of control changes, as the page sends them."""

import io
import json
import re
from html import unescape

import pytest

from orthofit.web.callback import handle_request


@pytest.fixture
def operate(store):
    def send_controls(address, *changes, **values):
        controls = [{"control": name, "value": value} for name, value in values.items()]
        return handle_request({"address": address, "changes": [*changes, *controls]}, store)

    return send_controls


def get_text(reply, slot="summary"):
    return " ".join(unescape(re.sub("<[^>]+>", " ", reply["slots"][slot])).split())


def test_errors_add_deming_and_the_sweep_runs_between_the_ordinary_lines(operate):
    deming = operate("lines?points=1,2,2,1,3,6,4,4,5,7", sx="1", sy="2")
    assert deming["controls"]["line"]["value"] == "deming"
    assert "1.533" in get_text(deming)
    for position, slope in ((0, "1.30"), (1, "2.00")):
        assert f"Swept: {slope}" in get_text(operate(deming["address"], sweep=position), "stage")
    assert len(operate("lines?example=assays", {"panels": True})["figures"]) == 3


def test_the_fit_can_be_matched_and_then_revealed(operate):
    start = operate("?example=textbook", {"play": True})
    assert {"tilt", "turn", "shift"} <= start["controls"].keys()
    matched = operate(start["address"], tilt=47.5, turn=278)
    player_sse, best_sse = map(float, re.findall(r"\d+\.\d{4}", get_text(matched)))
    assert best_sse == 15.5142 < player_sse < 1.005 * best_sse
    assert "0.731" not in get_text(matched)
    assert "0.731" in get_text(operate(matched["address"], {"reveal": True}))


def test_components_switch_matrix_and_go_3d(operate):
    reply = operate("components?example=penguins", matrix="correlation", group="species", pc_z=3)
    assert "68.84%" in get_text(reply)
    assert "scene" in reply["figures"]["scores"]["layout"]
    assert "123 Gentoo" in get_text(reply, "stage")
    assert operate(reply["address"], keep=3)["controls"]["keep"] == {"max": 3, "value": 3}
    reply = operate(reply["address"], variables=["bill_length_mm", "body_mass_g"])
    assert (
        len(operate(reply["address"], {"variables": ["*"]})["controls"]["variables"]["value"]) == 4
    )


def test_m_does_not_carry_over_to_the_other_method(operate):
    assert "m=" not in operate("regression?m=15", method="pls")["address"]


def test_one_of_many_predictors_can_be_removed(operate):
    predictors = operate("regression?example=spectra")["controls"]["predictors"]["value"]
    assert len(predictors) == 400
    reply = operate("regression?example=spectra", predictors=predictors[1:])
    assert reply["controls"]["predictors"]["value"] == predictors[1:]
    assert len(reply["address"]) < 100


def test_an_excluded_row_that_does_not_exist_is_not_reported_as_left_out(operate):
    text = get_text(operate("?example=textbook&exclude=9999"))
    assert "50 of 50" in text and "Left out" not in text


def test_ambiguous_axes_offer_a_button_for_each_reading(store):
    rows = [
        f"{11 + i % 7 / 7.3:.4f},{46 + i % 5 / 5.7:.4f},{900 + i * i % 41 * 30}" for i in range(30)
    ]
    content = "\n".join(["x,y,z", *rows]).encode()
    offer = {"offer": store.add(io.BytesIO(content), "a.csv", len(content))}
    reply = handle_request({"address": "", "changes": [offer]}, store)
    changes = re.findall('data-change="([^"]*roles[^"]*)"', reply["slots"]["message"])
    assert len(changes) == 2
    for change in changes:
        request = reply | {"changes": [json.loads(unescape(change))]}
        assert "cloud" in handle_request(request, store)["figures"]
