"""metric.h, job.h and binding.h for ctypes, which releases the interpreter lock in every call.

The library never calls back into Python on the caller's thread, where Ctrl-C's exception would be
lost in the callback.
"""

import ctypes
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from ctypes import c_bool, c_char, c_char_p, c_double, c_int, c_size_t, c_void_p
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from itertools import count
from pathlib import Path
from typing import Any, Self

from . import errors

OK = 0
MAX_ENCODES = 64
_ERRORS = {
    -1: errors.OptionError,
    -3: errors.OptionError,
    -4: errors.FormatError,
    -5: errors.ModelError,
    -6: errors.DeviceError,
    -7: errors.DeviceError,
    -9: errors.PluginError,
    -10: errors.DeviceError,
}
_FOLDER = Path(__file__).parent


def _named(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Sized(ctypes.Structure):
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
        ("choices", ctypes.POINTER(c_char_p)),
    ]


class PluginParams(Sized):
    _fields_ = [("path", c_char_p), *_named(u32, "flags reserved")]


class ScorerParams(Sized):
    _fields_ = [
        ("format", Format),
        ("models", ctypes.POINTER(c_void_p)),
        ("features", ctypes.POINTER(c_char_p)),
        *_named(c_void_p, "coded_formats warn warn_context"),
        *_named(u32, "model_count feature_count encodes subsample batch shape flags verify"),
        ("plugins", ctypes.POINTER(c_void_p)),
        ("maps", ctypes.POINTER(c_char_p)),
        *_named(u32, "plugin_count map_count map_block reserved"),
    ]


class Output(Sized):
    _fields_ = [
        *_named(c_char_p, "name feature"),
        ("model", ctypes.c_int32),
        *_named(u32, "backend looks_ahead reserved"),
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


FrameFunction = ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p)


class JobParams(ctypes.Structure):
    _fields_ = [
        ("arguments", ctypes.POINTER(c_char_p)),
        ("argument_count", u32),
        *_named(c_void_p, "device context warn progress"),
        ("maps", ctypes.POINTER(c_char_p)),
        *_named(u32, "map_count map_block"),
        ("frame", FrameFunction),
        *_named(c_bool, "prints as_libvmaf"),
    ]


class JobTexts(ctypes.Structure):
    _fields_ = [("items", ctypes.POINTER(c_char_p)), ("count", u32)]


class JobResult(ctypes.Structure):
    _fields_ = [
        *_named(JobTexts, "warnings misses"),
        ("resumed", c_bool),
        *_named(u32, "encodes output_count aggregate_count"),
        ("outputs", ctypes.POINTER(Output)),
        *_named(u64, "rows first_frame step"),
        *_named(c_void_p, "scores seconds"),
        ("frames", u64 * MAX_ENCODES),
        ("formats", Format * MAX_ENCODES),
        ("kilobits_per_second", c_double * MAX_ENCODES),
        ("reports", c_char_p * MAX_ENCODES),
        ("aggregate_names", ctypes.POINTER(c_char_p)),
        ("aggregates", ctypes.POINTER(c_double)),
    ]


class JobProbe(ctypes.Structure):
    _fields_ = [("frames", u64), ("format", Format), ("rgb", c_bool)]


class Watch(ctypes.Structure):
    _fields_ = [("done", u64), ("stop", c_bool)]


try:
    lib = ctypes.CDLL(str(_FOLDER / "binding.so"))
except OSError as cause:
    raise ImportError(f"libmetric's compiled part cannot be loaded: {cause}") from cause

