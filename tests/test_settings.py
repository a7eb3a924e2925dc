"""One declaration gives a setting its link parameter, control, flag, cache key and reset rule."""

import pickle
from types import SimpleNamespace
from typing import Annotated

import numpy as np
import pytest
from pydantic import Field

from orthofit.analyses import REGISTRY
from orthofit.cli.remedies import format_error
from orthofit.components.controls import FIT, define_slider
from orthofit.core.analysis_settings import AnalysisSettings
from orthofit.core.cache import cache_result, disable_cache
from orthofit.core.fields import DisplaySetting, Flag, Setting
from orthofit.data.table import Table
from orthofit.errors import FitError, SettingsError
from orthofit.lessons.settings import DEFAULT_SETTINGS, combine_models
from orthofit.web.remedies import get_remedies


class TrimSettings(AnalysisSettings):
    trim: Annotated[
        float,
        Field(ge=0, le=0.5),
        Setting(
            define_slider("Trim", FIT, 0.01), Flag("", name="trim_share"), resets_with_table=True
        ),
    ] = 0.0
    grid: Annotated[bool, DisplaySetting()] = False


def test_everything_follows_from_the_field():
    field = TrimSettings.get_fields()["trim"]
    assert (field.option, field.bounds) == ("--trim-share", {"min": 0, "max": 0.5})
    assert [control.id for control in field.controls] == ["trim"]
    assert "trim" in TrimSettings.list_table_fields()
    assert TrimSettings.validate_values({"trim": "0.25", "grid": "1"}) == {
        "trim": 0.25,
        "grid": True,
    }
    with pytest.raises(SettingsError) as raised:
        TrimSettings.validate_values({"trim": "0.6"})
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.parameter, error.value) == ("trim", "0.6")


def test_a_cached_function_sees_only_the_fields_in_its_key():
    table, calls = Table.from_columns("t", {"x": np.zeros(3)}), []

    @cache_result(TrimSettings)
    def compute_result(table, settings, progress):
        calls.append((settings.trim, settings.grid))
        return SimpleNamespace(sample=SimpleNamespace(points=np.zeros(3)))

    for values in ({"grid": True}, {}, {"trim": 0.1}, {"trim": 0.1, "grid": True}):
        compute_result(table, TrimSettings(**values))
    assert calls == [(0, False), (0.1, False)]
    with disable_cache():
        compute_result(table, TrimSettings())
    assert len(calls) == 3


def test_fields_of_one_name_must_agree():
    class OtherSettings(AnalysisSettings):
        trim: float = 0.1

    with pytest.raises(TypeError):
        combine_models([TrimSettings, OtherSettings])


def test_each_interface_adds_its_own_remedy():
    error = FitError("Cause.", suggestion={"scale": False})
    assert format_error(error, REGISTRY[0].load()) == "Cause. Try it without --scale."
    assert [action.change for action in get_remedies(error, DEFAULT_SETTINGS)] == [{"scale": False}]
