"""The command line of metric-cluster."""

import argparse
import asyncio
import os
import signal
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from .. import __version__
from ..device import BACKENDS
from ..errors import MetricError
from ..requests import Model, Plugin
from .catalogue import Catalogue, run_all
from .manifest import ManifestError, read_manifest
from .messages import ClusterError, ClusterOptions, DeviceChoice
from .scoring_process import gpus_for
from .settings import Settings
from .store import Outcome, Store, report_names
from .summary import say, write_summary

SUCCESS, FAILURE, BAD_USAGE, GATE_MISSED, INTERRUPTED = 0, 1, 2, 3, 130
_CORES_FOR_A_WORKER = 8
# Flags of metric that a worker would ignore, or that would make all pairs write to one place.
_NOT_PASSED_ON = "--backend", "--device", "--shard", "--output", "-o", "--maps"


def _between(lowest: int, highest: int = 2**31) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not lowest <= int(text) <= highest:
            raise argparse.ArgumentTypeError(f"{text} is not from {lowest} to {highest}")
        return int(text)

    return number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="metric-cluster",
        usage="%(prog)s MANIFEST -o FOLDER [FLAG]... [-- FLAG OF metric]...",
        description="Scores every pair of a manifest on a Dask cluster. "
        "Run it again to go on where it stopped.",
        epilog="Exits with 0 for success, 1 if a pair or the cluster failed, 2 for wrong usage "
        "or an unreadable manifest, and 3 for a missed gate.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("manifest", type=Path, help="CSV or JSON with the columns source and encode")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="for all the results")
    add("--encoding", metavar="NAME", help="of the manifest, unless it is Unicode")
    add("-q", "--quiet", action="store_true", help="no progress; failures stay")
    add("-v", "--version", action="version", version=__version__)

    add = parser.add_argument_group("scores and reports, as for metric").add_argument
    add("-m", "--model", action="append", default=[], metavar="STRING", help="repeatable")
    add("--feature", action="append", default=[], metavar="STRING", help="repeatable")
    add("--plugin", action="append", default=[], metavar="FILE", help="repeatable")
    add("--subsample", type=_between(1), metavar="N", help="score every Nth frame")
    add("--format", choices=("json", "xml", "csv", "sub"), default="json", help="default: json")
    add("--precision", type=_between(1, 17), metavar="N", help="significant digits")
    add("--fail-below", action="append", default=[], metavar="STAT=X", help="repeatable")
    add("--fail-above", action="append", default=[], metavar="STAT=X", help="repeatable")

    add = parser.add_argument_group("the cluster").add_argument
    add("--scheduler", metavar="ADDRESS", help="default: start a cluster on this machine")
    add("--workers", type=_between(1), metavar="N", help="of the local cluster")
    add("--dashboard", type=_between(0, 65535), metavar="PORT", help="of the local cluster")
    add("--backend", choices=BACKENDS, default="auto", help="default: a GPU if there is one")
    add("--device", metavar="TEXT", help="use only GPUs with this in their name, or this UUID")
    add("--threads", type=_between(1), metavar="N", help="that each worker scores with")
    add("--shard-frames", type=_between(1), default=5000, metavar="N", help="default: 5000")
    add(
        "--ladder", type=_between(1, 64), default=8, metavar="N", help="encodes at once; default: 8"
    )
    add("--retries", type=_between(0, 10), default=2, metavar="N", help="of a task; default: 2")
    add("--timeout", type=_between(1), default=0, metavar="SECONDS", help="of a task")
    add("--keep-parts", action="store_true", help="so that another format or gate scores nothing")
    return parser


