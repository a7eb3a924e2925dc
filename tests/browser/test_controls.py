"""Controls, by mouse, keyboard and touch."""

import pytest

from benchmarks.browser_driver import CALLBACK_PATH, PHONE, SCENE

THUMB = "#r_xz [role=slider]"


def send_touch(tab, *positions):
    """Put a finger down at the first position, move it through the others, and lift it."""
    session = tab.page.context.new_cdp_session(tab.page)
    for index, (x, y) in enumerate(positions):
        event = {"type": "touchMove" if index else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", event)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    return tab.wait_until_idle()


def send_mouse(tab, *positions):
    tab.page.mouse.move(*positions[0])
    tab.page.mouse.down()
    tab.page.mouse.move(*positions[-1], steps=4)
    tab.page.mouse.up()
    return tab.wait_until_idle()


def check_sketch_editing(tab, send_gesture):
    before = tab.visit_address("lines?points=1,2,2,1,3,6,4,4,5,7,8,9").get_text()
    x, y = tab.get_centre("#lines .nsewdrag")
    start, end = (x + 90, y + 90), (x - 90, y - 90)
    added = send_gesture(tab, start).get_text()
    assert "7 of 7" in added
    moved = send_gesture(tab, start, end).get_text()
    assert "7 of 7" in moved and moved != added
    assert send_gesture(tab, end).get_text() == before


def test_the_last_position_of_a_drag_wins(tab):
    tab.visit_address().drag_element(THUMB, -130, 0, steps=20)
    value, summary = tab.page.get_attribute(THUMB, "aria-valuenow"), tab.get_text()
    assert float(value) < 0
    assert tab.get_state()["address"] == f"?r_xz={value}"
    assert tab.visit_address(f"?r_xz={value}").get_text() == summary


def test_quick_key_presses_add_up(tab):
    tab.visit_address().page.focus(THUMB)
    for key in ["ArrowLeft"] * 7 + ["ArrowRight"] * 2:
        tab.page.keyboard.press(key)
    assert tab.wait_until_idle().get_state()["address"] == "?r_xz=0.65"
    assert tab.page.input_value("#r_xz input") == "0.65"


def test_impossible_correlations_keep_the_picture(tab):
    read_data = f"JSON.stringify({SCENE}.data)"
    before = tab.visit_address("?r_xy=0.9&r_xz=0.9&r_yz=0.7").page.evaluate(read_data)
    with tab.expect_reply():
        tab.press_key("Home", "#r_yz [role=slider]")
    assert "0.62" in tab.wait_until_idle().get_text("#message")
    assert tab.page.evaluate(read_data) == before
    with tab.expect_reply():
        tab.press_key("End")
    assert tab.wait_until_idle().get_text("#message") == ""


@pytest.mark.parametrize("text", ["7", "0.123456", ""])
def test_a_sliders_box_shows_the_value_in_use(tab, text):
    tab.visit_address().page.fill("#r_xz input", text)
    tab.page.keyboard.press("Enter")
    tab.page.locator("#r_xz input").blur()
    tab.page.wait_for_function(
        """() => {
            const expected = new URLSearchParams(location.search).get("r_xz") ?? 0.7;
            const {value} = document.querySelector("#r_xz input");
            return value !== "" && Number(value) === Number(expected);
        }"""
    )
    tab.wait_until_idle()


def test_a_refused_entry_gets_a_message_and_a_good_one_applies(tab):
    assert tab.visit_address().type_text("n", "many").page.is_visible("#message .error")
    assert "200 of 200" in tab.type_text("n", "200").get_text()


def test_a_button_in_a_note_sets_its_control(tab):
    tab.visit_address("?example=penguins").press_button("Standardise variables")
    assert tab.page.is_checked("#scale input")


def test_the_keyboard_alone_reaches_the_controls_and_rotates_the_scene(tab):
    opening, reached = tab.visit_address().get_camera_eye(), []
    tab.page.focus("nav a")
    while "cloud" not in reached and len(reached) < 60:
        tab.page.keyboard.press("Tab")
        reached.append(tab.page.evaluate("document.activeElement.closest('[id]').id"))
    assert {"data", "r_xy", "r_xz", "r_yz", "fit", "robust", "cloud"} <= set(reached)
    assert tab.press_key("ArrowLeft").get_camera_eye() != pytest.approx(opening, abs=0.05)


def test_a_sketch_is_edited_by_mouse_and_keyboard(tab):
    check_sketch_editing(tab, send_mouse)
    before = tab.press_key("Tab").get_text()
    assert tab.press_key("ArrowUp", "#lines").get_text() != before
    assert "7 of 7" in tab.press_key("a").get_text()
    assert "6 of 6" in tab.press_key("Delete").get_text()


def test_touch(new_tab):
    tab = new_tab(size=PHONE, has_touch=True, is_mobile=True).open_address("lines?n=5")
    tab.page.touchscreen.tap(*tab.get_centre("#lines .scatterlayer .point >> nth=-1"))
    tab.page.get_by_text("4 of 5").wait_for()
    assert tab.wait_until_idle().page.get_by_role("button", name="Undo").bounding_box()["y"] < 844
    check_sketch_editing(tab, send_touch)

    # A vertical swipe over a slider scrolls, and a horizontal one slides.
    tab.visit_address("lines?n=50").page.locator("#n_step").scroll_into_view_if_needed()
    x, y = tab.get_centre("#n_step .dash-slider-root")
    scroll = tab.page.evaluate("scrollY")
    send_touch(tab, *((x + 60, y + 20 * step) for step in range(5)))
    tab.page.wait_for_function(f"() => scrollY < {scroll}")
    assert "50 of 50" in tab.get_text()
    tab.page.locator("#n_step").hover()  # waits until the scrolling has ended
    x, y = tab.get_centre("#n_step .dash-slider-root")
    assert "50 of 50" not in send_touch(tab, (x, y), (x - 40, y), (x - 120, y)).get_text()


def test_cancel_keeps_the_last_picture_and_resets_the_control(tab):
    before, routes = tab.visit_address().get_text(), []
    tab.page.route(f"**/{CALLBACK_PATH}", lambda route: routes.append(route), times=1)
    tab.page.click("#robust input")
    with tab.page.expect_request("**/cancel/*"):
        tab.press_button("Cancel")
    assert tab.page.is_hidden("#progress") and tab.get_text() == before
    tab.page.locator("#robust input:not(:checked)").wait_for()
    assert tab.press_button("Try again").get_state()["address"] == "?robust=1"
