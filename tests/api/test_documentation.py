import doctest
from pathlib import Path

REFERENCE_PAGE = Path(__file__).parents[2] / "docs" / "library.md"


def test_the_examples_of_the_reference_page():
    result = doctest.testfile(str(REFERENCE_PAGE), module_relative=False, encoding="utf-8")
    assert result.attempted > 20
    assert result.failed == 0
