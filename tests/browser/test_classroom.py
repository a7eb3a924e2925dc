from playwright.sync_api import expect

from benchmarks.browser_driver import Tab

TIMEOUT_MS = 30_000
PHONE = {"size": (390, 844), "is_mobile": True, "has_touch": True}


def wait_for_text(tab, selector, text):
    expect(tab.page.locator(selector)).to_contain_text(text, timeout=TIMEOUT_MS)


def get_focused_text(tab):
    return tab.page.evaluate("document.activeElement.textContent")


def is_in_view(tab, selector):
    box, viewport = tab.page.locator(selector).first.bounding_box(), tab.page.viewport_size
    return box["y"] >= 0 and box["y"] + box["height"] <= viewport["height"] + 1


def test_teacher_runs_a_class_for_a_phone_and_a_rehearsal_tab(new_tab):
    teacher = new_tab(size=(1024, 768)).open_address("lessons?lesson=3").press_button("Start class")
    code = teacher.get_text("#class-code")
    student = new_tab(**PHONE).open_address("lessons")
    student.page.click("#join > summary")
    student.page.get_by_label("Class code").fill(code.lower())
    student.press_button("Join class").press_button("Cloud B")
    assert get_focused_text(student) == "Cloud B"
    assert all(is_in_view(student, part) for part in (".prose", "#twin-C", ".question"))

    rehearsal = Tab(teacher.page.context.new_page(), teacher.url).open_address(f"?class={code}")
    rehearsal.press_button("Cloud C").page.close()
    wait_for_text(teacher, "#class-vote-count", "2")
    assert teacher.page.evaluate("document.querySelector('.class-invitation img').naturalWidth")

    teacher.press_button("Present").page.reload()
    teacher.wait_until_idle().press_button("Show code").press_button("Reveal")
    assert teacher.get_text("#class-size") == "2"
    assert teacher.page.locator("html.present").count() and is_in_view(teacher, "#lesson")
    wait_for_text(student, ".verdict", "Cloud C")

    student.page.evaluate("document.body.style.minHeight = '3000px'; scrollTo(0, 900)")
    teacher.press_key("Enter")
    assert get_focused_text(teacher) == "Next"
    wait_for_text(student, ".steps", "step 2")
    assert is_in_view(student, ".prose") and is_in_view(student, "#turning")

    teacher.page.set_viewport_size({"width": 1920, "height": 1080})
    teacher.wait_until_idle()
    font_size = teacher.page.evaluate(
        "getComputedStyle(document.querySelector('.prose p')).fontSize"
    )
    assert float(font_size.removesuffix("px")) >= 28

    teacher.press_button("End class").press_button("End class now")
    expect(student.page.locator("#classroom")).to_be_hidden(timeout=TIMEOUT_MS)


def test_keyboard_keeps_its_focus_through_a_lesson(tab):
    tab.open_address("lessons?lesson=4")
    tab.page.get_by_role("button", name="A steeper line").focus()
    assert get_focused_text(tab.press_key("Enter")) == "A steeper line"
    assert get_focused_text(tab.press_key("ArrowRight")) == "Next"
    tab.press_key("PageUp")
    assert tab.get_text('.question [aria-pressed="true"]') == "A steeper line"
