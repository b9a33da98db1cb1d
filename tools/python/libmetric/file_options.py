"""The keywords that apply to files, and how they fill a `struct metric_files_params`."""

import ctypes
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from . import _native
from ._native import c_string, unsigned
from .errors import OptionError
from .pictures import Format, native_format
from .requests import FilePath, find_preset

_STATISTICS = {"mean": 0, "harmonic_mean": 1, "min": 2, "max": 4}  # as in metric_statistic
_PERCENTILE = 3
_BOUNDS = "at_least", "at_most", "max_drop"  # in the order of metric_bound
_REPORT_FORMATS = None, "xml", "json", "csv", "sub"  # in the order of metric_report_format
_DECODERS = "auto", "software", "nvdec", "vulkan"  # in the order of metric_decoder


@dataclass(frozen=True)
class Condition:
    """One condition of a gate, such as Condition("p5", 80): a statistic must reach `limit`.

    `statistic` is "mean", "harmonic_mean", "min", "max", or a percentile from "p0" to "p100".
    `key` names the output; the default is the first model's score. An aggregate takes "mean".
    With `bound` "at_most" it must not exceed `limit`, and with "max_drop" it must be no more than
    `limit` worse than in the baseline.
    """

    statistic: str
    limit: float
    key: str | None = None
    bound: Literal["at_least", "at_most", "max_drop"] = "at_least"


class FileOptions(TypedDict, total=False):
    """The keywords of `score` and `score_ladder` that only files take. None means the default."""

    # A keyword that has the name of a field of the C parameters needs only its line here. Any
    # other also needs an entry in one of the tables below.
    raw: Format | None
    frame_limit: int | None
    skip_reference: int | None
    skip_encodes: int | None
    scaler: str | None
    decoder: Literal["auto", "software", "nvdec", "vulkan"] | None
    reference_filter: str | None
    encode_filter: str | None
    reference_stream: int | None
    encode_stream: int | None
    no_film_grain: bool | None
    raw_semiplanar: bool | None
    crop: tuple[int, int, int, int] | Literal["auto"] | None  # width, height, x, y
    encode_crop: tuple[int, int, int, int] | None
    size: tuple[int, int] | Literal["model"] | None
    allow_mismatch: bool | None
    align: bool | None
    preset: str | None
    verify: int | None
    report: FilePath | None
    report_format: Literal["xml", "json", "csv", "sub"] | None
    precision: int | None
    html: FilePath | None
    summary: FilePath | None
    junit: FilePath | None
    groups: Iterable[str] | None
    shots: FilePath | None
    baseline: FilePath | None
    conditions: Condition | Iterable[Condition] | None


# The C field of each keyword that is not named after its field.
_FIELDS = {"report": "path", "report_format": "format"}
# The C field and the bit of each switch.
_BITS = {"align": ("flags", 1), "resume": ("flags", 4), "no_prediction": ("scorer_flags", 1)}
_BITS |= {"no_film_grain": ("flags", 256), "raw_semiplanar": ("flags", 512)}
_BITS |= {"allow_mismatch": ("flags", 32), "crop_bars": ("flags", 64), "model_size": ("flags", 128)}


def _native_condition(condition: Condition) -> "ctypes._Pointer[_native.Condition]":
    name = condition.statistic
    key = None if condition.key is None else c_string(condition.key)
    if condition.bound not in _BOUNDS:
        raise OptionError(f"a bound is one of {_BOUNDS}, not {condition.bound!r}")
    native = _native.Condition(key=key, limit=condition.limit, bound=_BOUNDS.index(condition.bound))
    if name in _STATISTICS:
        native.statistic = _STATISTICS[name]
    elif name.startswith("p") and name[1:].replace(".", "", 1).isdecimal():
        native.statistic, native.percent = _PERCENTILE, float(name[1:])
    else:
        raise OptionError(f"a statistic is {', '.join(_STATISTICS)} or p0 to p100, not {name!r}")
    return ctypes.pointer(native)


