"""Scores whole clips, from files or from arrays."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Unpack, cast

import numpy as np

from . import _native, files, images, requests
from .device import Device
from .errors import FormatError, MetricError, OptionError
from .file_options import FileOptions
from .images import RGB
from .pictures import Clip, Format, Picture, as_array, pictures_of
from .requests import FilePath
from .scorer import Scorer
from .scores import Frame, Scores, stack_maps


def score(
    reference: Clip | FilePath | RGB,
    encode: Clip | FilePath | RGB,
    *,
    device: Device | None = None,
    models: requests.Models | None = None,
    features: requests.Names = (),
    plugins: requests.Plugins = (),
    maps: requests.Names = (),
    map_block: int = 16,
    subsample: int = 1,
    depth: int | None = None,
    copy: bool = False,
    flags: Sequence[str] = (),
    **options: Unpack[FileOptions],
) -> Scores:
    """Scores one encode; see `score_ladder`."""
    return score_ladder(
        reference,
        [encode],
        device=device,
        models=models,
        features=features,
        plugins=plugins,
        maps=maps,
        map_block=map_block,
        subsample=subsample,
        depth=depth,
        copy=copy,
        flags=flags,
        **options,
    )[0]


def score_ladder(
    reference: Clip | FilePath | RGB,
    encodes: Iterable[Clip | FilePath | RGB],
    *,
    device: Device | None = None,
    models: requests.Models | None = None,
    features: requests.Names = (),
    plugins: requests.Plugins = (),
    maps: requests.Names = (),
    map_block: int = 16,
    subsample: int = 1,
    depth: int | None = None,
    copy: bool = False,
    flags: Sequence[str] = (),
    **options: Unpack[FileOptions],
) -> list[Scores]:
    """Scores several encodes, reading their reference once. The clips are all paths or all arrays.

    Files are decoded and prepared as `metric` does it, and an `RGB` image counts as a file. They
    take the keywords of `FileOptions`, and `flags`, which are further flags of that command. Arrays
    must have one format, with `depth` for uint16; see `Scorer` for `copy`. The default model is
    vmaf_v0.6.1, unless a preset brings its own. Without a `device`, the one that should finish
    first is opened for this call.
    """
    if unknown := options.keys() - FileOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if isinstance(encodes, str | os.PathLike):
        raise OptionError("score_ladder takes a list of encodes")
    clips = [reference, *encodes]
    named = [
        f"<image {index}>" if isinstance(clip, RGB) else clip for index, clip in enumerate(clips)
    ]
    paths = [clip for clip in named if isinstance(clip, str | os.PathLike)]
    if len(clips) == 1:
        raise OptionError("there is no encode to score")
    if not paths:
        if flags:
            raise OptionError("flags are for files, not for arrays")
        if given := [name for name, value in options.items() if value is not None]:
            raise OptionError(f"{given[0]} is for files, not for arrays")
        arguments: dict[str, Any] = dict(features=features, plugins=plugins, maps=maps, copy=copy)
        arguments["models"] = requests.DEFAULT_MODEL if models is None else models
        arguments.update(map_block=map_block, subsample=subsample)
        return _score_arrays(cast(list[Clip], clips), device, depth, arguments)
    if len(paths) < len(clips):
        raise OptionError("the reference and the encodes must all be paths, or all be arrays")
    if depth is not None:
        raise OptionError("depth is for arrays; raw files take raw=Format(width, height, depth)")
    loaded = requests.load_models(() if models is None else models)
    map_names = requests.name_list(maps)
    values = {
        "reference": paths[0],
        "encodes": paths[1:],
        "models": [model.string for model in loaded],
        "no_prediction": models is not None and not loaded,
        "features": requests.name_list(features),
        "plugins": [plugin.path for plugin in requests.load_plugins(plugins)],
        "frame_maps": map_names,
        "frame_map_block": map_block if map_names else None,
        "subsample": None if subsample == 1 else subsample,
    }
    parameters = files.Parameters({**values, **options}, requests.name_list(flags))
    if models is None:
        parameters.add_default_model()
    if any(map(os.path.isdir, paths[:1])):
        raise OptionError(f"{paths[0]} is a folder; score its images one by one, or run metric")
    pairs = zip(paths, clips, strict=True)
    images.attach(parameters.native, [(str(n), clip) for n, clip in pairs if isinstance(clip, RGB)])
    result = files.run(parameters, device)
    _native.warn(result.warnings)
    if misses := [miss for encode in result.encodes for miss in encode.misses]:
        raise MetricError("; ".join(misses))
    return [encode.scores for encode in result.encodes]


def _frame_count(clip: Clip) -> int:
    """The number of frames in a clip, or 0 if only reading it would tell."""
    first = as_array(clip[0] if isinstance(clip, tuple) and len(clip) == 3 else clip)
    if isinstance(first, np.ndarray):
        return len(first) if first.ndim > 2 else 1
    return len(clip) if isinstance(clip, Sequence) else 0


def _score_arrays(
    clips: list[Clip], device: Device | None, depth: int | None, arguments: dict[str, Any]
) -> list[Scores]:
    references, *encodes = map(pictures_of, clips)
    if (first := next(references, None)) is None:
        raise FormatError("the reference has no frames")
    format = Format.of(first, depth)
    samples = format.width * format.height * _frame_count(clips[0]) * len(encodes)
    device = device or Device(workload=samples // max(arguments["subsample"], 1))
    with Scorer(format, encodes=len(encodes), device=device, **arguments) as scorer:
        frames, lengths = _send_all(scorer, chain([first], references), encodes)
        indices = np.array([frame.index for frame in frames], np.int64)
        table = np.stack([frame.scores for frame in frames], axis=-1)
        return [
            Scores(
                dict(zip(scorer.keys, table[encode, :, :rows], strict=True)),
                indices[:rows],
                scorer.aggregates(encode),
                stack_maps([frame.maps[encode] for frame in frames[:rows]]),
            )
            for encode, rows in enumerate(np.searchsorted(indices, lengths))
        ]


def _send_all(
    scorer: Scorer, references: Iterator[Picture], encodes: list[Iterator[Picture]]
) -> tuple[list[Frame], list[int]]:
    """Returns the scored frames, and how many each encode has in common with the reference."""
    frames: list[Frame] = []
    lengths, seen = [0] * len(encodes), 0
    for reference in references:
        pictures = [next(encode, None) for encode in encodes]
        seen += 1
        lengths = [n + (picture is not None) for n, picture in zip(lengths, pictures, strict=True)]
        if 0 in lengths:
            raise FormatError(f"encode {lengths.index(0)} has no frames")
        if seen not in lengths:
            break
        scorer.send(reference, *pictures)
        frames += scorer.receive()
    scorer.flush()
    _native.warn(
        f"encode {index} is {'shorter' if length < seen else 'longer'} than the reference; "
        f"the {length} frames that they have in common are scored"
        for index, length in enumerate(lengths)
        if length < seen or next(encodes[index], None) is not None
    )
    return [*frames, *scorer.receive()], lengths
