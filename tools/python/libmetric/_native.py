"""The public C headers and binding.h, declared for ctypes.

ctypes releases the interpreter lock in every call. The library is never given a Python callback
that would run on the caller's thread, because ctypes would drop a KeyboardInterrupt raised there.
"""

import ctypes
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from ctypes import POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_size_t, c_void_p
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from itertools import count
from pathlib import Path
from typing import Any, Self

from . import errors

OK = 0
_ERRORS = {
    -1: errors.OptionError,
    -3: errors.OptionError,
    -4: errors.FormatError,
    -5: errors.ModelError,
    -6: errors.DeviceError,
    -7: errors.DeviceError,
    -9: errors.PluginError,
    -10: errors.DeviceError,
    -14: errors.SeamError,
}
_FOLDER = Path(__file__).parent


def _named(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Sized(ctypes.Structure):
    """A struct whose first field holds its own size."""

    _fields_ = _named(c_size_t, "size")

    def __init__(self, **values: object) -> None:
        super().__init__(ctypes.sizeof(self), **values)


class DeviceParams(Sized):
    _fields_ = [
        ("name", c_char_p),
        *_named(u64, "workload memory_limit"),
        *_named(c_void_p, "warn warn_context"),
        *_named(u32, "backend threads cpu_mask vulkan_minor flags reserved"),
    ]


class DeviceInfo(Sized):
    _fields_ = [
        *_named(c_char * 256, "name driver"),
        ("uuid", c_char * 40),
        ("missing", c_char * 128),
        *_named(u32, "backend software vulkan_major vulkan_minor threads reserved"),
    ]


class Format(ctypes.Structure):
    _fields_ = _named(u32, "width height depth layout")


class OptionInfo(Sized):
    _fields_ = [
        *_named(c_char_p, "name help type"),
        *_named(c_double, "initial min max"),
        ("choices", POINTER(c_char_p)),
    ]


class PluginParams(Sized):
    _fields_ = [("path", c_char_p), *_named(u32, "flags reserved")]


class ModelParams(Sized):
    _fields_ = [
        *_named(c_char_p, "version path name"),
        ("overrides", POINTER(c_char_p)),
        *_named(u32, "override_count flags"),
    ]


class Preset(Sized):
    _fields_ = [
        *_named(c_char_p, "family version"),
        *_named(POINTER(c_char_p), "models features"),
        *_named(u32, "model_count feature_count"),
    ]


class ScorerParams(Sized):
    _fields_ = [
        ("format", Format),
        ("models", POINTER(c_void_p)),
        ("features", POINTER(c_char_p)),
        *_named(c_void_p, "coded_formats warn warn_context"),
        *_named(u32, "model_count feature_count encodes subsample batch shape flags verify"),
        ("plugins", POINTER(c_void_p)),
        ("maps", POINTER(c_char_p)),
        *_named(u32, "plugin_count map_count map_block reserved"),
        ("colours", c_void_p),
        ("frame_rate", c_double),
    ]


class Output(Sized):
    _fields_ = [
        *_named(c_char_p, "name feature"),
        ("model", ctypes.c_int32),
        *_named(u32, "backend looks_ahead lower_is_better"),
    ]


class Map(Sized):
    _fields_ = [
        *_named(c_char_p, "name meaning"),
        ("values", c_void_p),
        *_named(ctypes.c_float, "min max"),
        *_named(u32, "columns rows block higher_is_better"),
    ]


class Frame(Sized):
    _fields_ = [("index", u64), *_named(c_void_p, "scores sums")]


class Pooled(ctypes.Structure):
    _fields_ = _named(c_double, "min max mean harmonic_mean")


class Colour(ctypes.Structure):
    _fields_ = [
        *_named(u32, "range matrix transfer primaries chroma_location"),
        ("reserved", u32 * 3),
    ]


class Input(Sized):
    _fields_ = [
        *_named(c_char_p, "path name codec"),
        ("format", Format),
        ("colour", Colour),
        *_named(c_double, "frame_rate pixel_aspect"),
        *_named(c_bool, "interlaced rgb image alpha hdr rotated damaged doubtful"),
        ("profile", u32),
        *_named(c_char_p, "decoder libav_version"),
    ]


class PairSide(Sized):
    _fields_ = [
        ("input", POINTER(Input)),
        ("preparation", c_void_p),
        ("length", u64),
        ("length_known", c_bool),
    ]


class ShotRows(Sized):
    _fields_ = [*_named(u64, "first_row rows"), ("kilobits_per_second", c_double)]


class Pair(Sized):
    _fields_ = [
        *_named(POINTER(PairSide), "reference encode"),
        ("frames", u64),
        ("outputs", POINTER(POINTER(Output))),
        *_named(u32, "output_count main_output"),
        *_named(u64, "rows first_frame step"),
        ("scores", POINTER(c_double)),
        ("stride", c_size_t),
        ("seconds", POINTER(c_double)),
        ("aggregate_names", POINTER(c_char_p)),
        ("aggregates", POINTER(c_double)),
        *_named(u32, "aggregate_count sync_errors"),
        ("kilobits_per_second", c_double),
        ("mismatched", c_bool),
        ("stills", c_void_p),
        *_named(u32, "still_count miss_count"),
        ("misses", POINTER(c_char_p)),
        *_named(c_char_p, "report group folder"),
        ("bytes", u64),
        ("shots", POINTER(POINTER(ShotRows))),
        ("aggregates_lower_is_better", c_void_p),
        ("source_checksum", u32),
        ("settings", c_void_p),
        ("setting_count", u32),
    ]


class Figures(Sized):
    _fields_ = [
        ("key", c_char_p),
        *_named(c_double, "mean harmonic_mean min max p1 p5 p50 p95 p99"),
        *_named(c_bool, "lower_is_better is_aggregate is_model is_headline is_compared"),
    ]


class Encode(Sized):
    _fields_ = [
        *_named(c_char_p, "name group"),
        *_named(u32, "first_pair pair_count width height"),
        *_named(u64, "frames bytes"),
        *_named(c_double, "frame_rate kilobits_per_second bits_per_pixel"),
        ("figures", POINTER(POINTER(Figures))),
        ("verdicts", c_void_p),
        ("warnings", POINTER(c_char_p)),
        *_named(u32, "figure_count verdict_count warning_count"),
        *_named(c_bool, "gate_missed on_hull"),
    ]


class Result(Sized):
    _fields_ = [
        ("pairs", POINTER(POINTER(Pair))),
        *_named(c_void_p, "models features devices"),
        *_named(POINTER(c_char_p), "warnings files"),
        *_named(u32, "pair_count model_count feature_count device_count warning_count file_count"),
        ("frames_per_second", c_double),
        *_named(c_bool, "gate_missed threaded is_shard resumed by_bits_per_pixel shots_given"),
        *_named(u32, "encode_count shot_count curve_count"),
        ("encodes", POINTER(POINTER(Encode))),
        *_named(c_void_p, "shots curves"),
        ("encode_filter", c_char_p),
        ("no_film_grain", c_bool),
        ("failures", POINTER(c_char_p)),
        ("failure_count", u32),
        ("reference_filter", c_char_p),
    ]


class Condition(Sized):
    _fields_ = [
        *_named(c_char_p, "key text"),
        *_named(c_double, "percent limit"),
        *_named(u32, "statistic bound"),
    ]


class ReportParams(Sized):
    _fields_ = [
        *_named(c_char_p, "path html table summary junit"),
        *_named(c_void_p, "note_temporary context"),
        *_named(u32, "format precision flags reserved"),
    ]


MapFunction = ctypes.CFUNCTYPE(None, c_void_p, u32, u64, POINTER(Map))


class Rectangle(ctypes.Structure):
    _fields_ = _named(u32, "width height x y")


class Image(Sized):
    _fields_ = [
        ("name", c_char_p),
        ("pixels", c_void_p),
        ("stride", ctypes.c_ssize_t),
        *_named(u32, "width height channels depth"),
    ]


class FilesParams(Sized):
    _fields_ = [
        ("reference", c_char_p),
        *_named(POINTER(c_char_p), "encodes groups"),
        *_named(u32, "encode_count flags"),
        ("raw", Format),
        *_named(u64, "frame_limit skip_reference skip_encodes"),
        *_named(c_char_p, "scaler reference_filter encode_filter"),
        *_named(u32, "reference_stream encode_stream"),
        *_named(Rectangle, "crop encode_crop"),
        *_named(u32, "width height"),
        *_named(POINTER(c_char_p), "models features plugins"),
        *_named(u32, "model_count feature_count plugin_count scorer_flags"),
        *_named(u32, "subsample batch shape verify"),
        ("device", c_void_p),
        ("device_params", POINTER(DeviceParams)),
        ("device_names", POINTER(c_char_p)),
        *_named(u32, "device_name_count shard_index shard_count part_count"),
        ("part", c_char_p),
        ("parts", POINTER(c_char_p)),
        ("reports", POINTER(ReportParams)),
        ("maps", c_void_p),
        *_named(c_char_p, "shots baseline"),
        ("conditions", POINTER(POINTER(Condition))),
        *_named(u32, "condition_count frame_map_count frame_map_block decoder"),
        ("frame_maps", POINTER(c_char_p)),
        *_named(c_void_p, "context warn progress cancelled"),
        ("take_map", MapFunction),
        ("images", POINTER(POINTER(Image))),
        ("image_count", u32),
    ]


class RunState(ctypes.Structure):
    _fields_ = [("frames_done", u64), ("cancelled", c_bool)]


try:
    lib = ctypes.CDLL(str(_FOLDER / "binding.so"))
except OSError as cause:
    raise ImportError(f"libmetric's compiled part cannot be loaded: {cause}") from cause

_p = c_void_p
_PROTOTYPES: list[tuple[Any, ...]] = [
    ("metric_version", c_char_p),
    ("metric_device_matches", c_bool, _p, c_char_p),
    ("metric_device_open", c_int, _p, _p, _p),
    ("metric_device_get_info", POINTER(DeviceInfo), _p),
    ("metric_device_close", None, _p),
    ("metric_feature_check", c_int, c_char_p, _p),
    ("metric_plugin_load", c_int, _p, _p, _p),
    ("metric_plugin_unload", None, _p),
    ("metric_plugin_feature_name", c_char_p, _p, u32),
    ("metric_plugin_feature_output", c_char_p, _p, c_char_p, u32),
    ("metric_plugin_feature_option", c_bool, _p, c_char_p, u32, _p),
    ("metric_plugin_feature_map", c_char_p, _p, c_char_p, u32),
    ("metric_model_builtin", c_char_p, u32),
    ("metric_model_string_parse", c_int, c_char_p, _p, _p, _p, _p),
    ("metric_model_string_free", None, _p),
    ("metric_model_load", c_int, _p, _p, _p),
    ("metric_model_destroy", None, _p),
    ("metric_preset_get", POINTER(Preset), u32),
    ("metric_scorer_create", c_int, _p, _p, _p, _p),
    ("metric_scorer_destroy", None, _p),
    ("metric_scorer_planes", u32, _p),
    ("metric_scorer_output_count", u32, _p),
    ("metric_scorer_output", POINTER(Output), _p, u32),
    ("metric_scorer_context", None, _p, _p, _p),
    ("metric_scorer_restart", c_int, _p, u64, _p),
    ("metric_scorer_flush", c_int, _p, _p),
    ("metric_scorer_receive", c_int, _p, c_bool, _p, _p),
    ("metric_scorer_map", POINTER(Map), _p, u32, u32),
    ("metric_scorer_aggregate", c_char_p, _p, u32, u32, _p),
    ("metric_pool_scores", c_int, _p, c_size_t, c_size_t, _p, _p),
    ("metric_files_silence_libav", None),
    ("metric_files_check", c_int, _p, _p),
    ("metric_files_score", c_int, _p, _p, _p),
    ("metric_files_merge", c_int, _p, _p, _p),
    ("metric_files_open", c_int, _p, _p, _p),
    ("metric_files_close", None, _p),
    ("metric_files_input", POINTER(Input), _p, u32),
    ("metric_files_scorer_params", POINTER(ScorerParams), _p),
    ("metric_files_count_frames", c_int, _p, _p, _p),
    ("metric_result_destroy", None, _p),
    ("binding_warnings_create", c_int, _p, _p),
    ("binding_warnings_destroy", None, _p),
    ("binding_warnings_take", c_bool, _p, _p),
    ("binding_list_devices", c_int, _p, _p, _p),
    ("binding_flags_parse", c_int, _p, _p, u32, _p, _p, _p),
    ("binding_flags_params", POINTER(FilesParams), _p),
    ("binding_flags_free", None, _p),
    ("binding_send", c_int, _p, _p, _p, u32, c_bool, _p, _p),
]
for _name, _result, *_arguments in _PROTOTYPES:
    getattr(lib, _name).restype = _result
    getattr(lib, _name).argtypes = _arguments

Message = c_char * 1024
QUEUE_WARNING = ctypes.cast(lib.binding_warnings_add, c_void_p)
RECORD_PROGRESS = ctypes.cast(lib.binding_record_progress, c_void_p)
IS_CANCELLED = ctypes.cast(lib.binding_is_cancelled, c_void_p)

# Damage to a file is reported as a MetricWarning, so libav's own messages would only repeat it.
lib.metric_files_silence_libav()


def call(function: Callable[..., int], *arguments: object) -> int:
    """Calls a function whose last parameter is a metric_error, and raises if it fails."""
    message = Message()
    status = function(*arguments, message)
    if status < 0:
        raise _ERRORS.get(status, errors.MetricError)(text(message.value))
    return status


def text(value: bytes) -> str:
    return value.decode(errors="replace")


def c_string(value: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise errors.OptionError(f"{value!r} holds a null character")
    return encoded


def c_strings(values: Iterable[str]) -> "ctypes.Array[c_char_p]":
    encoded = [c_string(value) for value in values]
    return (c_char_p * len(encoded))(*encoded)


def unsigned(name: str, value: int, bits: int = 32) -> int:
    """Refuses a number that does not fit, which ctypes would silently wrap."""
    if not 0 <= value < 1 << bits:
        raise errors.OptionError(f"{name} cannot be {value}")
    return value


def listed(function: Callable[..., bytes | None], *arguments: object) -> Iterator[str]:
    """Calls a function with index 0, 1 and so on as its last argument, until it gives no name."""
    for index in count():
        if (name := function(*arguments, index)) is None:
            return
        yield text(name)


class Pointer:
    """Owns a C object, and releases it when the last Python reference goes.

    A call holds a reference to each argument, so another thread cannot free one during the call.
    `keeps` is whatever the C object reads, which must live for as long as the object does.
    """

    def __init__(self, release: Callable[[object], None], keeps: object = None) -> None:
        self._as_parameter_ = c_void_p()
        self.out = ctypes.byref(self._as_parameter_)
        self.process = os.getpid()
        self._release = release
        self._keeps = keeps

    def __del__(self, getpid: Callable[[], int] = os.getpid) -> None:
        # Releasing waits for the object's threads, which do not exist in a forked child.
        if self.process == getpid():
            self._release(self.out)


def c_pointers(pointers: list[Pointer]) -> "ctypes.Array[c_void_p]":
    return (c_void_p * len(pointers))(*(pointer._as_parameter_ for pointer in pointers))


class Resource:
    """An object of the library.

    It is released by `close`, at the end of a `with` block, or with its last reference.
    """

    _owned: Pointer | None = None

    @property
    def _pointer(self) -> Pointer:
        if (owned := self._owned) is None:
            raise errors.OptionError(f"this {type(self).__name__} is closed")
        if owned.process != os.getpid():
            raise errors.OptionError(f"a {type(self).__name__} cannot be used after a fork")
        return owned

    def close(self) -> None:
        self._owned = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __copy__(self) -> Self:
        """A copy shares the library's object, which lives until every copy is closed."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self))
        return copy

    def __deepcopy__(self, _: object) -> Self:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        raise errors.OptionError(f"a {type(self).__name__} cannot be pickled; make a new one")


class WarningQueue(Pointer):
    """Collects the library's warnings, from any thread."""

    def __init__(self) -> None:
        super().__init__(lib.binding_warnings_destroy)
        call(lib.binding_warnings_create, self.out)

    def take(self) -> Iterator[str]:
        message = Message()
        while lib.binding_warnings_take(self, message):
            yield text(message.value)


def warn(messages: Iterable[str]) -> None:
    """Issues warnings in the name of the first caller outside this package."""
    for message in messages:
        level, frame = 1, sys._getframe()
        while frame.f_back and Path(frame.f_code.co_filename).parent == _FOLDER:
            level, frame = level + 1, frame.f_back
        warnings.warn(message, errors.MetricWarning, stacklevel=level)
