import base64
import csv
import io
import random
import re
from functools import partial

import numpy as np
import plotly.graph_objects as go
import pytest

from benchmarks.classroom_client import ClassTab
from orthofit.classroom import limits
from orthofit.server.application import create_app
from orthofit.server.site import Site
from orthofit.web.callback import handle_request
from orthofit.web.navigation import load_settings

NEXT = {"turn_page": "next"}
NAMES = ["Height (cm)", "Arm span (cm)"]
ROWS = [[160, 158], [171.5, 173], [168, 165], [182, 186], [175, 172]]


@pytest.fixture
def start_class(store):
    def create_tabs(address, student_count=1):
        transport = partial(handle_request, store=store)
        teacher = ClassTab(transport, address).start_class()
        students = [ClassTab(transport).join_class(teacher.code) for _ in range(student_count)]
        return teacher.refresh_page(), *students

    return create_tabs


def get_settings(tab):
    return load_settings(tab.reply["address"])[0]


def get_credentials(tab):
    return {"code": tab.code, "token": tab.token}


def has_error(tab, slot="message"):
    return 'class="error"' in tab.reply["slots"].get(slot, "")


def decode_array(array):
    return np.frombuffer(base64.b64decode(array["bdata"]), array["dtype"])


def collect_rows(teacher, students, names=NAMES):
    teacher.send_gesture("open_panel", panel="data").send_gesture("collect", values=names)
    for student, row in zip(students, ROWS, strict=False):
        student.send_gesture("submit_row", values=[str(value).replace(".", ",") for value in row])
    teacher.refresh_page()


def download_rows(client, tab):
    response = client.post("/class/data", json=get_credentials(tab))
    header, *rows = csv.reader(io.StringIO(response.data.decode("utf-8-sig")))
    return header, [list(map(float, row)) for row in rows]


def test_students_follow_until_released(start_class):
    teacher, student = start_class("lessons?lesson=3&step=3")
    assert teacher.get_count("class-size") == 1
    assert student.reply["address"] == "lessons?lesson=3&step=3"
    for change in (NEXT, {"page": "lines"}, {"example": "rock"}, {"toggle": 1}):
        assert student.send_changes(change).reply["address"] == "lessons?lesson=3&step=3"
    assert "Next" not in student.list_buttons()
    teacher.send_changes(NEXT)
    assert get_settings(student.refresh_page()).step == 4

    teacher.press_button("Release students")
    student.send_changes({"page": "lines", "lesson": 0, "step": 1})
    assert student.refresh_page().reply["page"] == "lines"
    late_student = ClassTab(student.transport).join_class(teacher.code)
    assert get_settings(late_student).step == 4
    teacher.press_button("Bring students back")
    assert student.refresh_page().reply["address"] == teacher.reply["address"]


def test_students_adjustment_lasts_until_the_teacher_changes_that_setting(start_class):
    teacher, student = start_class("lessons?lesson=6&step=5")
    student.send_changes({"control": "slope", "value": -1})
    teacher.send_changes({"noise_x": 1, "camera": [1] * 9})
    assert get_settings(student.refresh_page()).get_values(["slope", "noise_x", "camera"]) == {
        "slope": -1,
        "noise_x": 1,
        "camera": (),
    }
    teacher.send_changes({"slope": 3})
    assert get_settings(student.refresh_page()).slope == 3


def test_student_cannot_use_the_teachers_gestures(start_class, client):
    teacher, student = start_class("")
    version = teacher.reply["classroom"]["version"]
    for action in ("end", "set_paced", "set_joinable", "show_votes", "share_upload", "remove_row"):
        assert has_error(student.send_gesture(action))
    assert has_error(student.send_gesture("collect", values=NAMES))
    assert client.post("/class/data", json=get_credentials(student)).status_code == 400
    assert teacher.refresh_page().reply["classroom"]["version"] == version
    assert teacher.token not in str(student.reply)


