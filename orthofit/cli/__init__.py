"""The `orthofit` command. Each command imports only what it needs, so that it starts quickly."""

import gc
import os
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, and return its exit status."""
    gc.disable()  # The imports would trigger many collections that free nothing.
    from orthofit.errors import OrthofitError

    from .options import parse_arguments
    from .remedies import format_error

    arguments = None
    try:
        arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
        if arguments.command:
            from .analyse import run_command

            gc.freeze()
            gc.enable()
            run_command(arguments)
        else:
            from orthofit.server.run import run_server

            gc.enable()
            run_server(arguments.host, arguments.port, not arguments.no_browser)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except MemoryError:
        return _report_failure("There is not enough memory for that. Use fewer rows or columns.")
    except OSError as error:
        has_path = error.filename is not None
        return _report_failure(f"{error.filename}: {error.strerror}" if has_path else str(error))
    except OrthofitError as error:
        return _report_failure(format_error(error, getattr(arguments, "analysis", None)))
    finally:
        gc.enable()
    return 0


def _report_failure(message: str) -> int:
    print("orthofit:", "".join(c if c.isprintable() else " " for c in message), file=sys.stderr)
    return 2