def _settings(options: argparse.Namespace, further: list[str]) -> Settings:
    """Checks the options now, so that one mistake does not fail every row."""
    for word in further:
        if (flag := word.partition("=")[0]) in _NOT_PASSED_ON:
            raise MetricError(f"{flag} cannot follow --: the cluster chooses devices and files")
    settings = Settings(
        plugins=[Plugin(path).path for path in options.plugin],
        models=[Model(model).string for model in options.model],
        features=options.feature,
        subsample=options.subsample,
        flags=further,
        conditions=options.fail_below,
        precision=options.precision,
        extension=options.format,
        shard_frames=options.shard_frames,
        ladder=options.ladder,
        keep_parts=options.keep_parts,
        ceilings=options.fail_above,
    )
    settings.check()
    return settings


def _cluster_options(options: argparse.Namespace) -> ClusterOptions:
    device = DeviceChoice(
        backend=options.backend, name=options.device, threads=options.threads or 0
    )
    workers = 0
    if options.scheduler is None:
        cores = len(os.sched_getaffinity(0))
        workers = options.workers or max(len(gpus_for(device)), cores // _CORES_FOR_A_WORKER, 1)
        device["threads"] = options.threads or -(-cores // workers)
    return ClusterOptions(
        options.scheduler, workers, options.dashboard, device, options.retries, options.timeout
    )


async def _score(catalogue: Catalogue, options: ClusterOptions, store: Store) -> None:
    try:
        from .dispatch import connect  # Dask is slow to import, and a finished run needs none.
    except ImportError as error:
        raise ClusterError(f"it needs Dask's distributed package: {error}") from error
    if task := asyncio.current_task():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    async with connect(options, store, catalogue.progress) as dispatcher:

        async def score() -> None:
            await catalogue.score(dispatcher)
            dispatcher.finished.set()

        await run_all([score(), dispatcher.show_progress()])


def _run(options: argparse.Namespace, settings: Settings, store: Store) -> int:
    rows = read_manifest(options.manifest, options.encoding)
    names = report_names(rows)
    if options.manifest.resolve() in (store.summary.resolve(), *store.reports.resolve().glob("*")):
        raise ManifestError("the results would overwrite it")
    with store:
        catalogue = Catalogue(dict(zip(names, rows, strict=True)), settings, store, options.quiet)
        try:
            if catalogue.pending:
                asyncio.run(_score(catalogue, _cluster_options(options), store))
                store.remove_unused(catalogue.wanted_parts)
        finally:
            outcomes = [catalogue.outcomes.get(name, Outcome("pending", [])) for name in names]
            write_summary(store, list(zip(rows, names, outcomes, strict=True)))
    counts, progress = Counter(outcome.status for outcome in outcomes), catalogue.progress
    if not options.quiet:
        warned = sum(outcome.status == "ok" and bool(outcome.messages) for outcome in outcomes)
        say(
            f"{counts['ok']} ok ({warned} with warnings), {counts['missed']} missed the gate, "
            f"{counts['failed']} failed; see {options.output / store.summary.name}"
        )
        say(
            f"{progress.parts_scored} parts scored; {progress.parts_resumed} parts and "
            f"{catalogue.reused} reports were already there"
        )
    return FAILURE if counts["failed"] else GATE_MISSED if counts["missed"] else SUCCESS


def main(arguments: list[str] | None = None) -> int:
    words = sys.argv[1:] if arguments is None else arguments
    split = words.index("--") if "--" in words else len(words)
    parser = _parser()
    options = parser.parse_args(words[:split])
    if options.scheduler is not None and (options.workers or options.dashboard is not None):
        parser.error("--workers and --dashboard are for a local cluster, not for --scheduler")
    if options.backend == "cpu" and options.device:
        parser.error("--device names a Vulkan device, but the back end is cpu")
    try:
        settings = _settings(options, words[split + 1 :])
    except MetricError as error:
        say(str(error))
        return BAD_USAGE
    try:
        return _run(options, settings, Store(options.output, settings.extension))
    except ManifestError as error:
        say(f"{options.manifest}: {error}")
        return BAD_USAGE
    except (ClusterError, MetricError) as error:
        say(str(error))
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (KeyboardInterrupt, asyncio.CancelledError):
        say("stopped; run it again to go on")
        return INTERRUPTED
    return FAILURE
