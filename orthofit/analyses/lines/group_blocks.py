"""The tables of the groups' lines, and of the tests on their slopes."""

from orthofit.components.blocks import Block, DataTable, Heading, Stats, Text
from orthofit.components.figures.base import get_group_colour
from orthofit.components.formatting import format_fixed, format_interval, format_number
from orthofit.data.options import quote_text
from orthofit.fitting.lines import LINE_METHODS, CommonSlope
from orthofit.fitting.lines.slope_tests import TESTED_METHODS

from .blocks import format_coefficients, format_level, format_p_value
from .compute import LinesResult


def describe_slope_test(result: LinesResult, method: str) -> list[Block]:
    """Return the test of the line through all rows against the given slope."""
    if result.tested_slope is None:
        return []
    test = result.compute_slope_tests(result.comparison).get(method)
    subject = f"The {LINE_METHODS[method].short_title} slope of all rows"
    slope = result.settings.test_slope
    if test is None:
        return [Text(f"{subject} has no bounded interval to test against {slope}.", "note")]
    is_different = test.p_value < 1 - result.settings.level
    verdict = "differs from" if is_different else "is consistent with"
    return [Text(f"{subject} {verdict} {slope} (p-value {format_p_value(test.p_value)}).")]


def tabulate_groups(result: LinesResult, method: str) -> list[Block]:
    """Return a row for each group's line by `method`."""
    if not result.groups:
        return []
    interval = f"{format_level(result)} interval"
    header = ["Group", "Points", "r²", "Slope", interval, "Intercept", interval]
    if has_tests := method in TESTED_METHODS and result.tested_slope is not None:
        header.append(f"p, slope {result.settings.test_slope}")
    rows, notes = [], []
    for _, name, fit in result.groups:
        cells, texts, count = ["not fitted"], [fit.note], len(fit.rows)
        if fit.comparison:
            line, r = fit.comparison.lines[method], fit.comparison.r
            count = count if line.row_mask is None else int(line.row_mask.sum())
            cells = [format_fixed(r * r, 3) if r is not None else "none"]
            cells += format_coefficients(fit.comparison, line)
            if has_tests:
                test = result.compute_slope_tests(fit.comparison).get(method)
                cells.append(format_p_value(test.p_value) if test else "none")
            texts = [line.note, line.caution]
        rows.append([name, f"{count:,}", *cells, *[""] * (len(header) - 2 - len(cells))])
        notes += [Text(f"{quote_text(name)}: {text}", "aside") for text in texts if text]
    colours = [get_group_colour(code) for code, _, _ in result.groups]
    return [
        Heading(f"{LINE_METHODS[method].title} of each group"),
        DataTable("Groups", header, rows, colours=colours),
        *notes,
    ]


def tabulate_group_tests(result: LinesResult, method: str) -> list[Block]:
    """Return the common slope by `method`, and the tests of slope, elevation and shift."""
    if not result.groups:
        return []
    heading = Heading(f"Groups compared: {LINE_METHODS[method].short_title}")
    common = result.comparison.common_slopes.get(method)
    if common is None:
        note = "The tests need two groups that each have 3 points and some scatter."
        return [heading, Text(note, "note")]
    tests = {
        "Slope": common.slope_test,
        "Elevation": common.elevation_test,
        "Shift": common.shift_test,
    }
    rows = [
        [
            title,
            format_number(test.statistic, 3),
            f"{test.degrees_of_freedom:g}",
            format_p_value(test.p_value),
        ]
        for title, test in tests.items()
    ]
    stats = [
        ("Common slope", format_number(common.slope)),
        (f"{format_level(result)} interval", format_interval(common.slope_ci)),
    ]
    verdict = ""
    if result.tested_slope is not None and common.p_value >= 1 - result.settings.level:
        is_included = common.slope_ci[0] <= result.tested_slope <= common.slope_ci[1]
        verb = "includes" if is_included else "excludes"
        verdict = f" The common slope's interval {verb} {result.settings.test_slope}."
    if len(common.groups) < len(result.groups):
        stats.append(("Groups tested", f"{len(common.groups)} of {len(result.groups)}"))
    return [
        heading,
        Text(_describe_tests(common, 1 - result.settings.level) + verdict),
        Stats(stats),
        DataTable("Tests between groups", ["Equal", "χ²", "df", "p-value"], rows),
    ]


def _describe_tests(common: CommonSlope, alpha: float) -> str:
    if common.p_value < alpha:
        return (
            "The slopes differ, so the common slope and the tests of elevation and shift, which "
            "assume one slope, do not describe these groups."
        )
    differences = {
        (False, False): "show no difference in elevation and no shift along it",
        (True, False): "differ in elevation, with no shift along it",
        (False, True): "are shifted along it, with no difference in elevation",
        (True, True): "differ in elevation and are shifted along it",
    }[common.elevation_test.p_value < alpha, common.shift_test.p_value < alpha]
    return f"The groups are consistent with one slope, and {differences}."
