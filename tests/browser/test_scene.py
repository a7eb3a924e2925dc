"""The 3-D scene. These tests cover every use of plotly's private objects."""

import re

import numpy as np
import pytest

from benchmarks.browser_driver import CALLBACK_PATH, LAPTOP, PHONE, SCENE

THUMB = "#r_xz [role=slider]"
GLPLOT = f"{SCENE}._fullLayout.scene._scene.glplot"
# [row, x, y] of each point in the window, from plotly's own matrices rather than our projection.
PROJECT_POINTS = f"""() => {{
    const plot = {SCENE}, scene = plot._fullLayout.scene._scene;
    const {{model, view, projection}} = scene.glplot.cameraParams;
    const box = plot.getBoundingClientRect();
    const multiply = (v, m) =>
        [0, 1, 2, 3].map((r) => v.reduce((s, x, c) => s + m[4 * c + r] * x, 0));
    return plot._fullData.filter((t) => t.customdata).flatMap((t) => Array.from(t.x, (_, i) => {{
        const point = [...["x", "y", "z"].map((name, k) => t[name][i] * scene.dataScale[k]), 1];
        const [x, y, , w] = [model, view, projection].reduce(multiply, point);
        const [left, top] = [box.width * (1 + x / w) / 2, box.height * (1 - y / w) / 2];
        return [t.customdata[i][0], box.left + left, box.top + top];
    }}));
}}"""
HOVER_POINTS = f"""(points) => points.map(([, clientX, clientY]) => {{
    const canvas = {SCENE}.querySelector("canvas");
    canvas.dispatchEvent(new PointerEvent("pointermove", {{clientX, clientY, bubbles: true}}));
    return {SCENE}.querySelector(".hovertext")?.textContent ?? "";
}})"""
# How many pixels are opaque and how many translucent, and how many vertices were drawn as points.
MEASURE_PICTURE = f"""() => {{
    const scene = {GLPLOT}, {{gl, canvas}} = scene, draw = gl.drawArrays;
    const counts = {{opaque: 0, translucent: 0, points: 0}};
    gl.drawArrays = (mode, first, count) => {{
        if (mode === gl.POINTS) counts.points += count;
        draw.call(gl, mode, first, count);
    }};
    scene.redraw();
    delete gl.drawArrays;
    const pixels = new Uint8Array(4 * canvas.width * canvas.height);
    gl.readPixels(0, 0, canvas.width, canvas.height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    for (let i = 3; i < pixels.length; i += 4) {{
        counts.opaque += pixels[i] === 255;
        counts.translucent += pixels[i] > 20 && pixels[i] < 50;
    }}
    return counts;
}}"""


def get_heights(tab):
    """Return each row's drawn z, by row number."""
    return tab.page.evaluate(
        f"""Object.fromEntries({SCENE}._fullData.filter((t) => t.customdata).flatMap(
            (t) => [...t.z].map((z, i) => [t.customdata[i][0], z])))"""
    )


def get_row(label):
    return int(re.match(r"Row ([\d,]+)", label)[1].replace(",", ""))


def test_the_first_screen_fits_and_requests_nothing_from_other_hosts(new_tab):
    tab, urls = new_tab(), []
    tab.page.on("request", lambda request: urls.append(request.url))
    tab.open_address("?example=textbook")
    for expected in ("−0.731 x + 0.098 y + 0.675 z = 0.087", "15.5142", "0.5570", "50 of 50"):
        assert expected in tab.get_text()
    assert "62.26%" in tab.page.text_content("#variance")
    assert [url for url in urls if not url.startswith(tab.url)] == []
    assert tab.page.locator(".modebar-btn").count() == 0

    # The very first drag holds through every kind of update, and through a reload.
    opening = tab.visit_address().get_camera_eye()
    panels = "[...document.querySelectorAll('html, #controls, #stage, #results')]"
    assert not tab.page.evaluate(f"{panels}.some((e) => e.scrollHeight > e.clientHeight + 1)")
    rotated = tab.drag_element("#cloud", 120, 40, start=(0.15, 0.2)).get_camera_eye()
    assert np.linalg.norm(np.subtract(rotated, opening)) > 0.3
    tab.press_key("ArrowLeft", THUMB).click_text("Line").press_button("New sample")
    tab.click_text("Example").click_text("Compare lines").click_text("Fit in 3-D")
    assert tab.get_camera_eye() == pytest.approx(rotated, abs=1e-6)
    tab.page.reload()
    assert tab.wait_until_idle().get_camera_eye() == pytest.approx(rotated, abs=2e-3)


