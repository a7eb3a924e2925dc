"""Properties of the package as a whole."""

import ast
import doctest
import pkgutil
import re
import sys
from collections import Counter
from importlib import import_module
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def parse_modules(*patterns):
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    assert paths
    return [ast.parse(path.read_text(encoding="utf-8")) for path in paths]


def list_imports(*patterns):
    names = set()
    for node in (node for tree in parse_modules(*patterns) for node in ast.walk(tree)):
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names |= {prefix + alias.name for alias in node.names}
    return names


@pytest.mark.parametrize(
    ("patterns", "forbidden"),
    [
        (("fitting/**/*.py", "orthofit/errors.py", "orthofit/data/**/*.py"), "orthofit.components"),
        (("benchmarks/**/*.py",), "tests"),
    ],
)
def test_forbidden_imports_are_absent(patterns, forbidden):
    assert [name for name in list_imports(*patterns) if name.startswith(forbidden)] == []


def test_public_class_names_are_unique():
    trees = parse_modules("orthofit/**/*.py", "components/**/*.py", "fitting/**/*.py")
    classes = [node for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    counts = Counter(node.name for node in classes if not node.name.startswith("_"))
    assert [name for name, count in counts.items() if count > 1] == []


@pytest.mark.parametrize("package_name", ["orthofit.fitting", "orthofit.components"])
def test_docstring_examples(package_name):
    package = import_module(package_name)
    modules = pkgutil.walk_packages(package.__path__, f"{package_name}.")
    results = [doctest.testmod(import_module(module.name)) for module in modules]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_every_imported_library_is_declared():
    names = list_imports("orthofit/**/*.py", "components/**/*.py", "fitting/**/*.py")
    modules = {name.partition(".")[0] for name in names} - sys.stdlib_module_names
    modules -= {"orthofit", "IPython"}  # IPython is imported only when it is the host
    declared = re.findall(r"(?m)^[\w.-]+", (ROOT / "requirements.txt").read_text())
    declared = set(map(canonicalize_name, [*declared, "pydantic-core"]))  # which pydantic pins
    distributions = packages_distributions()
    undeclared = [
        module
        for module in sorted(modules)
        if declared.isdisjoint(map(canonicalize_name, distributions.get(module, ())))
    ]
    assert undeclared == []
