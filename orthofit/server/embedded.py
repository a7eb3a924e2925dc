"""The server behind `launch_app`. It prints a line when ready, and exits when its input closes."""

import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

from .launch import HOST
from .run import serve_site
from .site import Site


def main(port: int, directory: str) -> None:
    """Serve on `port`, with the store in `directory`, and delete that even if the parent dies."""
    # Child processes must not inherit the two pipes: nothing drains the output, and on Windows a
    # pending read of the input blocks a child's start.
    input_descriptor, output_descriptor = os.dup(0), os.dup(1)
    with Path(os.devnull).open() as null_file:
        os.dup2(null_file.fileno(), 0)
    os.dup2(2, 1)

    def stop_at_end_of_input() -> None:
        with suppress(OSError):
            os.write(output_descriptor, b"ready\n")
            os.read(input_descriptor, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    os.environ.update(ORTHOFIT_STORE=directory, ORTHOFIT_WORKERS="1")
    try:
        serve_site(Site(is_embeddable=True), HOST, port, stop_at_end_of_input)
    finally:
        shutil.rmtree(directory, ignore_errors=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
