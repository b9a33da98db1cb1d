"""Uses every public name, argument and attribute of release cb7ff4b, as a script of its time would.

These calls are a promise, so never adapt them to a change in the package.
"""

import dataclasses
import json
import typing
import warnings

import numpy as np
from support import TESTDATA, ToolTest, pair, scores

import libmetric
from libmetric import (
    Clip,
    Device,
    DeviceError,
    DeviceInfo,
    FeatureInfo,
    Format,
    FormatError,
    Frame,
    MetricError,
    MetricWarning,
    Model,
    ModelError,
    OptionError,
    OptionInfo,
    Picture,
    Plugin,
    PluginError,
    Pooled,
    QualityMap,
    Scorer,
    Scores,
    list_devices,
    list_features,
    list_models,
    pool,
    score,
    score_ladder,
)

TOY = TESTDATA / "toy_model.json"
APSNR = "psnr=enable_apsnr=true"
PATHS = pair("tiny")


def planes(path):
    layout = [("", "S6"), ("y", "u1", (48, 64)), ("cb", "u1", (24, 32)), ("cr", "u1", (24, 32))]
    frames = np.frombuffer(path.read_bytes().split(b"\n", 1)[1], layout)
    return frames["y"], frames["cb"], frames["cr"]


CLIPS = tuple(map(planes, PATHS))
REFERENCES, ENCODES = (list(zip(*clip, strict=True)) for clip in CLIPS)


class ReleasedTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings(action="ignore", category=MetricWarning))
        self.cpu = self.enterContext(Device("cpu"))

    def assert_fields(self, record, names):
        """A record is built again from its attributes, both by name and by position."""
        values = {name: getattr(record, name) for name in names.split()}
        for built in type(record)(**values), type(record)(*values.values()):
            for name, value in values.items():
                self.assertIs(getattr(built, name), value)
        self.assertLessEqual(values.keys(), {field.name for field in dataclasses.fields(record)})


