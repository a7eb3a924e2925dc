"""Execute docs/notebook.ipynb outside the checkout, with the interpreter named in argv[1]."""

import json
import os
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "docs" / "notebook.ipynb"


def execute_notebook(interpreter):
    """Return the output data of every cell."""
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    with tempfile.TemporaryDirectory() as directory:
        kernel_directory = Path(directory, "kernels", "installed")
        kernel_directory.mkdir(parents=True)
        command = [interpreter, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        specification = {"argv": command, "display_name": "installed", "language": "python"}
        (kernel_directory / "kernel.json").write_text(json.dumps(specification))
        os.environ["JUPYTER_PATH"] = directory
        client = NotebookClient(notebook, kernel_name="installed", timeout=120)
        client.execute(cwd=directory)
    return [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]


if __name__ == "__main__":
    outputs = execute_notebook(sys.argv[1])
    html = "".join(data.get("text/html", "") for data in outputs)
    assert {"text/plain": "(25, 70)"} in outputs
    assert 'class="orthofit"' in html and "<iframe" in html
    assert any("application/vnd.plotly.v1+json" in data for data in outputs)
