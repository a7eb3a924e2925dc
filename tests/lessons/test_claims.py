"""Every step over seeds, the ends of its controls and awkward data. NumPy checks the claims."""

import re

import numpy as np
import pytest

from orthofit.lessons.loader import load_lessons
from orthofit.lessons.views.sampling_model import Experiment, SamplingResult
from orthofit.web.navigation import load_settings
from orthofit.web.panel import CONTROLS

STEPS = {
    f"lessons?lesson={lesson_number}&step={step_number}{guess}": step
    for lesson_number, lesson in enumerate(load_lessons(), 1)
    for step_number, step in enumerate(lesson.steps, 1)
    for guess in (["", "&guess=9"] if step.question else [""])
}
BODIES = (
    np.random.default_rng(3)
    .multivariate_normal([171, 172, 41], [[80, 75, 18], [75, 95, 19], [18, 19, 7]], 24)
    .round(1)
)
AWKWARD_DATA = {
    "metres then centimetres": BODIES * [0.01, 1, 1],
    "centimetres then metres": BODIES * [1, 0.01, 1],
    "one wrong unit": np.vstack([BODIES, [1.75, 176, 42]]),
    "falling": BODIES * [1, -1, 1],
    "two measurements": BODIES[:, :2],
    "two students": BODIES[:2],
    "three students": BODIES[:3],
    "one column converted": np.column_stack([BODIES[:, 0], BODIES[:, 0] * 10, BODIES[:, 2]]),
    "one constant column": BODIES * [1, 0, 1] + [0, 5.5, 0],
    "uncorrelated": [[x, y, x * y + x] for x in (1.5, 2.5, 3.5) for y in (1, 3, 5)],
    "round": [[sign * (i == k) for k in range(3)] for i in range(3) for sign in (1.5, -1.5)],
    "identical": [[1.5, 2, 3]] * 5,
}
NUMBER = r"(−?[\d,]*\.?\d+(?:e[−+]\d+)?)"


def parse_numbers(pattern, text):
    match = re.search(pattern.replace("#", NUMBER), text)
    return [float(each.replace("−", "-").replace(",", "")) for each in match.groups()]


def assert_complete(tab):
    text = tab.get_text("lesson")
    assert not re.search(r"determined|[{}]|\b(nan|inf)\b|This link", text), tab.reply["address"]


def list_extreme_values(name, props):
    props = CONTROLS[name].props | props
    if "min" in props:
        return [props["min"], props["max"]]
    return [option["value"] for option in props.get("options", [])][:3] or [1]


@pytest.mark.parametrize("address", STEPS)
def test_step_is_complete_at_the_ends_of_its_controls(open_tab, address):
    step, tab = STEPS[address], open_tab(address)
    assert_complete(tab)
    assert tab.get_text("message") == "" and tab.reply["figures"]
    assert tab.reply["address"] == address.replace("&step=1", "")
    is_answered = "guess" in address
    opening = (step.because if is_answered else step.text).split("{")[0].split()
    assert " ".join(opening) in tab.get_text("lesson")  # no condition fails on the lesson's data
    names = {*step.controls, *(step.revealed_controls if is_answered else ())}
    assert tab.reply["controls"].keys() == names - {"resample", "reveal"}
    assert not {"Move points", "Swap axes", "Beat the fit"} & tab.list_buttons().keys()
    for name, props in tab.reply["controls"].items():
        for value in list_extreme_values(name, props):
            assert_complete(open_tab(address).send_changes({"control": name, "value": value}))


@pytest.mark.parametrize("seed", [0, 1])
def test_every_step_is_complete_for_other_seeds(open_tab, seed):
    for address in STEPS:
        if load_settings(address)[0].view in (
            "lines",
            "turn",
            "units",
            "tradeoff",
            "methods",
            "sampling",
        ):
            assert_complete(open_tab(f"{address}&seed={seed}"))


@pytest.mark.parametrize("name", AWKWARD_DATA)
def test_every_step_is_complete_on_awkward_data(open_tab, share_rows, name):
    parameters = share_rows(AWKWARD_DATA[name])
    for address in STEPS:
        if load_settings(address)[0].analysis.uses_table:
            assert_complete(open_tab(f"{address}&{parameters}"))


