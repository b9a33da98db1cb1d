"""The messages between the command, the Dask workers and their scoring processes."""

from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from ..device import Backend

Action = Literal["probe", "shard", "merge"]


class DeviceChoice(TypedDict):
    backend: Backend
    name: str | None
    threads: int


class Request(TypedDict):
    action: Action
    values: dict[str, Any]  # typed parameters, as files.Parameters takes them
    flags: list[str]  # flags of `metric` that the user wrote, to apply on top of the values
    folder: str  # where relative paths start
    device: DeviceChoice
    timeout: float  # in seconds; 0 means no limit
    retries: int
    version: str
    marker: str  # a file that exists while the request is worked on
    topic: str  # of the Dask events that report progress


class Merged(TypedDict):
    report: str
    values: dict[str, float]  # the cells of its row in the summary
    misses: list[str]  # why it fails the gate


class Reply(TypedDict, total=False):
    worker: str
    error: str
    final: bool  # trying again would not help
    seam_mismatch: bool

    # From a probe. Pairs of one source that have the same `kind` get the same scores in one ladder
    # as they do alone. An empty `kind` means that the pair must be scored alone.
    frames: int
    kind: str

    resumed: bool  # from a shard: its part was already finished
    encodes: list[Merged]  # from a merge
    warnings: list[str]  # from a shard or a merge


class ClusterError(Exception):
    """The cluster as a whole is unusable."""


class TaskError(Exception):
    """A request has failed, and will not be tried again."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply["error"])
        self.seam_mismatch = reply.get("seam_mismatch", False)


@dataclass(frozen=True)
class ClusterOptions:
    scheduler: str | None
    workers: int  # of a local cluster
    dashboard: int | None  # the port of a local cluster's dashboard
    device: DeviceChoice
    retries: int
    timeout: float
