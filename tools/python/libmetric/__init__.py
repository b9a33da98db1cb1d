"""VMAF and its companion metrics, with the same bits on the CPU and on Vulkan.

>>> scores = libmetric.score("source.mp4", "encode.mp4", features="psnr")
>>> scores["vmaf"], scores.pooled("psnr_y").mean
"""

from . import _native
from .api import score, score_ladder
from .device import Device, DeviceInfo, list_devices
from .errors import (
    DeviceError,
    FormatError,
    MetricError,
    MetricWarning,
    ModelError,
    OptionError,
    PluginError,
)
from .file_options import Condition, FileOptions
from .images import RGB
from .pictures import Clip, Format, Picture
from .requests import FeatureInfo, Model, OptionInfo, Plugin, list_features, list_models
from .scorer import Scorer
from .scores import Frame, Pooled, QualityMap, Scores, pool

__version__ = _native.text(_native.lib.metric_version())

__all__ = [
    "RGB",
    "Clip",
    "Condition",
    "Device",
    "DeviceError",
    "DeviceInfo",
    "FeatureInfo",
    "FileOptions",
    "Format",
    "FormatError",
    "Frame",
    "MetricError",
    "MetricWarning",
    "Model",
    "ModelError",
    "OptionError",
    "OptionInfo",
    "Picture",
    "Plugin",
    "PluginError",
    "Pooled",
    "QualityMap",
    "Scorer",
    "Scores",
    "list_devices",
    "list_features",
    "list_models",
    "pool",
    "score",
    "score_ladder",
]