_p = c_void_p
_PROTOTYPES: list[tuple[Any, ...]] = [
    ("metric_version", c_char_p),
    ("metric_device_open", c_int, _p, _p, _p),
    ("metric_device_get_info", ctypes.POINTER(DeviceInfo), _p),
    ("metric_device_close", None, _p),
    ("metric_feature_check", c_int, c_char_p, _p),
    ("metric_plugin_load", c_int, _p, _p, _p),
    ("metric_plugin_unload", None, _p),
    ("metric_plugin_feature_name", c_char_p, _p, u32),
    ("metric_plugin_feature_output", c_char_p, _p, c_char_p, u32),
    ("metric_plugin_feature_option", c_bool, _p, c_char_p, u32, _p),
    ("metric_plugin_feature_map", c_char_p, _p, c_char_p, u32),
    ("metric_model_builtin", c_char_p, u32),
    ("metric_model_destroy", None, _p),
    ("metric_scorer_create", c_int, _p, _p, _p, _p),
    ("metric_scorer_destroy", None, _p),
    ("metric_scorer_planes", u32, _p),
    ("metric_scorer_output_count", u32, _p),
    ("metric_scorer_output", ctypes.POINTER(Output), _p, u32),
    ("metric_scorer_context", None, _p, _p, _p),
    ("metric_scorer_restart", c_int, _p, u64, _p),
    ("metric_scorer_flush", c_int, _p, _p),
    ("metric_scorer_receive", c_int, _p, c_bool, _p, _p),
    ("metric_scorer_map", ctypes.POINTER(Map), _p, u32, u32),
    ("metric_scorer_aggregate", c_char_p, _p, u32, u32, _p),
    ("metric_pool_scores", c_int, _p, c_size_t, c_size_t, _p, _p),
    ("binding_notes_create", c_int, _p, _p),
    ("binding_notes_destroy", None, _p),
    ("binding_notes_take", c_bool, _p, _p),
    ("binding_list_devices", c_int, _p, _p, _p),
    ("binding_load_model", c_int, c_char_p, _p, _p, _p),
    ("binding_job_run", c_int, _p, _p, _p),
    ("binding_job_free", None, _p),
    ("binding_job_probe", c_bool, _p, _p, _p),
    ("binding_send", c_int, _p, _p, _p, u32, c_bool, _p, _p),
]
for _name, _result, *_arguments in _PROTOTYPES:
    getattr(lib, _name).restype = _result
    getattr(lib, _name).argtypes = _arguments

Message = c_char * 1024
NOTE_FUNCTION = ctypes.cast(lib.binding_notes_add, c_void_p)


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
    """ctypes would silently wrap a number that does not fit."""
    if not 0 <= value < 1 << bits:
        raise errors.OptionError(f"{name} cannot be {value}")
    return value


def listed(function: Callable[..., bytes | None], *arguments: object) -> Iterator[str]:
    """The names from a function whose last parameter is an index."""
    for index in count():
        if (name := function(*arguments, index)) is None:
            return
        yield text(name)


class Pointer:
    """Owns a C object. A call holds its arguments, so no other thread can free one under it."""

    def __init__(self, release: Callable[[object], None], keeps: object = None) -> None:
        self._as_parameter_ = c_void_p()
        self.out = ctypes.byref(self._as_parameter_)
        self.process = os.getpid()
        self._release = release
        self._keeps = keeps  # what the object reads until it is released

    def __del__(self, getpid: Callable[[], int] = os.getpid) -> None:
        # A forked child has none of the threads that releasing would wait for.
        if self.process == getpid():
            self._release(self.out)


def c_pointers(pointers: list[Pointer]) -> "ctypes.Array[c_void_p]":
    return (c_void_p * len(pointers))(*(pointer._as_parameter_ for pointer in pointers))


class Resource:
    """Released by `close`, at the end of a `with` block, or with its last reference."""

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


class Notes(Pointer):
    """Collects the library's warnings, from any thread."""

    def __init__(self) -> None:
        super().__init__(lib.binding_notes_destroy)
        call(lib.binding_notes_create, self.out)

    def take(self) -> Iterator[str]:
        message = Message()
        while lib.binding_notes_take(self, message):
            yield text(message.value)


def warn(notes: Iterable[str]) -> None:
    """Issues warnings in the name of the first caller outside this package."""
    for note in notes:
        level, frame = 1, sys._getframe()
        while frame.f_back and Path(frame.f_code.co_filename).parent == _FOLDER:
            level, frame = level + 1, frame.f_back
        warnings.warn(note, errors.MetricWarning, stacklevel=level)