def test_status_changes_only_when_a_refresh_is_needed(start_class, client, monkeypatch):
    monkeypatch.setattr(limits, "STATUS_MAX_AGE_SECONDS", 0)
    teacher, student, other = start_class("lessons?lesson=3", 2)

    def is_stale(tab):
        status = client.post("/class/status", json=get_credentials(tab)).json
        return status["version"] != tab.reply["classroom"]["version"]

    other.press_button("Cloud A")
    assert (is_stale(teacher), is_stale(student)) == (True, False)
    teacher.send_changes(NEXT)
    assert (is_stale(teacher), is_stale(student)) == (False, True)
    assert client.post("/class/status", json={"code": teacher.code}).json == {"version": None}


def test_each_student_has_one_vote_until_the_reveal(start_class):
    teacher, first, second, late = start_class("lessons?lesson=3", 3)
    first.press_button("Cloud A").press_button("Cloud C")
    second.press_button("Cloud B")
    ClassTab(second.transport).send_gesture("join", token=second.token, values=[teacher.code])
    teacher.refresh_page()
    assert (teacher.get_count("class-vote-count"), teacher.get_count("class-size")) == (2, 3)
    assert teacher.get_vote_counts() == []
    assert teacher.press_button("Show votes").get_vote_counts() == [0, 1, 1]
    assert "verdict" not in first.refresh_page().reply["slots"]["lesson"]

    teacher.press_button("Reveal")
    assert has_error(late.press_button("Cloud C"))
    teacher.press_button("Next").press_button("Back")
    assert teacher.get_vote_counts() == [0, 1, 1]
    for student, choice in ((first, "Cloud C"), (second, "Cloud B")):
        assert f'aria-pressed="true">{choice}' in student.refresh_page().reply["slots"]["lesson"]


def test_released_students_answer_is_counted(start_class):
    teacher, student = start_class("lessons?lesson=3")
    teacher.press_button("Release students")
    assert get_settings(student.refresh_page().press_button("Cloud B")).guess == 2
    assert teacher.press_button("Show votes").get_vote_counts() == [0, 1, 0]


@pytest.mark.parametrize(
    ("address", "chart", "slider"),
    [
        ("lessons?lesson=1&step=4", "cloud", "tilt"),
        ("?fit=line&play=1&scale=1", "cloud", "tilt"),
        ("lessons?lesson=2", "lines", "angle"),
    ],
)
def test_attempts_are_drawn_and_ranked(start_class, address, chart, slider):
    teacher, *students = start_class(address, 3)
    scores = []
    for student, value in zip(students, (10, 35, 80), strict=True):
        student.send_changes({slider: 5}).send_changes({slider: value})
        scores.append(re.search(r"Your sum of squares ([\d.]+)", student.get_text("summary"))[1])
    assert teacher.refresh_page().get_count("class-attempt-count") == 3
    assert go.Figure(teacher.reply["figures"][chart]).data[0].line.color == "var(--faint)"
    assert "Ranking" not in teacher.reply["slots"]["summary"]
    reconnected = ClassTab(teacher.transport)
    reconnected.send_gesture("join", token=students[1].token, values=[teacher.code])
    assert getattr(get_settings(reconnected), slider) == 35

    assert "Your sum" not in teacher.get_text("summary")
    teacher.press_button(next(label for label in teacher.list_buttons() if "best" in label))
    students[0].send_changes({slider: 60})  # too late to count
    ranked = re.findall(
        r'scope="row">\d</th><td[^>]*>([\d.]+)<', teacher.refresh_page().reply["slots"]["summary"]
    )
    expected = sorted(map(float, scores))
    assert list(map(float, ranked[:3])) == pytest.approx(expected, rel=1e-3)
    rank = 1 + expected.index(float(scores[2]))
    assert f"number {rank}," in students[2].refresh_page().get_text("summary")