def test_a_slider_step_is_one_request_one_afterplot_and_no_new_shader(tab):
    before, urls = get_heights(tab.visit_address()), []
    tab.page.evaluate(
        f"""() => {{
            const {{gl}} = {GLPLOT}, link = gl.linkProgram;
            window.counts = {{links: 0, plots: 0}};
            gl.linkProgram = (program) => (counts.links++, link.call(gl, program));
            {SCENE}.once("plotly_afterplot", () => counts.plots++);
        }}"""
    )

    def record_request(request):
        urls.append(request.url)

    tab.page.on("request", record_request)
    after = get_heights(tab.press_key("ArrowLeft", THUMB))
    tab.page.remove_listener("request", record_request)
    assert sum(url.endswith(CALLBACK_PATH) for url in urls) == 1
    assert 0 < max(abs(after[row] - before[row]) for row in before) < 0.02
    assert "r_xz=0.69" in tab.page.url
    assert tab.page.input_value("#r_xz input") == "0.69"
    assert tab.page.evaluate("counts") == {"links": 0, "plots": 1}


def test_only_the_traces_that_changed_are_rebuilt(tab):
    tab.visit_address("?example=textbook").page.evaluate(
        f"""() => {{
            window.updated = [];
            for (const object of {GLPLOT}.objects) {{
                const update = object.update;
                object.update = (trace, scales) => {{
                    updated.push(trace.mode);
                    update.call(object, trace, scales);
                }};
            }}
        }}"""
    )
    tab.send_change({"segments": False})
    assert "markers" not in tab.page.evaluate("updated")
    tab.send_change({"toggle": 3})
    assert "markers" in tab.page.evaluate("updated")


def test_an_update_in_the_middle_of_a_drag_does_not_undo_it(tab):
    tab.visit_address().page.mouse.move(400, 200)
    tab.page.mouse.down()
    tab.page.mouse.move(520, 220, steps=4)
    expected = tab.get_camera_eye()
    with tab.expect_reply():
        tab.page.evaluate("dash_clientside.set_props('r_xz', {value: 0.3})")
    assert tab.wait_until_idle().get_camera_eye() == pytest.approx(expected, abs=1e-6)
    assert "r_xz=0.3" in tab.page.url


@pytest.mark.parametrize("motion", ["reduce", "no-preference"])
def test_the_view_buttons_look_along_and_across_the_plane(tab, motion):
    tab.page.emulate_media(reduced_motion=motion)
    opening = tab.visit_address("?example=textbook").press_button("Reset view").get_camera_eye()
    normal = np.array([-0.7314, 0.0982, 0.6749])

    def measure_sine(name):
        eye = tab.press_button(name).get_camera_eye()
        direction = np.subtract(eye, tab.page.evaluate(f"[...{GLPLOT}.camera.center]"))
        return abs(direction @ normal) / np.linalg.norm(direction)

    assert measure_sine("Edge-on") == pytest.approx(0, abs=1e-3)
    assert measure_sine("Face-on") == pytest.approx(1, abs=1e-3)
    assert 0.2 < measure_sine("Reset view") < 0.5
    assert tab.get_camera_eye() == pytest.approx(opening, abs=1e-4)
    jumps = tab.page.evaluate(
        f"""() => {{
            const read = () => {SCENE}.layout.scene.camera.eye.x, before = read();
            document.querySelector('[data-do="look:face"]').click();
            return Math.abs(read() - before) > 0.1;
        }}"""
    )
    assert jumps == (motion == "reduce")


def test_spin_rotates_the_scene(tab):
    opening = tab.visit_address().get_camera_eye()
    tab.press_button("Spin").wait_until_idle().press_button("Spin")
    assert tab.get_camera_eye() != pytest.approx(opening, abs=1e-4)


def test_every_point_answers_through_the_plane_cone_and_ellipsoid(tab):
    tab.visit_address("?example=textbook&cone=1&axes=1&ols=1")
    for view in ("Reset view", "Face-on"):
        tab.press_button(view).get_camera_eye()
        points = tab.page.evaluate(PROJECT_POINTS)
        rows = list(map(get_row, tab.page.evaluate(HOVER_POINTS, points)))
        assert len(points) == 50
        assert rows == [row for row, *_ in points]
    assert tab.page.evaluate(MEASURE_PICTURE)["translucent"] > 10_000