def _report_format(name: str) -> int:
    if name not in _REPORT_FORMATS:
        raise OptionError(f"report_format is one of {_REPORT_FORMATS[1:]}, not {name!r}")
    return _REPORT_FORMATS.index(name)


def _decoder(name: str) -> int:
    if name not in _DECODERS:
        raise OptionError(f"decoder is one of {_DECODERS}, not {name!r}")
    return _DECODERS.index(name)


def _conditions(given: Condition | Iterable[Condition]) -> list[object]:
    several = [given] if isinstance(given, Condition) else given
    return [_native_condition(condition) for condition in several]


def _stream(number: int) -> int:
    """Python counts streams from 0, as the command does. C keeps 0 for "choose one"."""
    return unsigned("a stream's number", number, 16) + 1


def _rectangle(sides: tuple[int, ...]) -> _native.Rectangle:
    if isinstance(sides, str) or len(sides) != 4:
        raise OptionError(f"a crop is (width, height, x, y), not {sides!r}")
    return _native.Rectangle(*(unsigned("a crop's number", side) for side in sides))


def _spell_out_geometry(values: dict[str, Any]) -> None:
    """Turns the keywords that take a word or numbers into those of the C fields."""
    if values.get("crop") == "auto":
        values.update(crop=None, crop_bars=True)
    size = values.pop("size", None)
    if size == "model":
        values["model_size"] = True
    elif size is not None:
        if isinstance(size, str) or len(size) != 2:
            raise OptionError(f'size is (width, height) or "model", not {size!r}')
        values["width"], values["height"] = size


# What makes the C value of each keyword that is not a number, a text or a list of texts.
_CONVERTERS: dict[str, Any] = {
    "raw": native_format,
    "crop": _rectangle,
    "encode_crop": _rectangle,
    "decoder": _decoder,
    "report_format": _report_format,
    "conditions": _conditions,
    "reference_stream": _stream,
    "encode_stream": _stream,
}


def _set_field(struct: ctypes.Structure, field: str, keyword: str, value: Any) -> None:
    kind = dict(struct._fields_)[field]
    if isinstance(value, list) and issubclass(kind, ctypes._Pointer):
        items = [c_string(item) if isinstance(item, str | os.PathLike) else item for item in value]
        setattr(struct, f"{field.removesuffix('s')}_count", len(items))
        value = (kind._type_ * len(items))(*items)
    elif kind is ctypes.c_char_p:
        value = c_string(value)
    elif kind in (ctypes.c_uint32, ctypes.c_uint64):
        value = unsigned(keyword, value, 8 * ctypes.sizeof(kind))
    setattr(struct, field, value)


def make_params(values: Mapping[str, Any]) -> _native.FilesParams:
    """Fills the C parameters from keywords and from the names of their fields.

    A list also sets its count. The result keeps alive everything that it points to.
    """
    values = dict(values)
    _spell_out_geometry(values)
    if (preset := values.pop("preset", None)) is not None:
        for field, added in zip(("models", "features"), find_preset(preset), strict=True):
            values[field] = [*values.get(field, ()), *added]
    if (groups := values.get("groups")) is not None:
        values["groups"] = [groups] if isinstance(groups, str) else list(groups)
        if len(values["groups"]) != len(values.get("encodes", ())):
            raise OptionError("groups needs one name for each encode")
    params, reports = _native.FilesParams(), _native.ReportParams()
    for keyword, value in values.items():
        if value is None:
            continue
        if keyword in _BITS:
            field, bit = _BITS[keyword]
            setattr(params, field, getattr(params, field) | (bit if value else 0))
            continue
        field = _FIELDS.get(keyword, keyword)
        converted = _CONVERTERS[keyword](value) if keyword in _CONVERTERS else value
        _set_field(params if hasattr(params, field) else reports, field, keyword, converted)
    params.reports = ctypes.pointer(reports)
    return params
