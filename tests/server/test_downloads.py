import io
import re
from urllib.parse import unquote

import pytest

from orthofit.lessons.loader import load_lessons
from orthofit.web.navigation import load_settings

STEPS = [
    f"lessons?lesson={i}&step={j}"
    for i, lesson in enumerate(load_lessons(), 1)
    for j in range(1, len(lesson.steps) + 1)
]
PAGES = ["", "?play=1", "lines?data=sketch", "components", "regression"]
LINE = b"x,kind,y\n1,a,2\n2,b,4\n3,a,6\n4,b,8\n5,a,10\n"


def post_export(client, kind, address="", **fields):
    return client.post("/export", json={"kind": kind, "address": address, **fields})


def add_upload(store, content):
    return store.add(io.BytesIO(content), "dätä.csv", len(content))


def open_upload(store, content):
    upload_id = add_upload(store, content)
    store.parse(upload_id)
    return {"upload": upload_id}


def test_every_page_and_lesson_step_has_rows_and_a_report(client):
    for address in PAGES + STEPS:
        for kind in ("csv", "report"):
            with post_export(client, kind, address) as response:
                assert response.status_code == 200, (address, kind, response.text)
                name = response.headers["Content-Disposition"]
                assert re.fullmatch(r"attachment; filename=orthofit_[a-z_]+\.(csv|html)", name)


def test_simulation_has_a_workbook_but_no_script(client):
    address = next(step for step in STEPS if load_settings(step)[0].view_name == "methods")
    assert post_export(client, "xlsx", address).data.startswith(b"PK")
    assert post_export(client, "r", address).json["type"] == "UnsupportedExportError"


def test_sheet_is_exported_by_title(client):
    response = post_export(client, "sheet:Loadings", "components?example=hald")
    assert response.headers["Content-Disposition"].endswith("orthofit_components_loadings.csv")
    assert "PC1" in response.text.splitlines()[0]


@pytest.mark.parametrize(
    ("body", "error_type"),
    [
        ({"kind": "pdf"}, "SettingsError"),
        ({"kind": "sheet:\r\nnone"}, "UnsupportedExportError"),
        ({"kind": "csv", "address": "lessons"}, "UnsupportedExportError"),
        ({"kind": "csv", "address": "?data=file"}, "NoFileError"),
        ({"kind": "report", "camera": ["near"]}, "SettingsError"),
        ({"kind": "predictions", "address": "regression"}, "NoFileError"),
        ([], "SettingsError"),
    ],
)
def test_invalid_request_gets_a_typed_error(client, body, error_type):
    response = client.post("/export", json=body)
    assert (response.status_code, response.json["type"]) == (400, error_type)


def test_every_unused_line_is_listed(client, store):
    rows = "".join(f"{i},{i % 7 if i % 4 else ''}\n" for i in range(1, 1001))
    files = open_upload(store, f"# A survey\nx,y\n{rows}".encode())
    lines = post_export(client, "dropped", "?data=file", files=files).text.splitlines()
    assert [int(line.split(",")[0]) for line in lines[1:]] == [1, *range(6, 1003, 4)]


def test_predictions_are_for_the_second_file(client, store):
    files = open_upload(store, LINE) | {"second": add_upload(store, b"kind,x\na,10\nb,\nb,20\n")}
    response = post_export(
        client, "predictions", "regression?data=file&response=y&m=2", files=files
    )
    header, *rows = (line.split(",") for line in response.text.splitlines())
    values = [row[header.index('"predicted_y"')] for row in rows]
    assert [float(value or "nan") for value in values] == pytest.approx(
        [20, float("nan"), 40], nan_ok=True
    )
    assert "2 of 3" in unquote(response.headers["X-Message"])


def test_report_holds_no_id_or_token(client, store):
    files = open_upload(store, LINE)
    files["token"] = store.share(files["upload"])
    for address in ("?data=file", f"?shared={files['token']}"):
        html = post_export(client, "report", address, files=files).text
        assert "dätä.csv" in html
        assert not any(secret in html for secret in files.values())


def test_large_export_is_whole_and_leaves_no_file(client, store):
    with post_export(client, "csv", "?n=30000", job="export") as response:
        assert response.text.count("\n") == 30_001
    assert not list(store.directory.rglob("partial-*"))


def test_cancelled_export_says_so(client, store):
    assert client.post("/cancel/export").status_code == 204
    response = post_export(client, "csv", "?n=30000", job="export")
    assert (response.status_code, response.json["cancelled"]) == (409, True)
    assert not list(store.directory.rglob("partial-*"))