def test_a_click_excludes_a_point_and_a_drag_does_not(tab):
    tab.visit_address("?example=textbook").get_camera_eye()
    row, x, y = tab.page.evaluate(PROJECT_POINTS)[-1]
    tab.page.mouse.move(x, y)
    assert get_row(tab.page.text_content("#cloud .hovertext")) == row
    tab.page.mouse.click(x, y)
    assert "49 of 50" in tab.wait_until_idle().get_text()
    tab.page.mouse.down()
    tab.page.mouse.move(x + 60, y, steps=3)
    tab.page.mouse.up()
    assert tab.wait_until_idle().page.url.endswith(f"exclude={row}")
    assert "15.5142" in tab.press_button("Undo").get_text()


def test_a_dense_cloud_is_whole_at_rest_and_answers_hover_and_click(tab):
    tab.visit_address("?n=200000&segments=0")
    tab.page.wait_for_function(f"() => ({MEASURE_PICTURE})().points >= 50000", polling=500)
    assert tab.page.evaluate(MEASURE_PICTURE)["opaque"] > 20_000
    points = tab.page.evaluate(f"({PROJECT_POINTS})().sort((a, b) => a[1] - b[1]).slice(0, 3)")
    assert get_row(tab.page.evaluate(HOVER_POINTS, points)[0]) == points[0][0]
    tab.page.mouse.click(*points[0][1:])
    assert "199,999 of 200,000" in tab.wait_until_idle().get_text()


@pytest.mark.parametrize("size", [LAPTOP, (1920, 1080), PHONE])
def test_the_picture_fills_the_stage_with_labels_on_every_axis(tab, size):
    tab.visit_address("?example=textbook").set_size(size).press_button("Reset view")
    tab.get_camera_eye()
    box = tab.page.locator("#cloud").bounding_box()
    corner, extent = [box["x"], box["y"]], [box["width"], box["height"]]
    points = (np.array(tab.page.evaluate(PROJECT_POINTS))[:, 1:] - corner) / extent
    assert points.min() > 0 and points.max() < 1
    assert np.ptp(points, axis=0).max() > 0.55
    labels = tab.page.locator("#cloud .scene-labels span").all_text_contents()
    assert {"x", "y", "z"} <= set(labels) and labels.count("0") == 3


def test_the_scene_is_redrawn_with_its_camera_after_a_context_loss(tab):
    tab.visit_address("?example=textbook").drag_element("#cloud", 90, 30, start=(0.15, 0.2))
    eye, picture = tab.get_camera_eye(), tab.page.evaluate(MEASURE_PICTURE)
    for _ in range(2):
        tab.page.evaluate(
            f"(window.lost = {GLPLOT}.gl).getExtension('WEBGL_lose_context').loseContext()"
        )
        is_redrawn = f"() => {SCENE}?.layout?.meta && {GLPLOT}.gl !== lost"
        tab.page.wait_for_function(is_redrawn)
        assert tab.get_camera_eye() == pytest.approx(eye, abs=1e-6)
        assert tab.page.evaluate(MEASURE_PICTURE) == pytest.approx(picture, rel=0.02)
    points = tab.page.evaluate(PROJECT_POINTS)[:1]
    assert get_row(tab.page.evaluate(HOVER_POINTS, points)[0]) == points[0][0]


def test_a_redraw_keeps_the_turntable_and_schedules_no_camera_animation(tab):
    tab.visit_address("?example=textbook")
    mode, delay = tab.page.evaluate(
        f"""async () => {{
            const plot = {SCENE}, {{view}} = plot._fullLayout.scene._scene.camera;
            await Plotly.react(plot, plot.data, {{...plot.layout, datarevision: 1}});
            return [view.getMode(), view.lastT() - performance.now()];
        }}"""
    )
    assert mode == "turntable" and delay <= 0


def test_the_page_works_without_webgl_and_with_storage_blocked(new_tab):
    tab = new_tab()
    tab.page.add_init_script(
        """const {getContext} = HTMLCanvasElement.prototype;
        HTMLCanvasElement.prototype.getContext = function (type, options) {
            return type.includes("webgl") ? null : getContext.call(this, type, options);
        };
        for (const name of ["localStorage", "sessionStorage"]) {
            const get = () => { throw new DOMException("Access is denied", "SecurityError"); };
            Object.defineProperty(window, name, {get});
        }"""
    )
    tab.open_address("?example=textbook")
    assert "WebGL" in tab.get_text("#cloud")
    assert "73.3717" in tab.click_text("Line").get_text()
    tab.press_button("Switch between light and dark")
    assert tab.page.locator("html.dark").count() == 1
    tab.upload_file("a.csv", "a,b,c\n1,2,4\n2,1,3\n5,5,1\n0,7,2\n").click_text("Compare lines")
    tab.page.go_back()
    assert "4 of 4" in tab.wait_until_idle().get_text()
