from benchmarks.browser_driver import SCENE

CSV = "name,a,b,c,d\np,1,2,4,9\nq,2,1,3,7\nr,5,5,1,8\ns,0,7,2,1\nt,3,NA,6,2\nu,4,3,3,3\n"
MARKUP_NAMES = ["<b>x</b>", "<img src=x onerror=alert(1)>", "%{y} **z**"]


def test_an_upload_is_drawn_counted_and_survives_a_reload(tab):
    tab.visit_address().upload_file("data.csv", CSV)
    assert "5 of 6" in tab.get_text()
    assert "6 rows, commas" in tab.get_text("#source")
    assert '"b" is' in tab.click_text("1 row dropped").get_text("#source")
    tab.pick_option("column_1", "d")
    assert "6 of 6" in tab.get_text()
    before = tab.get_text()
    tab.page.reload()
    assert tab.wait_until_idle().get_text() == before
    assert tab.get_state()["files"]["upload"] not in tab.page.url


def test_a_bad_file_keeps_the_last_data_and_picture(tab):
    before = tab.visit_address().upload_file("data.csv", CSV).get_text()
    tab.upload_file("paper.pdf", b"%PDF-1.7\n1 0 obj\n")
    assert "PDF" in tab.get_text("#message")
    assert tab.get_text() == before
    assert tab.page.locator("#cloud canvas").count() == 1
    assert tab.press_button("Dismiss").get_text("#message") == ""
    assert tab.get_text() == before


def test_an_ambiguous_file_lets_the_user_choose(tab):
    tab.visit_address().upload_file(
        "either.txt", "a\tb\n1,234\t2.500\n3,100\t4.750\n5,200\t5.125\n"
    )
    assert "1,234" in tab.get_text("#message")
    tab.page.locator("#message button").first.click()
    assert "3 of 3" in tab.wait_until_idle().get_text()


def test_the_preview_changes_how_a_file_is_read(tab):
    tab.visit_address().upload_file("years.csv", "2001,2002,2003\n1,2,4\n2,1,3\n5,5,1\n0,7,2\n")
    tab.press_button("Preview and options")
    assert "2001,2002,2003" in tab.get_text("#preview")
    assert "5 of 5" in tab.type_text("header", "0").get_text()
    assert "4 of 4" in tab.type_text("header", "1").get_text()
    assert tab.click_text("Semicolon").page.is_visible("#message .error")
    assert "4 of 4" in tab.get_text()


def test_a_cell_of_the_column_editor_sends_its_setting_and_keeps_the_focus(tab):
    tab.visit_address().upload_file("data.csv", CSV).press_button("Preview and options")
    box = tab.page.locator("#preview input[data-input*=units]").first
    box.fill("mm")
    assert "mm" in tab.press_key("Enter").get_state()["address"]
    assert box.evaluate("box => [box.value, box === document.activeElement]") == ["mm", True]


def test_cells_can_be_pasted_and_a_file_dropped(tab):
    tab.visit_address().page.evaluate(
        """(text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            document.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
        }""",
        CSV.replace(",", "\t"),
    )
    assert "Pasted cells" in tab.wait_until_idle().get_text("#source")
    tab.page.evaluate(
        """(text) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], "dropped.csv"));
            const drop = new DragEvent("drop", {dataTransfer, bubbles: true});
            document.querySelector("header").dispatchEvent(drop);
        }""",
        CSV,
    )
    assert "dropped.csv" in tab.wait_until_idle().get_text("#source")


def test_names_and_labels_are_shown_as_typed(tab):
    rows = [f"{i}.25,{i * i % 7},{i * 5 % 11}.5,<i>{i % 2}</i>" for i in range(12)]
    tab.visit_address().upload_file(
        "<u>f</u>.csv", "\n".join([",".join([*MARKUP_NAMES, "<s>g</s>"]), *rows])
    )
    assert "<u>f</u>.csv" in tab.get_text("#source")
    tab.pick_option("group", "<s>g</s>")
    assert "<i>0</i>" in tab.get_text("#stage")
    assert MARKUP_NAMES[1] in tab.get_text()
    titles = tab.page.evaluate(f"JSON.stringify({SCENE}.layout.scene)")
    assert "<" not in titles.replace("<\N{ZERO WIDTH NON-JOINER}", "")  # which starts no tag
    tab.click_text("Components", "nav")
    assert MARKUP_NAMES[2] in tab.page.text_content("#matrix-map")
    assert tab.page.locator("main :is(b, u, s, img, i:not(.key))").count() == 0


def test_removed_data_are_gone_and_nothing_shows_in_their_place(tab):
    tab.visit_address().upload_file("data.csv", CSV).press_button("Remove my data")
    assert "50 of 50" in tab.get_text()
    tab.page.go_back()
    assert tab.wait_until_idle().page.is_visible("#message .error")
    assert tab.get_text() == ""
    assert tab.page.locator("#cloud").count() == 0


def test_going_back_shows_the_file_of_that_history_entry(tab):
    tab.visit_address().upload_file("old.csv", CSV).upload_file("new.csv", CSV + "v,9,1,1,1\n")
    tab.page.go_back()
    assert "5 of 6" in tab.wait_until_idle().get_text()
    tab.page.go_forward()
    assert "6 of 7" in tab.wait_until_idle().get_text()


def test_sharing_is_explicit_and_read_only(tab, new_tab):
    tab.visit_address().upload_file("data.csv", CSV).press_button("Copy link")
    assert "anyone who has the link" in tab.get_text("#message")
    assert "24 hours" in tab.get_text("#message")
    link = tab.press_button("Share and copy link").page.input_value("#link")
    assert tab.get_state()["files"]["upload"] not in link
    recipient = new_tab().open_address("?data=file")
    assert recipient.page.is_visible("#stage .empty")  # browsers share no upload
    recipient.visit_address(link.removeprefix(tab.url))
    assert recipient.get_text() == tab.get_text()
    assert "Remove my data" not in recipient.get_text("#source")
    recipient.send_change({"remove": True})
    assert "5 of 6" in recipient.visit_address(link.removeprefix(tab.url)).get_text()
    tab.press_button("Remove my data")
    assert "Ask for a new link" in recipient.visit_address(link.removeprefix(tab.url)).get_text(
        "#message"
    )