def test_projector_draws_the_students_own_line(start_class):
    teacher, student = start_class("lessons?lesson=2")
    student.send_changes({"angle": 30})
    trace = teacher.refresh_page().reply["figures"]["lines"]["data"][0]
    (x0, x1, _), (y0, y1, _) = decode_array(trace["x"]), decode_array(trace["y"])
    assert (y1 - y0) / (x1 - x0) == pytest.approx(np.tan(np.radians(30)))


def test_upload_reaches_students_only_while_shared(start_class, store):
    teacher, student = start_class("?example=rock")
    content = b"secret,b,c\n1,2,4\n2,1,3\n4,4,1\n3,7,2\n"
    teacher.send_changes({"offer": store.add(io.BytesIO(content), "marks.csv", len(content))})
    assert student.refresh_page().reply["address"] == "?example=rock"
    teacher.press_button("Share with the class")
    assert "secret" in student.refresh_page().get_text("summary")
    upload = teacher.reply["files"]["upload"]
    assert upload not in str(student.reply) and store.share(upload) not in str(student.reply)
    teacher.press_button("Stop sharing")
    assert has_error(student.refresh_page()) and "secret" not in str(student.reply)


def test_class_data_are_collected_queried_corrected_and_exported(start_class, client):
    teacher, last, *students = start_class("lessons?lesson=1", 6)
    collect_rows(teacher, students)
    assert teacher.reply["page"] == "lines" and teacher.reply["figures"]
    assert has_error(last.send_gesture("submit_row", values=["tall", "170"]), "classroom")
    last.send_gesture("submit_row", values=["1,75", "170"]).refresh_page()
    assert download_rows(client, teacher) == (NAMES, ROWS)
    last.press_button("Use 175 · 170")
    assert download_rows(client, teacher)[1] == [*ROWS, [175, 170]]
    last.send_gesture("submit_row", values=["1,75", "170"]).press_button("Keep it as typed")
    assert download_rows(client, teacher)[1] == [*ROWS, [1.75, 170]]
    assert "Check the unit: 1.75" in teacher.refresh_page().get_text("classroom")
    row_id = re.search(r"row_id&quot;:(\d+)", teacher.reply["slots"]["classroom"])[1]
    teacher.send_gesture("remove_row", row_id=int(row_id))
    assert download_rows(client, teacher)[1] == ROWS

    teacher.press_button("Stop collecting")
    assert has_error(last.send_gesture("submit_row", values=["170", "170"]))
    teacher.send_changes({"page": "lessons", "lesson": 2}).press_button("Use the class's data")
    correlation = np.corrcoef(np.transpose(ROWS))[0, 1]
    assert f"{correlation:.3f}" in last.refresh_page().get_text("lesson")
    export = client.post("/export", json={"address": teacher.reply["address"], "kind": "csv"})
    assert export.status_code == 200 and b"171.5" in export.data


def test_measurement_names_stay_text(start_class, client):
    teacher, *students = start_class("", 3)
    collect_rows(teacher, students, ["<img src=x> {n}", "=1+1"])
    teacher.send_changes({"page": "lessons", "lesson": 2, "step": 2})
    teacher.press_button("Use the class's data")
    for tab in (teacher, students[0].refresh_page()):
        assert "<img src=x>" not in str(tab.reply["slots"])
        assert "<img src=x> {n}" in tab.get_text("lesson")
    assert download_rows(client, teacher)[0][1] == "'=1+1"


def test_ending_a_class_removes_access_to_its_data(start_class):
    teacher, *students = start_class("", 3)
    collect_rows(teacher, students)
    address = teacher.reply["address"]
    teacher.press_button("End class").press_button("End class now")
    for tab in (teacher, students[0].refresh_page()):
        assert tab.reply["classroom"] is None and tab.reply["figures"] and not has_error(tab)
    outsider = ClassTab(teacher.transport, address).send_changes()
    assert has_error(outsider) and not outsider.reply["figures"]


