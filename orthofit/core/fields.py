"""Metadata of a setting, and the conversions that follow from its type annotation."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, get_args, get_origin

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo
from pydantic_core import core_schema

from orthofit.components.controls import Control
from orthofit.components.formatting import format_series

UNCHANGED: Any = object()


@dataclass(frozen=True)
class Flag:
    """A setting's command-line flag, which is also its keyword in the DataFrame interface.

    `name` defaults to the setting's name.
    """

    help: str
    metavar: str = ""
    name: str = ""
    required: bool = False


@dataclass(frozen=True, eq=False)
class Setting:
    """Annotation of a settings field.

    Attributes
    ----------
    control : Control or tuple of Control
        The controls that edit it in the page. Every setting is also a link parameter.
    flag : Flag, optional
        Its command-line flag.
    affects_result : bool
        Whether it is part of the cache key. If not, a cached computation sees only its default.
    resets_with_table : bool
        Whether a new table restores its default.
    reset_by : tuple of str
        Settings whose change restores its default.
    report_value : object, optional
        Its value in a report, where that differs from the screen.
    """

    control: Control | tuple[Control, ...] = ()
    flag: Flag | None = None
    affects_result: bool = True
    resets_with_table: bool = False
    reset_by: tuple[str, ...] = ()
    report_value: Any = UNCHANGED


@dataclass(frozen=True, eq=False)
class DisplaySetting(Setting):
    """Annotation of a field that changes only how a result is shown."""

    affects_result: bool = False


class OneOf:
    """Annotation that restricts a string to options known only at run time."""

    def __init__(self, *options: str) -> None:
        self.options = options

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        return core_schema.literal_schema(list(self.options))


@dataclass(frozen=True)
class SettingField:
    """One field of a settings model, with everything that is derived from its declaration."""

    name: str
    info: FieldInfo

    @cached_property
    def setting(self) -> Setting:
        """The field's last `Setting` annotation."""
        annotations = [item for item in self.info.metadata if isinstance(item, Setting)]
        return annotations[-1] if annotations else Setting()

    @cached_property
    def controls(self) -> list[Control]:
        """The field's controls, bound to its name."""
        declared = self.setting.control
        return [
            replace(control, id=control.id or self.name, setting=self.name)
            for control in (declared if isinstance(declared, tuple) else [declared])
        ]

    @property
    def keyword(self) -> str:
        """The field's name on the command line and in the DataFrame interface."""
        flag = self.setting.flag
        return flag.name if flag and flag.name else self.name

    @property
    def option(self) -> str:
        """The flag as typed. A switch that is on by default is turned off by `--no-…`."""
        prefix = "--no-" if self.info.default is True else "--"
        return prefix + self.keyword.replace("_", "-")

    @cached_property
    def is_list(self) -> bool:
        """Whether the value is a tuple."""
        return get_origin(self.info.annotation) is tuple

    @cached_property
    def is_numeric(self) -> bool:
        """Whether the value, or each of its items, can be a number."""
        return any(leaf in (int, float) for leaf in _iterate_leaf_types(self.info.annotation))

    @cached_property
    def json_schema(self) -> dict[str, Any]:
        """The field's type and range as JSON Schema."""
        annotation: Any = Annotated[self.info.annotation, *self.info.metadata, self.name]
        return TypeAdapter(annotation).json_schema()

    @property
    def bounds(self) -> dict[str, float]:
        """The range of a numeric field, as a slider's `min` and `max`."""
        schema = self.json_schema.get("anyOf", [self.json_schema])[0]
        return {key[:3]: schema[key] for key in ("minimum", "maximum") if key in schema}

    def describe_requirement(self) -> str:
        """Return the allowed values, as the complement of "must be"."""
        return _describe_schema(self.json_schema)

    def normalize(self, value: Any) -> Any:
        """Convert text from a link, or JSON from a control, to input for pydantic.

        An empty value means the default. Lists of numbers may be separated by commas.
        """
        if value is None or (isinstance(value, str) and not value):
            return self.info.default
        if not self.is_list:
            return self._normalize_item(value)
        items = list(value) if isinstance(value, list | tuple) else [value]
        if self.is_numeric:
            items = [part for item in items for part in str(item).split(",")]
        return tuple(self._normalize_item(item) for item in items if item != "")

    def serialize(self, value: Any) -> list[str]:
        """Return the link parameter's text, once for each time that the parameter is repeated."""
        texts = [_serialize_item(item) for item in (value if self.is_list else [value])]
        return [",".join(texts)] if self.is_numeric or not texts else texts

    def _normalize_item(self, item: Any) -> Any:
        if not (self.is_numeric and isinstance(item, str)):
            return item
        try:
            return float(item.replace("−", "-"))
        except ValueError:
            return item


def _serialize_item(item: Any) -> str:
    if item is None or isinstance(item, str):
        return item or ""
    return str(int(item)) if isinstance(item, bool) else str(item).removesuffix(".0")


def _iterate_leaf_types(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _iterate_leaf_types(argument)


def _describe_schema(schema: Mapping[str, Any]) -> str:
    if "anyOf" in schema:
        options = [option for option in schema["anyOf"] if option.get("type") != "null"]
        return ", or ".join(map(_describe_schema, options))
    if "const" in schema:
        return str(schema["const"])
    if "enum" in schema:
        return format_series([option for option in schema["enum"] if option], 50, "or")
    if schema["type"] == "array":
        size = f"at most {schema['maxItems']:,} values" if "maxItems" in schema else "values"
        return f"a list of {size}, each {_describe_schema(schema['items'])}"
    if schema["type"] in ("boolean", "string"):
        return "1 or 0" if schema["type"] == "boolean" else "a short text"
    noun, style = ("whole number", ",.0f") if schema["type"] == "integer" else ("number", "g")
    words = {
        "minimum": "from",
        "exclusiveMinimum": "above",
        "maximum": "to" if "minimum" in schema else "and at most",
        "exclusiveMaximum": "and below",
    }
    limits = [f"{word} {schema[key]:{style}}" for key, word in words.items() if key in schema]
    return " ".join(["a", noun, *limits])
