"""The translation of scripts. tests/export/test_script.py runs the results."""

import pytest

from orthofit.analyses.lines.translation import translate_program


@pytest.mark.parametrize(
    ("source", "r_text", "matlab_text"),
    [
        ("a = -b ** 2 / (c * d)", "a <- -b^2 / (c * d)", "a = -b.^2 ./ (c .* d);"),
        ("a = (-b) ** c ** d", "a <- (-b)^(c^d)", "a = (-b).^(c.^d);"),
        ("a = b - (c - d)", "a <- b - (c - d)", "a = b - (c - d);"),
        ("a = (b + 1)[c != 2]", "a <- (b + 1)[c != 2]", "a = nth(b + 1, c ~= 2);"),
        ("a = not b > 0 or True", "a <- !(b > 0) || TRUE", "a = ~(b > 0) || true;"),
    ],
)
def test_precedence_is_preserved(source, r_text, matlab_text):
    assert translate_program(source, "r") == r_text
    assert translate_program(source, "matlab") == matlab_text


def test_a_statement_outside_the_subset_is_refused():
    with pytest.raises(SyntaxError):
        translate_program("a += 1", "r")
