"""Decode bytes into UTF-8 text with numbered lines."""

import io
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import chardet

from orthofit.data.limits import MAX_LINE_BYTES, check_line_length

from .errors import UnsupportedFormatError

# Among all encodings, a lone "µm" is detected as Big5.
_DETECTED_ENCODINGS = ("ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "windows-1252")
_DECODED_BLOCK_SIZE = 1 << 20  # characters


@dataclass(frozen=True)
class DecodedText:
    """UTF-8 `data` whose lines end in "\\n" and are numbered from `first_line`."""

    data: bytes
    first_line: int = 1

    def iter_lines(self, start_line: int = 0) -> Iterator[str]:
        """Yield the lines from `start_line` on, without their endings.

        Raises
        ------
        LimitError
            If a line is longer than MAX_LINE_BYTES.
        """
        stream = io.BytesIO(self.data)
        stream.seek(self.find_offset(start_line))
        while line := stream.readline(MAX_LINE_BYTES + 1):
            check_line_length(len(line))
            yield line.removesuffix(b"\n").decode(errors="replace")

    def find_offset(self, line: int) -> int:
        """Return the byte offset at which `line` starts, or the size if it is past the end."""
        stream = io.BytesIO(self.data)
        deque(islice(stream, min(max(line - self.first_line, 0), len(self.data))), maxlen=0)
        return stream.tell()

    def slice_lines(self, start_line: int, stop_line: int) -> "DecodedText":
        """Return the lines from `start_line` up to, but without, `stop_line`."""
        return DecodedText(
            self.data[self.find_offset(start_line) : self.find_offset(stop_line)], start_line
        )


def detect_encoding(data: bytes) -> str:
    """Return which of UTF-8, UTF-16 and Windows-1252 `data` is in.

    Raises
    ------
    UnsupportedFormatError
        If `data` is not text.
    """
    result = chardet.detect(data, include_encodings=_DETECTED_ENCODINGS, max_bytes=len(data) + 1)
    if result["encoding"] is None:
        raise UnsupportedFormatError(
            "This is a binary file, not a table that Orthofit reads. Export it as CSV, "
            "or choose its encoding if it is text.",
            format_name="a binary file",
        )
    return result["encoding"].lower().replace("ascii", "utf-8")


def decode_text(data: bytes, encoding: str) -> DecodedText:
    """Transcode `data`, without its byte-order mark and the end-of-file mark of DOS."""
    if encoding != "utf-8" or b"\r" in data or not data.isascii():
        codec = "utf-8-sig" if encoding == "utf-8" else encoding
        stream = io.TextIOWrapper(io.BytesIO(data), codec, errors="replace")
        data = b"".join(map(str.encode, iter(partial(stream.read, _DECODED_BLOCK_SIZE), "")))
    return DecodedText(data.removeprefix(b"\xef\xbb\xbf").removesuffix(b"\x1a"))
