"""The CPU and the Vulkan devices."""

import ctypes
from dataclasses import dataclass
from typing import Literal

from . import _native
from ._native import call, lib, text, unsigned
from .errors import OptionError

Backend = Literal["auto", "cpu", "vulkan"]
BACKENDS = ("auto", "cpu", "vulkan")
_MAX_DEVICES = 64
_NO_CACHE, _VALIDATE = 1, 2


@dataclass(frozen=True)
class DeviceInfo:
    name: str
    driver: str  # for the CPU, the instruction set in use
    uuid: str  # empty for the CPU
    backend: str
    software: bool  # a Vulkan device that runs on the CPU
    missing: str  # what makes the device unusable; empty if it can be opened
    threads: int  # 0 in the result of list_devices


def _describe(info: _native.DeviceInfo) -> DeviceInfo:
    return DeviceInfo(
        name=text(info.name),
        driver=text(info.driver),
        uuid=text(info.uuid),
        backend=BACKENDS[info.backend],
        software=bool(info.software),
        missing=text(info.missing),
        threads=info.threads,
    )


def list_devices() -> list[DeviceInfo]:
    """The Vulkan devices. A machine without Vulkan has none."""
    infos = (_native.DeviceInfo * _MAX_DEVICES)()
    count = ctypes.c_uint32(len(infos))
    call(lib.binding_list_devices, infos, ctypes.byref(count))
    return [_describe(info) for info in infos[: count.value]]


def matches(info: DeviceInfo, name: str) -> bool:
    """Whether Device(name=name) could mean this device."""
    native = _native.DeviceInfo(name=info.name.encode()[:255], uuid=info.uuid.encode())
    return bool(lib.metric_device_matches(ctypes.byref(native), _native.c_string(name)))


class Device(_native.Resource):
    """The CPU or a GPU, with its worker threads. Any number of threads can share one.

    `name` is part of a Vulkan device's name, or its UUID. `threads` of 0 means one per core.
    `workload` is the total number of luma samples to score in all encodes; "auto" uses it to keep
    small jobs on the CPU. `memory_limit` is the GPU memory, in bytes, that one scorer may take.
    """

    def __init__(
        self,
        backend: Backend = "auto",
        *,
        name: str | None = None,
        threads: int = 0,
        workload: int = 0,
        memory_limit: int = 0,
        cache: bool = True,
        validate: bool = False,
    ) -> None:
        if backend not in BACKENDS:
            raise OptionError(f"the back end is one of {', '.join(BACKENDS)}, not {backend!r}")
        warnings = _native.WarningQueue()
        params = _native.DeviceParams(
            name=None if name is None else _native.c_string(name),
            workload=unsigned("workload", workload, 64),
            memory_limit=unsigned("memory_limit", memory_limit, 64),
            warn=_native.QUEUE_WARNING,
            warn_context=warnings._as_parameter_,
            backend=BACKENDS.index(backend),
            threads=unsigned("threads", threads),
            flags=(0 if cache else _NO_CACHE) | (_VALIDATE if validate else 0),
        )
        self._owned = _native.Pointer(lib.metric_device_close, warnings)
        call(lib.metric_device_open, ctypes.byref(params), self._owned.out)
        self.info = _describe(lib.metric_device_get_info(self._owned).contents)
        _native.warn(warnings.take())

    def __repr__(self) -> str:
        return f"<libmetric.Device {self.info.name} ({self.info.driver})>"