def test_projector_shows_each_students_sample(start_class):
    teacher, absent, *students = start_class("lessons?lesson=7", 4)
    for student in students:
        student.press_button("Draw my sample").send_gesture("draw_sample")
    teacher.send_changes(NEXT)
    intervals = [
        re.search(r"Your slope (\S+)", student.get_text("summary"))[1] for student in students
    ]
    markers = teacher.reply["figures"]["sample-intervals"]["data"][1]
    assert [f"{slope:.2f}" for slope in decode_array(markers["x"])] == intervals
    assert not teacher.reply["figures"]["sample-intervals"]["layout"]["shapes"]
    teacher.press_button("Reveal")
    pattern = r"True slope \S+ Intervals that caught it \d of 3"
    tabs = (teacher, absent, *students)
    assert len({re.search(pattern, tab.refresh_page().get_text("summary"))[0] for tab in tabs}) == 1


def test_pressing_random_buttons_never_fails(start_class):
    rng, tabs = random.Random(0), start_class("lessons", 3)
    collect_rows(tabs[0], tabs[1:])
    for index in range(125):
        if index % 25 == 0:
            tabs[0].send_changes(
                {"page": "lessons", "lesson": rng.choice([1, 2, 3, 4, 7]), "step": 1}
            )
        tab = rng.choice(tabs)
        buttons = tab.list_buttons()
        labels = sorted(buttons.keys() - {"End class", "Leave"})
        tab.send_changes(*([buttons[rng.choice(labels)]] if labels else []))
        assert tab.reply["slots"]["classroom"]


@pytest.mark.parametrize(
    "names", [["id", "weight", "error"], ["x (m)", "x error (cm)", "year"], ["2", "1", "a=b"]]
)
def test_every_named_column_is_a_plain_measurement(start_class, names):
    (teacher,) = start_class("", 0)
    teacher.send_gesture("collect", values=names)
    rows = np.array([[1, 60, 2001], [2, 75, 2002], [3, 99, 2003], [4, 64, 2004], [5, 80, 2006]])
    for index, row in enumerate(rows):
        teacher.send_gesture(
            "submit_row", values=list(map(str, row)), nonce=str(index), enabled=True
        )
    teacher.send_changes({"page": "lessons", "lesson": 1, "step": 3})
    text = teacher.press_button("Use the class's data").get_text("lesson")
    expected = 4 * np.linalg.eigvalsh(np.cov(rows.T))[0]
    assert float(re.search(r"sum of squares, (\d+\.\d+)", text)[1]) == pytest.approx(
        expected, rel=1e-3
    )


def test_routes_work_under_a_proxys_prefix(start_class, store):
    (teacher,) = start_class("", 0)
    client = create_app(Site("https://example.org/orthofit/"), store).server.test_client()
    for prefix in ("", "/orthofit"):
        response = client.post(f"{prefix}/class/status", json=get_credentials(teacher))
        assert response.json["version"] == teacher.reply["classroom"]["version"]


def test_students_with_equal_settings_see_only_their_own_vote_and_files(start_class, store):
    teacher, first, second = start_class("lessons?lesson=3", 2)
    assert 'aria-pressed="true"' in first.press_button("Cloud A").reply["slots"]["lesson"]
    assert 'aria-pressed="true"' not in second.refresh_page().reply["slots"]["lesson"]
    content = b"a,b\n1,2\n2,1\n4,4\n"
    first.send_changes({"offer": store.add(io.BytesIO(content), "diary.csv", len(content))})
    teacher.send_changes({"page": "lines", "lesson": 0})
    assert first.refresh_page().reply["address"] == "lines"
    assert "diary" not in str(second.refresh_page().reply)


def test_cached_status_is_by_role_and_only_for_members(start_class, client, monkeypatch):
    monkeypatch.setattr(limits, "STATUS_MAX_AGE_SECONDS", 3600)
    tabs = start_class("")
    for tab in tabs * 2:
        status = client.post("/class/status", json=get_credentials(tab)).json
        assert status["version"] == tab.refresh_page().reply["classroom"]["version"]
    outsider = {"code": tabs[0].code, "token": "0" * 32}
    assert client.post("/class/status", json=outsider).json == {"version": None}
