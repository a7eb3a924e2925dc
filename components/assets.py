"""The CSS files and ES modules of the page, and their bundling for an offline file."""

import hashlib
import re
from pathlib import Path

# Beside this package, in a clone and in a wheel alike.
ASSET_DIRECTORY = Path(__file__).parents[1] / "assets"
ENTRY_MODULE = "main.mjs"
# plotly.js with only these trace types. tools/build_plotly.sh makes it.
PLOTLY_PATH = ASSET_DIRECTORY / "vendor" / "plotly.min.js"
TRACE_TYPES = frozenset({"bar", "heatmap", "mesh3d", "scatter", "scatter3d"})

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "[^"]*/([\w-]+\.mjs)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|const|class) (\w+))", re.MULTILINE)


def read_modules() -> dict[str, bytes]:
    """Return the source of each ES module of the page by file name, with the entry module last."""
    paths = sorted(
        ASSET_DIRECTORY.glob("*.mjs"), key=lambda path: (path.name == ENTRY_MODULE, path)
    )
    return {path.name: path.read_bytes() for path in paths}


def compute_version(*contents: bytes) -> str:
    """Return a short digest of `contents`, which changes whenever one of them does."""
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:12]


def build_bundle(entry: Path) -> str:
    """Return the module `entry` and the page's modules that it imports as one classic script.

    A file that is opened from disk cannot import modules. Each module becomes a function that
    returns its exports, so imports must be named, unaliased and free of cycles.

    Parameters
    ----------
    entry : Path
        A module whose imports are all in `ASSET_DIRECTORY`.
    """
    definitions: dict[str, str] = {}

    def add_module(path: Path) -> None:
        source = path.read_text("utf-8")
        for _, name in _IMPORT.findall(source):
            if name not in definitions:
                add_module(ASSET_DIRECTORY / name)
        exports = ", ".join(name for _, name in _EXPORT.findall(source))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];', source))
        definitions[path.name] = (
            f'modules["{path.name}"] = (() => {{\n{body}return {{{exports}}};\n}})();\n'
        )

    add_module(entry)
    return f'"use strict";\n{{\nconst modules = {{}};\n{"".join(definitions.values())}}}\n'
