"""The options of `orthofit`. A command's flags are derived from its analysis's settings."""

import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from orthofit.analyses import REGISTRY
from orthofit.errors import UsageError

from .output_options import add_output_flags
from .reading import add_reading_flags

if TYPE_CHECKING:
    from orthofit.core.analysis import Analysis

SETTING_PREFIX = "setting_"
SERVER_ARGUMENT = r"--(host|port|no-browser)(=.*)?|[\d.:]+"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See {self.prog} --help.")


def parse_arguments(argv: Sequence[str]) -> Namespace:
    """Parse `argv`. For a command, the namespace has its `analysis` and its setting `values`."""
    parser = _Parser(
        prog="orthofit",
        description="Orthogonal regression and PCA. With no command, serves the app.",
    )
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="0.0.0.0 lets a class join (default: this computer only)",
    )
    parser.add_argument("--port", type=_parse_port, default=8050, help="default: 8050")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    commands = parser.add_subparsers(dest="command")
    named = [registration for registration in REGISTRY if registration.command in argv[:1]]
    # Serving needs no analysis here, and a command needs only its own.
    is_serving = all(re.fullmatch(SERVER_ARGUMENT, argument) for argument in argv)
    for registration in [] if is_serving else named or REGISTRY:
        analysis = registration.load()
        command = commands.add_parser(registration.command, help=analysis.get_command().help)
        command.set_defaults(analysis=analysis, predict=None)
        command.add_argument("file", metavar="FILE", help="a table; - reads standard input")
        _add_setting_flags(command, analysis)
        add_reading_flags(command)
        add_output_flags(command)
    arguments = parser.parse_args(argv)
    arguments.values = {
        name.removeprefix(SETTING_PREFIX): value
        for name, value in vars(arguments).items()
        if name.startswith(SETTING_PREFIX)
    }
    return arguments


def _add_setting_flags(command: ArgumentParser, analysis: "Analysis[Any, Any]") -> None:
    for field in analysis.list_flag_fields():
        flag = field.setting.flag
        assert flag is not None
        options: dict[str, Any] = {"metavar": flag.metavar or field.keyword.upper()}
        if field.info.annotation is bool:
            options = {"action": "store_false" if field.info.default else "store_true"}
        elif field.is_list:
            options |= {"nargs": "+", "action": "extend"}
        command.add_argument(
            field.option,
            dest=SETTING_PREFIX + field.name,
            default=SUPPRESS,
            required=flag.required,
            help=flag.help.replace("%", "%%"),
            **options,
        )
    if analysis.predict:
        command.add_argument("--predict", metavar="FILE", help="predict for a second file's rows")


def _parse_port(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 65535:
        raise ArgumentTypeError("must be a whole number from 1 to 65535")
    return int(text)