class Descriptions(ReleasedTest):
    def test_the_version_and_the_types(self):
        self.assertEqual(libmetric.__version__, self.metric("--version").out.strip())
        self.assertTrue(typing.get_args(Clip) and typing.get_args(Picture))
        # `from libmetric import *` still gives each of the names imported above.
        imported = {name for name, value in globals().items() if vars(libmetric).get(name) is value}
        self.assertEqual(len(imported & set(libmetric.__all__)), 27)

    def test_devices(self):
        limits = {"threads": 1, "workload": 9, "memory_limit": 2**28}
        with Device(backend="cpu", name=None, cache=False, validate=False, **limits) as device:
            info = device.info
        self.assertIsInstance(info, DeviceInfo)
        self.assertEqual((info.backend, info.uuid, info.missing), ("cpu", "", ""))
        self.assertEqual((info.threads, info.software), (1, False))
        self.assertTrue(info.name and info.driver)
        self.assert_fields(info, "name driver uuid backend software missing threads")
        listed = next(info for info in list_devices() if not info.missing)
        device = Device("vulkan", name=listed.uuid)
        self.assertEqual((device.info.name, device.info.backend), (listed.name, "vulkan"))
        device.close()

    def test_features(self):
        psnr = list_features()["psnr"]
        self.assertIsInstance(psnr, FeatureInfo)
        self.assertIn("psnr_y", psnr.outputs)
        self.assertIn("mse", psnr.maps)
        self.assert_fields(psnr, "outputs options maps")
        option = next(option for option in psnr.options if option.name == "min_sse")
        self.assertIsInstance(option, OptionInfo)
        self.assertEqual((option.type, option.default, option.choices), ("real", 0, ()))
        self.assertTrue(option.help and option.min == 0 < option.max)
        self.assert_fields(option, "name help type default min max choices")

    def test_models(self):
        overrides = {"vif.vif_enhn_gain_limit": 1.0}
        with Model(
            source=TOY, name="toy", disable_clip=True, enable_transform=True, options=overrides
        ) as model:
            words = "name=toy:disable_clip:enable_transform:vif.vif_enhn_gain_limit=1.0"
            self.assertEqual(model.string, f"path={TOY}:{words}")
            found = score(*CLIPS, models=[model], device=self.cpu)
        wanted = scores(self.report(*PATHS, "-m", f"path={TOY}:{words}"))
        self.assertEqual(list(found["toy"]), [frame["toy"] for frame in wanted])
        Model(f"path={TOY}").close()
        listed = self.metric("--list-features").out
        self.assertEqual("vmaf_v0.6.1" in list_models(), "vmaf_v0.6.1" in listed)

    def test_the_default_model(self):
        self.require_models()
        self.assertEqual(Model().string, "version=vmaf_v0.6.1")
        wanted = score(*PATHS, models="vmaf_v0.6.1")
        self.assertEqual(score(*PATHS), wanted)
        self.assertEqual(score_ladder(CLIPS[0], [CLIPS[1]]), [wanted])
        with Scorer(Format(64, 48)) as scorer:
            self.assertEqual(scorer.keys, tuple(wanted))

    def test_formats(self):
        format = Format(width=64, height=48, depth=8, layout="420")
        self.assertEqual({format, Format(64, 48), Format.of(REFERENCES[0])}, {format})
        deep = Format.of(picture=np.zeros((48, 64), np.uint16), depth=10)
        self.assertEqual((deep.width, deep.height, deep.depth, deep.layout), (64, 48, 10, "400"))
        self.assert_fields(deep, "width height depth layout")

    def test_errors_and_warnings(self):
        for kind, bases, call in (
            (OptionError, [ValueError], lambda: score(*CLIPS, models=TOY, features="absent")),
            (FormatError, [ValueError], lambda: Format(64, 48, layout="411")),
            (ModelError, [], lambda: Model(self.folder / "absent.json")),
            (PluginError, [], lambda: Plugin(self.folder / "absent.so")),
            (DeviceError, [], lambda: Device("vulkan", name="absent")),
            (MetricError, [], lambda: score(PATHS[0], self.folder / "absent.y4m", models=TOY)),
        ):
            with self.subTest(kind):
                self.assertRaises(kind, call)
                self.assertTrue(all(issubclass(kind, b) for b in (MetricError, Exception, *bases)))
        self.assertTrue(issubclass(MetricWarning, UserWarning))
        with self.assertWarnsRegex(MetricWarning, "shorter"):
            score(REFERENCES, ENCODES[:2], models=TOY, device=self.cpu)


