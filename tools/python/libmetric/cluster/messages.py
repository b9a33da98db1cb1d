"""What passes between the command, the workers and their engines."""

from dataclasses import dataclass
from typing import Literal, TypedDict

from ..device import Backend

Action = Literal["probe", "shard", "merge"]


class DeviceChoice(TypedDict):
    backend: Backend
    name: str | None
    threads: int


class Request(TypedDict):
    action: Action
    words: list[str]  # as `metric` takes them
    folder: str  # where relative paths start
    device: DeviceChoice
    timeout: float  # 0 for none
    retries: int
    version: str
    marker: str  # a file that exists while the request is worked on
    topic: str  # of the Dask events that tell the progress


class Merged(TypedDict):
    report: str
    values: dict[str, float]


class Reply(TypedDict, total=False):
    worker: str
    error: str
    final: bool  # trying again would not help
    seam_mismatch: bool

    frames: int  # a probe's
    kind: str  # pairs of one source and kind score alike alone and in a ladder; "" if unsure

    resumed: bool  # a shard's

    encodes: list[Merged]  # a merge's
    misses: list[str]

    warnings: list[str]  # a shard's or a merge's


class ClusterError(Exception):
    """The cluster as a whole is unusable."""


class TaskError(Exception):
    """A request has failed for good."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply["error"])
        self.seam_mismatch = reply.get("seam_mismatch", False)


@dataclass(frozen=True)
class ClusterOptions:
    scheduler: str | None
    workers: int  # of a local cluster
    dashboard: int | None  # likewise: its port
    device: DeviceChoice
    retries: int
    timeout: float