@pytest.mark.parametrize("name", list(AWKWARD_DATA)[:5])
@pytest.mark.parametrize("x_factor", [1, 1e-4, 1e3])
def test_verdict_on_a_change_of_unit_matches_the_fit(open_tab, share_rows, name, x_factor):
    points = np.array(AWKWARD_DATA[name])[:, :2] * [x_factor, 1]

    def fit_slope(factor):
        run, rise = np.linalg.eigh(np.cov((points * [factor, 1]).T))[1][:, 1]
        return rise / run * factor

    text = open_tab(f"lessons?lesson=4&guess=9&{share_rows(points)}").get_text("lesson")
    (slope,) = parse_numbers("slope is (?:now|still) #", text)
    assert slope == pytest.approx(fit_slope(10), rel=6e-3)
    if "Answer: A flatter line" in text:
        assert abs(fit_slope(10)) < abs(fit_slope(1))
    else:
        assert fit_slope(10) == pytest.approx(fit_slope(1), rel=1e-2)
    if "almost vertically" in text:
        assert fit_slope(10) == pytest.approx(np.polyfit(*points.T, 1)[0], rel=0.12)


def test_claims_that_need_one_unit_are_dropped_for_mixed_units(open_tab, share_rows):
    mixed = share_rows(BODIES * [0.01, 1, 0.01])
    for step, claim in [("1&step=3", "straight onto the plane"), ("2&step=3", "by eye")]:
        assert claim in open_tab(f"lessons?lesson={step}&{share_rows(BODIES)}").get_text("lesson")
        assert claim not in open_tab(f"lessons?lesson={step}&{mixed}").get_text("lesson")


@pytest.mark.parametrize("step", ["5", "6&guess=2", "6&guess=2&rotation=0.4", "7", "8"])
def test_listed_eigenvectors_belong_to_the_matrix_above_them(open_tab, step):
    text = open_tab(f"lessons?lesson=3&step={step}").get_text("summary")
    matrix = np.reshape(parse_numbers(r"(?:x|Across) # # (?:y|Up) # #", text), (2, 2))
    for name in ("PC1", "PC2"):
        *vector, eigenvalue = parse_numbers(rf"{name} \(#, #\) #", text)
        assert matrix @ vector == pytest.approx(eigenvalue * np.array(vector), abs=0.03)


@pytest.mark.parametrize("seed", [0, 1, 5])
def test_variance_rises_from_the_stated_component(open_tab, client, seed):
    tab = open_tab(f"lessons?lesson=5&guess=2&seed={seed}")
    start, best = map(int, parse_numbers("From M = # on.*lowest at M = #", tab.get_text("lesson")))
    settings = load_settings(tab.reply["address"])[0]
    errors = settings.analysis.compute(None, settings, None).errors
    assert (np.diff(errors.variance["pcr"][start:]) > 0).all()
    assert 0 < best == errors.error["pcr"].argmin() < 18


def test_link_that_changes_a_held_setting_gets_no_false_text(open_tab):
    tab = open_tab("lessons?lesson=5&guess=2&signal=smallest")
    assert "Something in between" not in tab.get_text("lesson")
    assert tab.press_button("Restore the step").reply["address"] == "lessons?lesson=5&guess=2"


def test_only_cloud_c_has_a_negative_covariance(open_tab):
    text = open_tab("lessons?lesson=3&guess=3&seed=2").get_text("stage")
    assert parse_numbers("covariance is #.*covariance is #.*covariance is #", text) == [
        0.85,
        0,
        -0.85,
    ]


def test_simulated_intervals_cover_the_truth_as_lesson_7_says():
    experiment = Experiment((0, 1), 20, 0.5, "orthogonal")
    result = SamplingResult(experiment, list(range(1, 301)), 0)
    run, rise = np.linalg.eigh(np.cov(experiment.draw_sample(1).T))[1][:, 1]
    assert result.slopes[0] == pytest.approx(rise / run)
    assert 0.91 <= result.caught_mask.mean() <= 0.985  # 0.95 ± 3 standard errors
