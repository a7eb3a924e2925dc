"""Navigation, links, and clicks on marks and rows."""

import pytest

from benchmarks.browser_driver import PHONE


def test_back_forward_and_a_copied_link_restore_the_view(tab):
    first = tab.visit_address().get_text()
    second = tab.click_text("Line").get_text()
    tab.click_text("Components", "nav").page.go_back()
    assert tab.wait_until_idle().get_text() == second
    tab.page.go_back()
    assert tab.wait_until_idle().get_text() == first
    assert tab.page.is_checked("#fit input[value=plane]")
    tab.page.go_forward()
    assert tab.wait_until_idle().get_text() == second
    eye = tab.drag_element("#cloud", 90, 30, start=(0.15, 0.2)).get_camera_eye()
    link = tab.press_button("Copy link").page.input_value("#link")
    assert "fit=line" not in tab.click_text("Plane").page.input_value("#link")
    tab.press_key("Escape").press_button("Reset view")
    assert tab.visit_address(link.removeprefix(tab.url)).get_text() == second
    assert tab.get_camera_eye() == pytest.approx(eye, abs=2e-3)


def test_coming_back_to_a_source_keeps_its_rows_and_columns(tab):
    rows = "".join(f"{i * 3 % 7},{i * i % 11},{i * 5 % 13},{i**3 % 17}\n" for i in range(9))
    tab.visit_address("?example=textbook&exclude=4").upload_file("a.csv", "a,b,c,d\n" + rows)
    address = tab.pick_option("column_1", "d").send_change({"toggle": 2}).get_state()["address"]
    assert "49 of 50" in tab.click_text("Example").get_text()
    assert "50 of 50" in tab.click_text("Generate").get_text()
    assert "8 of 9" in tab.click_text("Your file").get_text()
    assert tab.get_state()["address"] == address
    assert "9 of 9" in tab.upload_file("b.csv", "a,b,c,d\n" + rows).get_text()


def test_a_table_row_sends_its_change(tab):
    tab.visit_address("?example=textbook").click_text("Points, farthest first")
    for _ in range(2):
        tab.page.locator("#fold-points tr:has-text('Leave out') th").first.click()
        tab.wait_until_idle()
    assert "48 of 50" in tab.get_text()
    assert "50 of 50" in tab.press_button("Restore all").get_text()


def test_a_mark_of_a_2d_chart_sends_its_change(tab):
    tab.visit_address("regression")
    with tab.expect_reply():
        point = "#validation .trace.scatter >> nth=0 >> .point >> nth=5"
        tab.page.mouse.click(*tab.get_centre(point))
    assert tab.wait_until_idle().page.get_attribute("#m [role=slider]", "aria-valuenow") == "5"


def test_a_chart_switches_between_2d_and_3d(tab):
    tab.visit_address("components?example=penguins").pick_option("pc_z", "PC3")
    assert tab.page.locator("#scores canvas").count() == 1
    tab.send_change({"pc_z": None})
    assert tab.page.locator("#scores canvas").count() == 0
    assert tab.page.locator("#scores .point").count() > 300


def test_side_charts_are_drawn_when_they_come_into_view(tab):
    tab.visit_address("lessons").set_size(PHONE).visit_address()
    assert tab.page.locator("#cloud canvas").count() == 1
    assert tab.page.locator("#variance svg").count() == 0
    tab.page.locator("#variance").scroll_into_view_if_needed()
    tab.page.locator("#variance .point").first.wait_for()


def test_the_theme_and_present_mode_restyle_the_figures(tab):
    font = "document.querySelector('#variance .js-plotly-plot').layout.font"
    before = tab.visit_address().page.evaluate(font)
    tab.page.emulate_media(color_scheme="dark")
    tab.page.wait_for_function(f"() => {font}.color !== '{before['color']}'")
    tab.press_button("Present").page.locator("#variance").scroll_into_view_if_needed()
    tab.page.wait_for_function(f"() => {font}.size > {1.1 * before['size']}")
