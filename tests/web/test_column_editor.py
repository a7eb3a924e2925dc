"""Corrections to the schema, through the page's request and the command line."""

import io
import json
from html import unescape

import numpy as np
import pytest

from orthofit import cli
from orthofit.analyses.flat import ANALYSIS
from orthofit.components.blocks import Buttons, Input
from orthofit.data.table import Table
from orthofit.errors import SettingsError
from orthofit.web.callback import handle_request
from orthofit.web.column_editor import PAGE_SIZE, build_column_editor

A, B = np.random.default_rng(6).uniform(0, 50, (2, 20))
# With b east, a north and c down in centimetres, the plane dips 45° towards the east.
COLUMNS = {"a": A, "b": B, "c": 100 * B + 7, "tol": A / 90}
TABLE = Table.from_columns("t", COLUMNS)
OVERRIDES = {"roles": ["b=east", "a=north", "c=down"], "units": ["m", "c=cm"]}
DEFAULTS = ANALYSIS.settings_model.get_defaults()
CSV = "\n".join(
    ["a,b,c,tol", *(",".join(map(str, row)) for row in zip(*COLUMNS.values(), strict=True))]
)


def run_fit(table=TABLE, **values):
    return ANALYSIS.run_command(table, values)


def test_flags_declare_coordinates(tmp_path, capfd):
    path = tmp_path / "t.csv"
    path.write_text(CSV)
    flags = ["--roles", *OVERRIDES["roles"], "--units", *OVERRIDES["units"]]
    assert cli.main(["fit", str(path), *flags, "--json"]) == 0
    record = json.loads(capfd.readouterr().out)
    assert (record["dip"], record["dip_direction"]) == pytest.approx((45, 90))
    assert record["schema"]["columns"][2]["evidence"]["role"]["source"] == "user"


def test_overrides_are_part_of_the_cache_key():
    assert run_fit().sample.frame is None
    assert run_fit(**OVERRIDES).sample is run_fit(**OVERRIDES).sample
    assert run_fit(**OVERRIDES).sample.names == ("b", "a", "c")
    assert run_fit().sample.names == ("a", "b", "c")


def test_library_takes_dicts():
    run = run_fit(roles={"a": "identifier"}, no_data={"b": [float(B[0]), float(B[1])]})
    assert (run.sample.names, run.sample.dropped_count) == (("b", "c", "tol"), 2)


@pytest.mark.parametrize(
    ("names", "roles", "expected"),
    [
        ("x y top", ["top=up"], {"east": "x", "north": "y", "up": "top"}),
        ("x y z", ["x=north", "y=east"], {"east": "y", "north": "x", "up": "z"}),
        ("x y z", ["z=down"], {"east": "x", "north": "y", "down": "z"}),
        ("x y z", ["z=measurement"], None),
        ("1 2 3", ["1=north"], {"east": "2", "north": "1", "up": "3"}),
        ("1 2 3", ["1=up"], {"east": "2", "north": "3", "up": "1"}),
        ("1 2 3", ["3=measurement"], None),
        ("a b c", ["a=east", "b=east", "c=up"], None),
    ],
)
def test_declared_axes_combine_with_inferred_ones(names, roles, expected):
    table = Table.from_columns("t", dict(zip(names.split(), (A, B, A + B), strict=True)))
    assert run_fit(table, roles=roles).sample.to_record()["schema"]["frame"] == expected


def test_detected_no_data_can_be_kept():
    points = np.vstack([np.column_stack([A, B, A + 500]), np.zeros((2, 3)), [1, 1, -999]])
    table = Table.from_columns("t", dict(zip("xyz", points.T, strict=True)))
    assert run_fit(table).sample.dropped_count == 3
    assert run_fit(table, no_data=[str(A[0])]).sample.dropped_count == 4
    assert run_fit(table, no_data=["z=7"]).sample.dropped_count == 2
    assert run_fit(table, no_data=["none"]).sample.dropped_count == 0


@pytest.mark.parametrize("prefix", ["", "a="])
def test_repeated_no_data_codes_accumulate(prefix):
    assert run_fit(no_data=[f"{prefix}{value}" for value in A[:3]]).sample.dropped_count == 3


def test_declared_uncertainty():
    schema = run_fit(error_targets=["tol=a"], error_forms=["4=2σ"]).table.schema
    assert (schema.get_uncertainty("a"), schema["tol"].error_form) == ("tol", "2sigma")


@pytest.mark.parametrize(
    ("parameter", "entry"),
    [
        ("roles", "a=sideways"),
        ("roles", "up"),
        ("roles", "absent=up"),
        ("roles", "label=up"),
        ("error_forms", "a=4sigma"),
        ("error_targets", "a=absent"),
        ("no_data", "a=inf"),
        ("units", "a=" + "m" * 30),
    ],
)
def test_invalid_override_is_refused(parameter, entry):
    with pytest.raises(SettingsError) as caught:
        run_fit(Table.from_columns("t", COLUMNS | {"label": ["u"] * 20}), **{parameter: [entry]})
    assert caught.value.parameter == parameter


def test_every_input_of_the_editor_gives_a_valid_setting():
    settings = DEFAULTS.with_input({"roles": ["tol=uncertainty"]})
    columns, uncertainties, *_ = build_column_editor(TABLE, settings)
    cells = [*columns.rows[-1], *uncertainties.rows[0]]
    inputs = [cell for cell in cells if isinstance(cell, Input)]
    assert len(inputs) == 5
    for cell in inputs:
        for value in cell.options or ["", "none", "5"]:
            changed = settings.with_input({cell.setting: [*cell.entries, cell.prefix + value]})
            assert len(getattr(changed, cell.setting)) == bool(value)
            assert len(build_column_editor(changed.apply_overrides(TABLE), changed)[0].rows) == 4


def test_editor_reaches_every_column_of_a_wide_table():
    table = Table.from_columns("t", {f"w{index}": A for index in range(2 * PAGE_SIZE + 1)})
    *_, buttons = build_column_editor(table, DEFAULTS)
    assert isinstance(buttons, Buttons)
    editor, *_ = build_column_editor(table, DEFAULTS.with_input(buttons.actions[-1].change))
    assert [row[0] for row in editor.rows] == [table.columns[-1].name]


def test_overrides_survive_reload_and_sharing_but_not_a_new_file(store):
    def send_request(address, files, *changes):
        return handle_request({"address": address, "changes": list(changes), "files": files}, store)

    def upload_table():
        return {"offer": store.add(io.BytesIO(CSV.encode()), "t.csv", len(CSV))}

    reply = send_request(
        "", None, upload_table(), OVERRIDES, {"share": True}, {"open": ["preview"]}
    )
    summary = run_fit(**OVERRIDES).sample.describe_columns()
    assert "c=cm" in unescape(reply["slots"]["preview"])
    address, files = reply["address"], reply["files"]
    for reloaded in (
        send_request(address, files),
        send_request(f"{address}&shared={files['token']}", None),
    ):
        assert summary in unescape(reloaded["slots"]["source"])
    assert "roles" not in send_request(address, files, upload_table())["address"]
