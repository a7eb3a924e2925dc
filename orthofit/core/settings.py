"""The base of every settings model.

A setting is declared once, as a pydantic field annotated with `Setting`. Its validation, link
parameter, control, flag, cache key and reset rule are all derived from that field.
"""

from collections.abc import Hashable, Iterable, Mapping
from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from orthofit.components.controls import Control
from orthofit.errors import SettingsError

from .fields import SettingField


class Settings(BaseModel):
    """Immutable settings. An empty or None field means "whatever suits the data"."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_max_length=2_000,
        defer_build=True,
    )

    @classmethod
    @cache
    def get_fields(cls) -> dict[str, SettingField]:
        """Return the model's fields by name."""
        return {name: SettingField(name, info) for name, info in cls.model_fields.items()}

    @classmethod
    @cache
    def get_defaults(cls) -> Self:
        """Return the instance in which every field has its default."""
        return cls.model_construct()

    @classmethod
    @cache
    def list_result_fields(cls) -> tuple[str, ...]:
        """Return the names of the fields that affect a result."""
        fields = cls.get_fields().values()
        return tuple(field.name for field in fields if field.setting.affects_result)

    @classmethod
    @cache
    def list_table_fields(cls) -> tuple[str, ...]:
        """Return the names of the fields that a new table resets."""
        fields = cls.get_fields().values()
        return tuple(field.name for field in fields if field.setting.resets_with_table)

    @classmethod
    @cache
    def list_controls(cls) -> list[Control]:
        """Return the controls that the fields declare."""
        return [control for field in cls.get_fields().values() for control in field.controls]

    @classmethod
    def from_settings(cls, other: "Settings", names: Iterable[str] | None = None) -> Self:
        """Return this model's view of `other`: the fields in `names`, or all that both have."""
        values = vars(other)
        shared = values.keys() & (cls.get_fields() if names is None else names)
        return cls.get_defaults().model_copy(update={name: values[name] for name in shared})

    @classmethod
    def validate_values(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Convert `values` to their fields' types.

        Raises
        ------
        SettingsError
            If a name is not a field, or a value is outside its field's range.
        """
        fields = cls.get_fields()
        if unknown := values.keys() - fields.keys():
            name = min(unknown)[:40]
            raise SettingsError(f'There is no setting called "{name}".', parameter=name)
        try:
            model = cls.model_validate({k: fields[k].normalize(v) for k, v in values.items()})
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            requirement = fields[name].describe_requirement()
            raise SettingsError.from_value(name, values[name], requirement) from None
        return model.get_values(values)

    def get_values(self, names: Iterable[str]) -> dict[str, Any]:
        """Return the values of the fields in `names`."""
        values = vars(self)
        return {name: values[name] for name in names}

    def get_cache_key(self) -> Hashable:
        """Return the values of the fields that affect a result."""
        return tuple(self.get_values(self.list_result_fields()).values())

    def with_updates(self, **values: Any) -> Self:
        """Return a copy with `values`, which are trusted and not validated."""
        return self.model_copy(update=values)

    def with_input(self, values: Mapping[str, Any]) -> Self:
        """Return a copy with a user's `values`, or raise SettingsError."""
        return self.model_copy(update=self.validate_values(values))

    def with_defaults(self, *names: str) -> Self:
        """Return a copy in which the fields in `names` have their defaults."""
        return self.model_copy(update=self.get_defaults().get_values(names))
