import base64
from xml.etree import ElementTree

import pytest

NAME = "</script><!--<img src=x>"
FILE = f"{NAME},b,c\n" + "".join(f"{i * 3 % 17},{i * 7 % 11},{i * i % 13}\n" for i in range(30))
MEASURE_IMAGE = """async (data) => {
    const bytes = Uint8Array.from(atob(data), (c) => c.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes]));
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const green = (top, height) => {
        const {data} = canvas.getImageData(0, top, image.width, height);
        return data.filter((_, i) => i % 4 === 0 && data[i + 1] > data[i] + 80).length;
    };
    const corner = [...canvas.getImageData(0, 0, 1, 1).data];
    return {corner, scene: green(0, image.height - 80), legend: green(image.height - 60, 60)};
}"""


def test_the_report_works_offline_from_the_users_camera(tab, new_tab, tmp_path):
    tab.visit_address().upload_file("odd.csv", FILE).drag_element("#cloud", 90, 30)
    eye = tab.get_camera_eye()
    tab.download_export("export:report").save_as(tmp_path / "report.html")
    report, requests = new_tab(offline=True), []
    report.page.on("request", lambda request: requests.append(request.url))
    report.page.goto((tmp_path / "report.html").as_uri())
    report.page.wait_for_selector("body:not([aria-busy]) #variance .main-svg")
    assert report.get_camera_eye() == pytest.approx(eye, abs=0.01)
    assert NAME in report.get_text("#methods") and report.page.locator("img").count() == 0
    report.page.get_by_role("button", name="Edge-on").click()
    assert report.get_camera_eye() != pytest.approx(eye, abs=0.01)
    assert [url for url in requests if not url.startswith(("file:", "data:", "blob:"))] == []


def test_images_have_the_theme_and_the_legend(tab):
    tab.page.emulate_media(color_scheme="dark")
    tab.visit_address()
    png = tab.download_export("image:png", "Main picture").path().read_bytes()
    measured = tab.page.evaluate(MEASURE_IMAGE, base64.b64encode(png).decode())
    assert max(measured["corner"][:3]) < 60 and measured["corner"][3] == 255
    assert measured["scene"] > 200 and measured["legend"] > 50
    tab.click_text("Compare lines", "nav")
    svg = ElementTree.parse(tab.download_export("image:svg").path())
    labels = tab.page.locator("#stage .legend li").all_inner_texts()
    assert labels and set(labels) <= set(svg.getroot().itertext())


def test_an_image_of_a_dense_cloud_has_its_points(tab):
    png = tab.visit_address("?n=30000&segments=0").download_export("image:png", "Main picture")
    encoded = base64.b64encode(png.path().read_bytes()).decode()
    assert tab.page.evaluate(MEASURE_IMAGE, encoded)["scene"] > 10_000


def test_the_menu_offers_the_analysis_tables_as_csv(tab):
    tab.visit_address("components?example=penguins")
    action = tab.page.get_attribute("#sheets button", "data-do")
    assert action.startswith("export:sheet:")
    assert len(tab.download_export(action).path().read_text("utf-8-sig").splitlines()) > 4


def test_predictions_for_a_second_file_are_shown_and_downloaded(tab):
    tab.visit_address("regression?example=hald&predictors=1&predictors=2&response=5")
    names = tab.download_export("export:csv").path().read_text("utf-8-sig").split(",")[:2]
    content = f"{','.join(names)}\n1,30\n2,\n3,50\n".encode()
    with tab.page.expect_file_chooser() as chooser:
        tab.page.click('[data-do="predict"]')
    chooser.value.set_files({"name": "new.csv", "mimeType": "", "buffer": content})
    with tab.page.expect_download() as download:
        tab.page.click('[data-do="export:predictions"]')
    assert len(download.value.path().read_text("utf-8-sig").splitlines()) == 4
