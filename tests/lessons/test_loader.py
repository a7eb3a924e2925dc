import re
from pathlib import Path

import pytest

from orthofit.lessons.loader import (
    BUILT_IN_DIRECTORY,
    LessonFileError,
    get_user_directory,
    load_lessons,
    read_lesson,
)

DOCUMENTATION = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")
EXAMPLE, CHECKED_EXAMPLE = re.findall("```toml\n(.*?)```", DOCUMENTATION, re.DOTALL)
FIRST_USER_NUMBER = len(list(BUILT_IN_DIRECTORY.glob("*.toml"))) + 1


@pytest.fixture
def lesson_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("ORTHOFIT_LESSONS", str(tmp_path))
    load_lessons.cache_clear()
    yield tmp_path
    load_lessons.cache_clear()


def test_default_directory_is_under_the_users_own(monkeypatch):
    monkeypatch.delenv("ORTHOFIT_LESSONS", raising=False)
    assert get_user_directory() == Path.home() / ".orthofit" / "lessons"


def test_users_lesson_follows_the_built_in_ones_with_every_control(lesson_directory, open_tab):
    (lesson_directory / "0-outliers.toml").write_text(EXAMPLE, encoding="utf-8-sig")
    tab = open_tab(f"lessons?lesson={FIRST_USER_NUMBER}")
    (before,) = re.findall(r"by (\d[\d.]*) on average", tab.get_text("lesson"))
    (after,) = re.findall(r"now (\d+\.\d+)", tab.press_button("Shrink").get_text("lesson"))
    assert float(after) < float(before)
    assert "robust" in tab.press_button("Next").reply["controls"]


def test_users_lesson_can_name_conditions(lesson_directory, open_tab, share_rows):
    (lesson_directory / "checked.toml").write_text(CHECKED_EXAMPLE, encoding="utf-8")
    lesson, address = load_lessons()[-1], f"lessons?lesson={FIRST_USER_NUMBER}"
    (step,) = lesson.steps
    for rows, expected in [
        ([[1.5, 2], [2.5, 1], [4.5, 5]], step.text),
        ([[1.5, 200], [2.5, 100], [4.5, 500]], step.unless["has_balanced_spreads"].text),
        ([[1.5, 2], [2.5, 4], [4.5, 8]], lesson.requirements["has_scatter"]),
    ]:
        assert expected.split("{")[0] in open_tab(f"{address}&{share_rows(rows)}").get_text(
            "lesson"
        )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("answer = 2", "answer = 3"),
        ("robust = true }", "robustt = true }"),
        ("{rms}.", "{rms."),
        ("minutes = 5", "minutes = "),
        ("minutes = 5", 'minutes = 5\npicture = "../icon"'),
        ("answer = 2", 'answer = 2\nunless.is_blue.text = "No."'),
        ("answer = 2", 'answer = 2\nrequires = ["has_scatter"]'),
    ],
)
def test_invalid_lesson_is_reported_and_keeps_its_number(lesson_directory, open_tab, old, new):
    path = lesson_directory / "a.toml"
    path.write_text(EXAMPLE.replace(old, new), encoding="utf-8")
    (lesson_directory / "b.toml").write_text(EXAMPLE, encoding="utf-8")
    with pytest.raises(LessonFileError) as raised:
        read_lesson(path)
    assert raised.value.path == path
    assert path.name in open_tab(f"lessons?lesson={FIRST_USER_NUMBER}").get_text("lesson")
    assert load_lessons()[FIRST_USER_NUMBER].minutes == 5
