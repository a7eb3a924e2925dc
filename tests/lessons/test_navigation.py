import numpy as np
import pytest

from orthofit.lessons.cards import GAMES
from orthofit.web.navigation import load_settings

NEXT, BACK = {"turn_page": "next"}, {"turn_page": "back"}


def test_back_and_next_keep_answers(open_tab):
    tab = open_tab("lessons?lesson=4").press_button("A steeper line")
    answered = tab.reply["slots"]["lesson"]
    tab.send_changes(NEXT, NEXT).press_button("A little").send_changes(BACK, BACK)
    assert tab.reply["slots"]["lesson"] == answered
    assert load_settings(tab.send_changes(NEXT, NEXT).reply["address"])[0].guess == 2
    assert tab.send_changes({"lesson": 6, "step": 1}).reply["address"] == "lessons?lesson=6"


def test_users_file_is_carried_from_step_to_step(open_tab, share_rows):
    rows = np.random.default_rng(1).normal(size=(9, 3))
    tab = open_tab(f"lessons?lesson=1&{share_rows(rows)}").press_button("Back to the lesson's data")
    tab.press_button("Use my file in this lesson").send_changes(NEXT, NEXT, NEXT)
    assert "9 of 9" in tab.get_text("summary")
    assert "50 of 50" in tab.press_button("Back to the lesson's data").get_text("summary")


def test_question_that_the_data_cannot_support_is_skipped(open_tab, share_rows):
    tab = open_tab(f"lessons?lesson=2&step=2&{share_rows([[1.5, 2], [2.5, 4], [4.5, 8]])}")
    assert not {"Steeper", "Reveal"} & tab.list_buttons().keys()
    assert load_settings(tab.press_button("Next").reply["address"])[0].step == 3


@pytest.mark.parametrize("game", GAMES[:2], ids=lambda game: game.label)
def test_index_starts_each_game(open_tab, game):
    assert "shift" in open_tab("lessons").press_button(game.label).reply["controls"]


def test_leaving_a_lesson_keeps_only_the_users_data(open_tab):
    change = {"page": "fit", "lesson": 0, "step": 1}
    assert open_tab("lessons?lesson=2&step=8").send_changes(change).reply["address"] == ""
    tab = open_tab("lessons?lesson=1&own=1&example=rock&step=5").send_changes(change)
    assert tab.reply["address"] == "?example=rock"


def test_step_shows_only_the_charts_that_it_names(open_tab):
    assert open_tab("lessons?lesson=5&step=4").reply["figures"].keys() == {"validation"}
    summary = open_tab("lessons?lesson=1&step=8").reply["slots"]["summary"]
    assert summary.index('id="variance"') < summary.index("<dl>")
