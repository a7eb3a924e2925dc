"""The declaration of a file format."""

import re
from dataclasses import dataclass
from importlib import import_module

from orthofit.data.options import ReadOptions
from orthofit.data.table import Table

from .errors import UnsupportedFormatError


@dataclass(frozen=True)
class FileFormat:
    """A format that is either read or refused by name.

    Attributes
    ----------
    name : str
        With its article, for messages: "a LAS point cloud".
    signature : bytes
        A regular expression that matches the start of the file, or b"" if there is none.
    extensions : str
        Space-separated extensions, which decide only if no format's signature matches.
    reader : str
        "module:function", relative to `orthofit.data.readers` and imported on first use. The
        function takes the file's bytes, its name and the `ReadOptions`, and returns a `Table`.
    remedy : str
        How to export the data, for a format without a reader.
    """

    name: str
    signature: bytes
    extensions: str = ""
    reader: str = ""
    remedy: str = ""

    def match_signature(self, head: bytes) -> bool:
        """Return whether a file that starts with `head` has this format's signature."""
        return bool(self.signature and re.match(self.signature, head, re.DOTALL))

    def create_refusal(self) -> UnsupportedFormatError:
        """Return the error that names this format and the way to export from it."""
        message = f"This is {self.name}, which Orthofit does not read. {self.remedy}"
        return UnsupportedFormatError(message, format_name=self.name)

    def read(self, data: bytes, name: str, options: ReadOptions) -> Table:
        """Read a file of this format, or raise UnsupportedFormatError if it has no reader."""
        if not self.reader:
            raise self.create_refusal()
        module, function = self.reader.split(":")
        table: Table = getattr(import_module(f".{module}", __package__), function)(
            data, name, options
        )
        return table
