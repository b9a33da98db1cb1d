"""What the package raises and warns with. The messages are the library's."""


class MetricError(Exception):
    """The base of all that the library refuses or fails at."""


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


class MetricWarning(UserWarning):
    """The scores were computed, but may not mean what was intended."""
