"""The package's exceptions and its warning. Most messages come from the C library."""


class MetricError(Exception):
    """The base class of every error that the package raises."""


class OptionError(MetricError, ValueError):
    """A wrong call, an unknown feature, or a bad or conflicting option."""


class FormatError(MetricError, ValueError):
    """The pictures do not suit each other, the scorer or a feature."""


class ModelError(MetricError):
    """A model is missing, unreadable or malformed."""


class PluginError(MetricError):
    """A plugin cannot be loaded, or is refused."""


class DeviceError(MetricError):
    """No device matches the request, or the device failed."""


class SeamError(MetricError):
    """Two parts of a merge disagree on a frame, because seeking miscounted in a damaged file."""


class MetricWarning(UserWarning):
    """The scores were computed, but may not mean what was intended."""