class Scoring(ReleasedTest):
    def setUp(self):
        super().setUp()
        self.wishes = {"device": self.cpu, "models": TOY, "features": [APSNR], "plugins": ()}
        self.wishes |= {"maps": ["mse"], "map_block": 8, "subsample": 2, "copy": True}

    def wanted(self, *words):
        flags = "-m", f"path={TOY}", "--feature", APSNR, "--subsample", 2, "--precision", 17
        return json.loads(self.metric(*PATHS, *flags, *words, "--json", "-o", "-").out)

    def assert_map(self, drawn, shape):
        self.assertIsInstance(drawn, QualityMap)
        self.assertEqual((drawn.values.shape, drawn.values.dtype), (shape, np.float32))
        self.assertEqual((drawn.block, drawn.higher_is_better), (8, False))
        self.assertTrue(drawn.meaning and drawn.values.any())
        self.assert_fields(drawn, "values block meaning higher_is_better")

    def assert_scores(self, found, report):
        self.assertIsInstance(found, Scores)
        rows = scores(report)
        wanted = {key: [row[key] for row in rows] for key in rows[0]}
        self.assertEqual({key: list(values) for key, values in found.items()}, wanted)
        self.assertEqual((found.keys(), found.columns.keys()), (wanted.keys(), wanted.keys()))
        self.assertEqual((len(found), len(found.values())), (len(wanted), len(wanted)))
        self.assertTrue("vmaf" in found and found.get("absent") is None)
        self.assertEqual(list(found.frames), [frame["frameNum"] for frame in report["frames"]])
        self.assertEqual(found.aggregates, report["aggregate_metrics"])
        self.assert_map(found.maps["mse"], (len(rows), 6, 8))
        self.assert_fields(found, "columns frames aggregates maps")
        self.assertEqual(Scores(found.columns, found.frames, found.aggregates), found)
        pooled = report["pooled_metrics"]
        self.assertEqual(found.pooled(), Pooled(**pooled["vmaf"]))
        self.assertEqual(found.pooled(key="psnr_y"), Pooled(**pooled["psnr_y"]))

    def test_clips(self):
        whole, cut = self.wanted(), self.wanted("--frame_cnt", 2)
        for (reference, encode), flags, report in (
            (CLIPS, (), whole),
            (PATHS, (), whole),
            (PATHS, ["--frame_c", "2"], cut),
        ):
            wishes = {**self.wishes, "flags": flags, "depth": 8 if encode is CLIPS[1] else None}
            self.assert_scores(score(reference=reference, encode=encode, **wishes), report)
            first, second = score_ladder(reference=reference, encodes=[encode, encode], **wishes)
            self.assert_scores(first, report)
            self.assertEqual(first, second)

    def test_pooling(self):
        pooled = pool(scores=[1, 3, 3])
        self.assertEqual((pooled.min, pooled.max, pooled.mean), (1, 3, 7 / 3))
        self.assertEqual(pooled.harmonic_mean, 2)
        self.assert_fields(pooled, "min max mean harmonic_mean")

    def test_frame_by_frame(self):
        report, format = self.wanted(), Format(64, 48)
        scorer = Scorer(format=format, encodes=2, verify=0, check_samples=False, **self.wishes)
        self.assertEqual((scorer.format, scorer.encodes, scorer.context), (format, 2, (2, 1)))
        frames = []
        for reference, encode in zip(REFERENCES, ENCODES, strict=True):
            scorer.send(reference, reference, encode)
            frames += scorer.receive(wait=True)
        scorer.flush()
        frames += scorer.receive()
        self.assertEqual(scorer.aggregates(encode=1), report["aggregate_metrics"])
        self.assertNotEqual(scorer.aggregates(), report["aggregate_metrics"])
        self.assertEqual([frame.index for frame in frames], [0, 2])
        for frame, wanted in zip(frames, scores(report), strict=True):
            self.assertIsInstance(frame, Frame)
            self.assertEqual(frame.keys, scorer.keys)
            self.assertEqual(dict(zip(frame.keys, frame.scores[1], strict=True)), wanted)
            self.assertEqual(frame["vmaf"][1], wanted["vmaf"])
            self.assert_map(frame.maps[1]["mse"], (6, 8))
            self.assert_fields(frame, "index keys scores maps")

        scorer.restart(index=0)
        for reference in REFERENCES[:2]:
            scorer.send(reference=reference, context=True)
        scorer.send(REFERENCES[2], None, ENCODES[2], context=False)
        scorer.flush()
        (last,) = scorer.receive()
        self.assertEqual((last.index, last["vmaf"][1]), (2, frames[1]["vmaf"][1]))
        scorer.restart()
        scorer.close()
        self.assertRaises(OptionError, scorer.flush)

    def test_plugins(self):
        example = TESTDATA.parent / "resource/examples/plugin"
        headers = f"-I{TESTDATA.parent}/libmetric/include", f"-Wa,-I{example}"
        path = self.folder / "gmsd.so"
        self.call("cc", "-shared", "-fPIC", *headers, example / "gmsd.c", "-o", path, "-lm")
        wanted = np.loadtxt(TESTDATA / "released/cb7ff4b/gmsd.txt")[:, 1]
        with Plugin(path=path, cache=False) as plugin:
            self.assertEqual(plugin.path, str(path))
            self.assertEqual(list(list_features(plugin=plugin)), ["gmsd"])
            wishes = {"device": self.cpu, "models": (), "features": "gmsd", "plugins": plugin}
            for clips in CLIPS, PATHS:
                self.assertEqual(list(score(*clips, **wishes)["gmsd"]), list(wanted))
        plugin.close()
