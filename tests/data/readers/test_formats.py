"""The formats that are refused by name."""

import gzip

import numpy as np
import pytest

from orthofit.data.readers.dispatch import read_file
from orthofit.data.readers.errors import (
    UnsupportedFormatError,
)
from tests.data.readers.helpers import build_zip


@pytest.mark.parametrize(
    ("data", "name", "format_name"),
    [
        (b"00NMSDR20 V03-05    \n08TP0001100.5     200.5\n", "a.txt", "SDR"),
        (b"%PDF-1.7\n1 0 obj\n2 0 obj\n", "a.csv", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "a.dat", "image"),
        (b"\x80\x04\x95", "a", "pickle"),
        (b"ncols 2\nnrows 2\ncellsize 1\n1 2\n3 4\n", "a.asc", "raster"),
        (b"<html><table><tr><td>1,2,3</td></tr></table>", "a.xls", "HTML"),
        (gzip.compress(b"1,2\n3,4\n", mtime=0), "a.csv.gz", "gzip"),
        (build_zip("a.csv", "1,2\n3,4\n"), "a.zip", "zip"),
        (build_zip("word/document.xml", ""), "a.docx", "Word"),
        (np.arange(500.0).tobytes(), "a.bin", "binary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_refused_by_name(data, name, format_name):
    with pytest.raises(UnsupportedFormatError) as caught:
        read_file(data, name)
    assert format_name in caught.value.format_name
