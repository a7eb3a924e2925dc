"""The summary beside the picture, the tables below it, and the terminal's text."""

from orthofit.components.blocks import Block, Fold, Text
from orthofit.fitting.lines import LINE_METHODS, Line
from orthofit.fitting.lines.slope_tests import TESTED_METHODS

from .agreement_blocks import describe_bias, tabulate_agreement, tabulate_biases
from .blocks import (
    build_advice,
    describe_comparison,
    describe_line,
    format_power_law,
    tabulate_estimates,
    tabulate_sums,
)
from .compute import LinesResult
from .controls import get_focused_method
from .group_blocks import describe_slope_test, tabulate_group_tests, tabulate_groups
from .settings import LinesSettings


def get_focused_line(result: LinesResult, settings: LinesSettings) -> Line:
    """Return the line in focus."""
    lines = result.comparison.lines
    return lines[get_focused_method([LINE_METHODS[key] for key in lines], settings).key]


def build_summary(result: LinesResult, settings: LinesSettings) -> list[Block]:
    """Return the line in focus, and what the purpose adds to it."""
    focus, is_lesson = get_focused_line(result, settings), settings.page == "lessons"
    tested = focus.method if focus.method in TESTED_METHODS else TESTED_METHODS[0]
    sentence = describe_bias(result, focus) if result.agreement else describe_comparison(result)
    if result.groups:
        sentence = "This line goes through all rows, whatever their group."
    blocks = describe_line(result, focus, sentence, is_brief=is_lesson)
    blocks = tabulate_group_tests(result, tested) + blocks + describe_slope_test(result, tested)
    blocks += tabulate_agreement(result)
    if settings.effective_purpose == "compare":
        blocks += tabulate_sums(result)
    return blocks if is_lesson else [*blocks, build_advice()]


def build_tables(result: LinesResult, settings: LinesSettings) -> list[Block]:
    """Return the tables below the picture. The one that the purpose is about comes first."""
    focus = get_focused_line(result, settings)
    others = [line for line in result.comparison.lines.values() if line is not focus]
    specific = tabulate_groups(result, focus.method) + tabulate_biases(result, [focus])
    if not specific:
        return tabulate_estimates(result)

    def build_other_tables() -> list[Block]:
        return tabulate_estimates(result) + tabulate_biases(result, others)

    return [*specific, Fold("all-lines", "Every line", build_other_tables)]


def build_terminal_blocks(result: LinesResult, settings: LinesSettings) -> list[Block]:
    """Return the result as the command prints it."""
    focus = get_focused_line(result, settings)
    title = LINE_METHODS[focus.method].title
    blocks: list[Block] = [
        Text('x is "{}" and y is "{}".'.format(*result.sample.names)),
        Text(describe_comparison(result)),
    ]
    if result.agreement:
        blocks.append(Text(f"{title}: {describe_bias(result, focus)}"))
    if power_law := format_power_law(result, focus):
        blocks.append(Text(f"{title}: {power_law}"))
    blocks += tabulate_estimates(result)
    for method in TESTED_METHODS:
        blocks += describe_slope_test(result, method)
    blocks += tabulate_biases(result, list(result.comparison.lines.values()))
    blocks += tabulate_agreement(result)
    for method in dict.fromkeys([focus.method, *TESTED_METHODS]):
        blocks += tabulate_groups(result, method)
        if method in TESTED_METHODS:
            blocks += tabulate_group_tests(result, method)
    return blocks + (tabulate_sums(result) if settings.effective_purpose == "compare" else [])
