"""The Python calls give what the command gives."""

import copy
import ctypes
import gc
import json
import os
import pickle
import re
import signal
import sys
import threading
import time
import tracemalloc
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from unittest import mock

import numpy as np
from support import TESTDATA, ToolTest, needs_ffmpeg, pair, pan, scores, y4m

import libmetric
from libmetric import Condition, Device, Format, Model, Scorer, _native, score, score_ladder

CHECKOUT = TESTDATA.parent
TOY = TESTDATA / "toy_model.json"
CPU = Device("cpu")
USUAL = {"models": TOY, "features": "psnr", "device": CPU}


def read_y4m(path):
    """Y, Cb and Cr with frames along the first axis, as views of the file's bytes."""
    header, data = path.read_bytes().split(b"\n", 1)
    width, height = map(int, re.search(rb"W(\d+) H(\d+)", header).groups())
    step = 1 if b"C444" in header else 2
    shapes = [(height, width)] + 2 * [(-(-height // step), -(-width // step))]
    sample = np.uint16 if b"p10" in header else np.uint8
    frames = np.frombuffer(data, [("", "S6"), *(("", sample, shape) for shape in shapes)])
    return tuple(frames[name] for name in frames.dtype.names[1:])


REFERENCE, ENCODE = map(read_y4m, pair("scene8"))


def as_rows(result):
    return [{key: result[key][row] for key in result} for row in range(len(result.frames))]


class PackageTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, self.environment))
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error")


class Scoring(PackageTest):
    def test_arrays_and_paths_equal_the_command(self):
        for name, depth in ("scene8", None), ("scene10", 10), ("odd_444", None):
            with self.subTest(name):
                report = self.report(*pair(name))
                result = score(*map(read_y4m, pair(name)), depth=depth, **USUAL)
                self.assertEqual(as_rows(result), scores(report))
                self.assertEqual(vars(result.pooled()), report["pooled_metrics"]["vmaf"])
                self.assertEqual(score(*pair(name), **USUAL), result)
        self.assertNotEqual(score(REFERENCE, REFERENCE, **USUAL), score(REFERENCE, ENCODE, **USUAL))

    def test_vulkan_gives_the_same_bits(self):
        name = next(info.uuid for info in libmetric.list_devices() if not info.missing)
        with Device("vulkan", name=name) as device:
            self.assertEqual((device.info.backend, device.info.uuid), ("vulkan", name))
            clips = [read_y4m(path)[0][:, ::-1] for path in pair("tiny")]
            arguments = {"models": (), "features": ["motion", "psnr"]}
            self.assertEqual(score(*clips, device=device, **arguments), score(*clips, **arguments))

    def test_a_plugin_with_a_shader(self):
        example = CHECKOUT / "resource/examples/plugin"
        flags = "-shared", "-fPIC", f"-I{CHECKOUT}/libmetric/include", f"-Wa,-I{example}"
        self.call("cc", *flags, example / "gmsd.c", "-o", "gmsd.so", "-lm")
        report = self.report(*pair("tiny"), "--plugin", "./gmsd.so", "--feature", "gmsd")
        # Without the cache it needs the shader compiler that is installed with the package.
        plugin = libmetric.Plugin(self.folder / "gmsd.so", cache=False)
        arguments = {**USUAL, "plugins": plugin, "features": ["psnr", "gmsd"]}
        for clips in pair("tiny"), map(read_y4m, pair("tiny")):
            self.assertEqual(as_rows(score(*clips, **arguments)), scores(report))

    def test_models(self):
        self.require_models()
        self.assertIn("vmaf_v0.6.1neg", libmetric.list_models())
        limits = {"vif.vif_enhn_gain_limit": 1.0, "adm.adm_enhn_gain_limit": 1.0}
        models = ["vmaf_v0.6.1", "version=vmaf_v0.6.1neg:name=neg", Model(name="m", options=limits)]
        result = score(REFERENCE, ENCODE, models=models)
        self.assertEqual(list(result["vmaf"]), list(score(REFERENCE[0], ENCODE[0])["vmaf"]))
        self.assertEqual(list(result["neg"]), list(result["m"]))
        self.assertLess(result.pooled("neg").mean, result.pooled().mean)
        with self.assertWarnsRegex(libmetric.MetricWarning, "made for 1080p") as caught:
            self.assertEqual(score(*pair("scene8"), models=models), result)
        self.assertEqual(caught.filename, __file__)

    def test_every_form_of_clip(self):
        expected = score(REFERENCE, ENCODE, **USUAL)
        for form in [
            lambda clip: zip(*clip, strict=True),
            lambda clip: [list(picture) for picture in zip(*clip, strict=True)],
            lambda clip: tuple(np.ascontiguousarray(p[:, ::-1])[:, ::-1] for p in clip),
            lambda clip: tuple(np.pad(p, 3)[3:-3, 3:-3, 3:-3] for p in clip),
            lambda clip: tuple(map(np.asfortranarray, clip)),
            lambda clip: tuple(map(memoryview, clip)),
            lambda clip: [list(map(memoryview, picture)) for picture in zip(*clip, strict=True)],
            lambda clip: (clip[0], *np.moveaxis(np.stack(clip[1:], -1), -1, 0)),
        ]:
            self.assertEqual(score(form(REFERENCE), form(ENCODE), **USUAL), expected)
        still = score(*(tuple(p[0] for p in clip) for clip in (REFERENCE, ENCODE)), **USUAL)
        self.assertEqual(as_rows(still)[0]["psnr_cr"], expected["psnr_cr"][0])

    def test_memoryviews_of_luma(self):
        lumas, arguments = (REFERENCE[0], ENCODE[0]), {"models": TOY, "device": CPU}
        expected = score(*lumas, **arguments)
        self.assertEqual(score(*map(memoryview, lumas), **arguments), expected)
        self.assertEqual(score(*(map(memoryview, luma) for luma in lumas), **arguments), expected)
        with self.assertRaisesRegex(libmetric.FormatError, "a picture is an array"):
            score(memoryview(b"abc"), memoryview(b"abc"), **arguments)

    def test_sixteen_bits_in_either_byte_order(self):
        flat = np.broadcast_to(np.uint16(1000), (2, 5, 7))
        result = score(flat, (flat + 257).astype(">u2"), depth=16, models=(), features="psnr")
        np.testing.assert_allclose(result["psnr_y"], [20 * np.log10(255)] * 2, rtol=1e-14)

    def test_a_ladder_with_a_short_encode(self):
        arguments = {**USUAL, "features": "psnr=enable_apsnr=true", "subsample": 3}
        short, its_source = (tuple(p[:4] for p in clip) for clip in (ENCODE, REFERENCE))
        with self.assertWarnsRegex(libmetric.MetricWarning, "encode 0 is shorter"):
            ladder = score_ladder(REFERENCE, [short, ENCODE], **arguments)
        alone = [score(its_source, short, **arguments), score(*pair("scene8"), **arguments)]
        self.assertEqual(ladder, alone)
        self.assertEqual([list(result.frames) for result in ladder], [[0, 3], [0, 3, 6]])
        self.assertEqual(
            [r.aggregates["apsnr_y"] for r in ladder], [r.aggregates["apsnr_y"] for r in alone]
        )
        with self.assertWarnsRegex(libmetric.MetricWarning, "encode 0 is longer"):
            self.assertEqual(score(its_source, ENCODE, **arguments), alone[0])

    def test_a_range_with_its_context(self):
        whole = score(REFERENCE[0], ENCODE[0], models=TOY, device=CPU)
        with Scorer(Format.of(REFERENCE[0][0]), models=TOY, device=CPU) as scorer:
            before, after = scorer.context
            scorer.restart(3 - before)
            for index in range(3 - before, 5 + after):
                scorer.send(REFERENCE[0][index], ENCODE[0][index], context=index not in (3, 4))
            scorer.flush()
            got = {frame.index: frame["vmaf"][0] for frame in scorer.receive()}
        self.assertEqual(got, {3: whole["vmaf"][3], 4: whole["vmaf"][4]})

    def test_maps(self):
        (name,) = libmetric.list_features()["psnr"].maps
        arguments = {**USUAL, "maps": name, "map_block": 8}
        drawn = score(REFERENCE, ENCODE, **arguments).maps[name]
        squares = (REFERENCE[0].astype(int) - ENCODE[0]) ** 2
        np.testing.assert_allclose(drawn.values, squares.reshape(-1, 30, 8, 40, 8).mean((2, 4)))
        self.assertEqual((drawn.block, drawn.higher_is_better), (8, False))
        reference, encode = pair("scene8")
        same, other = score_ladder(reference, [reference, encode], **arguments)
        self.assertFalse(same.maps[name].values.any())
        np.testing.assert_array_equal(other.maps[name].values, drawn.values)

    def test_errors(self):
        luma, deep = REFERENCE[0], REFERENCE[0].astype(np.uint16) << 4
        cut = (luma, *(plane[:, :-1] for plane in REFERENCE[1:]))
        for kind, cause, clips, arguments in [
            ("OptionError", "psrn", (luma, luma), {"features": "psrn"}),
            ("OptionError", "cannot be -1", (luma, luma), {"subsample": -1}),
            ("OptionError", "all be paths", (luma, "a.mp4"), {}),
            ("OptionError", "--nonsense", pair("tiny"), {"flags": ["--nonsense"]}),
            ("ModelError", "absent.json", (luma, luma), {"models": "absent.json"}),
            ("ModelError", "nonsense", (luma, luma), {"models": "version=a:nonsense"}),
            ("PluginError", "absent.so", (luma, luma), {"plugins": "./absent.so"}),
            ("MetricError", "-absent.mp4.*No such file", ("-absent.mp4", "b.mp4"), {}),
            ("FormatError", "320x239", (luma, luma[:, 1:]), {}),
            ("FormatError", "chroma of 160x119", (REFERENCE, cut), {}),
            ("FormatError", "lacks plane 1", (REFERENCE, luma), {}),
            ("FormatError", "float64", (luma / 255, luma / 255), {}),
            ("FormatError", "depth=10", (deep, deep), {}),
            ("FormatError", "does not fit in 10 bits", (deep, deep), {"depth": 10}),
            ("FormatError", "must be uint16", (deep, luma), {"depth": 12}),
            ("FormatError", "interleaved", 2 * [np.zeros((64, 64, 3), np.uint8)], {}),
            ("FormatError", "no frames", (luma, []), {}),
            ("FormatError", "8x8", 2 * [luma[:, :8, :8]], {}),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(getattr(libmetric, kind), cause):
                score(*clips, **{**USUAL, **arguments})
        with self.assertRaisesRegex(libmetric.DeviceError, "no such card"):
            Device("vulkan", name="no such card")


class FileKeywords(PackageTest):
    def assert_same(self, clips, keywords, flags):
        """The keywords, the flags and the command agree. Returns the scores."""
        with warnings.catch_warnings(action="ignore", category=libmetric.MetricWarning):
            result = score(*clips, **USUAL, **keywords)
            self.assertEqual(score(*clips, **USUAL, flags=flags.split()), result)
        self.assertEqual(as_rows(result), scores(self.report(*clips, *flags.split())))
        return result

    def test_limits_and_skips(self):
        keywords = {"frame_limit": 2, "skip_reference": 1, "skip_encodes": 3}
        flags = "--frame_cnt 2 --frame_skip_ref 1 --frame_skip_dist 3"
        self.assertEqual(len(self.assert_same(pair("scene8"), keywords, flags).frames), 2)

    def test_raw_video(self):
        clips = self.folder / "a.yuv", self.folder / "b.yuv"
        for path, clip in zip(clips, (REFERENCE, ENCODE), strict=True):
            path.write_bytes(b"".join(plane[n].tobytes() for n in range(2) for plane in clip))
        self.assert_same(clips, {"raw": Format(320, 240)}, "-w 320 -h 240 -p 420 -b 8")

    def test_nv12(self):
        clips = self.folder / "a.yuv", self.folder / "b.yuv"
        for path, clip in zip(clips, (REFERENCE, ENCODE), strict=True):
            path.write_bytes(b"".join(plane[0].tobytes() for plane in clip))
        keywords = {"raw": Format(320, 240), "raw_semiplanar": True}
        self.assert_same(clips, keywords, "-w 320 -h 240 -p nv12")

    @needs_ffmpeg
    def test_streams_and_filters(self):
        source, encode = pair("tiny")
        both = self.folder / self.ffmpeg(source, f"-i {encode} -map 0 -map 1 -c:v ffv1", "both.mkv")
        keywords = {"reference_stream": 1, "encode_stream": 0, "no_film_grain": True}
        keywords |= {"reference_filter": "hflip", "encode_filter": "vflip"}
        flags = "--stream 1,0 --no-film-grain --reference-filter hflip --encode-filter vflip"
        self.assert_same((both, both), keywords, flags)

    def test_the_scaler(self):
        clips = pair("scene8")[0], pair("tiny")[1]
        results = [
            self.assert_same(clips, {"scaler": name}, f"--scaler {name}")
            for name in ("libyuv-point", "libyuv-bilinear")
        ]
        self.assertNotEqual(*results)

    def test_alignment(self):
        frames = pan(40, speed=3)
        clips = self.folder / "a.y4m", self.folder / "b.y4m"
        self.write("a.y4m", y4m(frames))
        self.write("b.y4m", y4m(frames[2:]))
        self.assertEqual(self.assert_same(clips, {"align": True}, "--align")["psnr_y"].min(), 60)

    def test_reports(self):
        paths = {"report": self.folder / "scores.txt", "html": self.folder / "page.html"}
        result = score(*pair("tiny"), **USUAL, **paths, report_format="json", precision=17)
        self.assertEqual(scores(json.loads(self.read("scores.txt"))), as_rows(result))
        self.assertIn("tiny_dis", self.read("page.html"))

    def test_a_gate(self):
        lowest = score(*pair("tiny"), **USUAL).pooled("psnr_y").min
        for statistic in "min", "p0":
            score(*pair("tiny"), **USUAL, conditions=Condition(statistic, lowest, "psnr_y"))
        missed = Condition("min", lowest + 1e-6, "psnr_y")
        for more in {"conditions": [Condition("mean", -1e9), missed]}, {"conditions": missed}:
            for flags in [], ["--fail-below", "p50=-1e9"]:
                with self.assertRaisesRegex(libmetric.MetricError, "fails the gate.*psnr_y"):
                    score(*pair("tiny"), **USUAL, **more, flags=flags)

    def test_a_summary_serves_as_a_baseline(self):
        path = self.folder / "summary.json"
        scores = score(*pair("tiny"), **USUAL, groups=["g"], summary=path, precision=17)
        (encode,) = json.loads(path.read_text())["encodes"]
        highest = scores.pooled("psnr_y").max
        self.assertEqual((encode["group"], encode["scores"]["psnr_y"]["max"]), ("g", highest))
        steady = Condition("max", 0, "psnr_y", "max_drop")
        score(*pair("tiny"), **USUAL, groups=["g"], baseline=path, conditions=steady)
        ceiling = Condition("max", highest - 1e-6, "psnr_y", "at_most")
        with self.assertRaisesRegex(libmetric.MetricError, "--fail-above psnr_y:max"):
            score(*pair("tiny"), **USUAL, conditions=ceiling)
        with self.assertRaisesRegex(libmetric.OptionError, "one name for each"):
            score(*pair("tiny"), **USUAL, groups=["g", "h"])

    def test_flags_apply_on_top_of_keywords(self):
        flags = "--frame_cnt", "2", "--feature", "float_ssim"
        result = score(*pair("scene8"), **USUAL, frame_limit=1, flags=flags)
        self.assertEqual(len(result.frames), 2)
        self.assertLessEqual({"vmaf", "psnr_y", "float_ssim"}, result.keys())

    def test_flags_make_and_merge_parts(self):
        parts = [self.folder / f"part{index}" for index in range(2)]
        shards = [
            score(*pair("scene8"), **USUAL, flags=["--shard", f"{index}/2", "-o", str(part)])
            for index, part in enumerate(parts)
        ]
        whole = score(*pair("scene8"), **USUAL)
        self.assertEqual([row for shard in shards for row in as_rows(shard)], as_rows(whole))
        self.assertEqual([index for shard in shards for index in shard.frames], list(whole.frames))
        with self.assertWarnsRegex(libmetric.MetricWarning, "ignores"):
            self.assertEqual(score(*parts, **USUAL, flags=["--merge"]), whole)

    def test_a_preset_replaces_the_default_model(self):
        self.require_models()
        warnings.simplefilter("ignore", libmetric.MetricWarning)
        clips, first = pair("scene8"), {"device": CPU, "frame_limit": 1}
        words = "--frame_cnt", 1, "--backend", "cpu", "--precision", 17, "--json", "-o", "-"
        for family, number in ("aom_ctc", "v6.0"), ("nflx_ctc", "v1.0"):
            expected = scores(json.loads(self.metric(*clips, f"--{family}", number, *words).out))
            for more in {"flags": [f"--{family}", number]}, {"preset": f"{family}_{number}"}:
                self.assertEqual(as_rows(score(*clips, **first, **more)), expected)
        added = score(*clips, **first, flags=["-m", f"path={TOY}:name=toy"])
        self.assertLessEqual({"vmaf", "toy"}, added.keys())

    def test_mistakes(self):
        for cause, keywords in [
            ("score nothing", {"flags": ["--help"]}),
            ("score nothing", {"flags": ["--version"]}),
            ("score nothing", {"flags": ["--list-devices"]}),
            ("frame_limit cannot be -1", {"frame_limit": -1}),
            ("best", {"scaler": "best"}),
            ("aom_ctc_v6.0.*not 'aom'", {"preset": "aom"}),
            ("yaml", {"report_format": "yaml"}),
            ("17", {"precision": 18}),
            ("average", {"conditions": Condition("average", 1)}),
            ("100", {"conditions": Condition("p101", 1)}),
            ("null character", {"report": "a\0b"}),
        ]:
            with self.subTest(keywords), self.assertRaisesRegex(libmetric.OptionError, cause):
                score(*pair("tiny"), **USUAL, **keywords)
        with self.assertRaisesRegex(libmetric.OptionError, "align is for files"):
            score(REFERENCE, ENCODE, **USUAL, align=True)
        with self.assertRaisesRegex(TypeError, "shard_count"):
            score(*pair("tiny"), **USUAL, shard_count=2)


class Lifetimes(PackageTest):
    def test_copies(self):
        clips, expected = (REFERENCE, ENCODE), score(REFERENCE, ENCODE, **USUAL)
        for duplicate in copy.copy, copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model)):
            with Model(TOY) as model:
                other = duplicate(model)
            self.assertEqual(score(*clips, **{**USUAL, "models": other}), expected)
        self.assertEqual(score(*clips, **copy.deepcopy(USUAL)), expected)
        self.assertRaisesRegex(libmetric.OptionError, "pickled", pickle.dumps, CPU)
        scorer = Scorer(Format(320, 240), **USUAL)
        self.assertRaisesRegex(libmetric.OptionError, "copied", copy.deepcopy, scorer)

    def test_arrays_are_borrowed_for_as_long_as_they_are_read(self):
        scorer, pictures = Scorer(Format(320, 240, layout="400"), models=TOY, device=CPU), []
        with mock.patch.object(_native.lib, "binding_send", wraps=_native.lib.binding_send) as send:
            for index in range(100):
                picture = REFERENCE[0][index % 7].copy()
                scorer.send(picture, picture[::-1])
                planes, start = send.call_args.args[2], picture.ctypes.data
                self.assertEqual(planes[:2] + planes[6:8], [start, 320, start + 239 * 320, -320])
                pictures.append(weakref.ref(picture))
        del picture
        self.assertEqual((pictures[0]() is None, pictures[-1]() is None), (True, False))
        scorer.close()
        del send
        gc.collect()
        self.assertFalse(any(picture() is not None for picture in pictures))
        with self.assertRaisesRegex(libmetric.OptionError, "closed"):
            scorer.flush()

    def test_no_picture_is_copied(self):
        for kind, depth in (np.uint8, None), (np.uint16, 10):
            clip = tuple(np.ones((3, 2, 1030, 1040), kind)[:, :, ::-1, 5:1029])
            tracemalloc.start()
            self.addCleanup(tracemalloc.stop)
            peaks = []
            for copies in False, True:
                tracemalloc.reset_peak()
                score(clip, clip, models=(), features="psnr", depth=depth, copy=copies)
                peaks.append(tracemalloc.get_traced_memory()[1] / clip[0][0].nbytes)
            tracemalloc.stop()
            self.assertLess(peaks[0], 0.5)
            self.assertGreater(peaks[1], 6)

    def test_one_buffer_for_every_frame(self):
        def refilled():
            buffer = np.empty_like(REFERENCE[0][0])
            for frame in REFERENCE[0]:
                buffer[:] = frame
                yield buffer

        with self.assertRaisesRegex(libmetric.FormatError, "copy=True"):
            score(refilled(), ENCODE[0], **USUAL)
        expected = score(REFERENCE[0], ENCODE[0], **USUAL)
        self.assertEqual(score(refilled(), ENCODE[0], copy=True, **USUAL), expected)

    def test_threads_share_a_device(self):
        with ThreadPoolExecutor(4) as pool:
            clips = 2 * [(REFERENCE, ENCODE), pair("scene8")]
            results = list(pool.map(lambda two: score(*two, **USUAL), clips))
        self.assertEqual(results, 4 * [score(REFERENCE, ENCODE, **USUAL)])

    def test_python_runs_while_arrays_are_scored(self):
        # With no forced switches, another thread runs only where this one gives up the lock.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        ticks, stop, shared = [0], threading.Event(), set()

        def tick():
            while not stop.wait(1e-4):
                ticks[0] += 1

        def observed(name):
            function = getattr(_native.lib, name)

            def call(*arguments):
                before = ticks[0]
                status = function(*arguments)
                if ticks[0] > before:
                    shared.add(name)
                return status

            return call

        names = "binding_send", "metric_scorer_flush"
        self.enterContext(mock.patch.multiple(_native.lib, **{n: observed(n) for n in names}))
        threading.Thread(target=tick, daemon=True).start()
        self.addCleanup(stop.set)
        clip = np.tile(REFERENCE[0], (5, 1, 1))
        for _ in range(50):
            if len(shared) < len(names):
                score(clip, clip, models=TOY, device=CPU)
        self.assertEqual(shared, set(names))

    def test_python_runs_meanwhile_and_ctrl_c_stops_an_endless_clip(self):
        pipe, closed = self.folder / "pipe.y4m", threading.Event()
        os.mkfifo(pipe)
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with (self.folder / "long.y4m").open("wb") as file:
            file.write(b"YUV4MPEG2 W64 H48 Cmono\n" + 5000 * (b"FRAME\n" + bytes(64 * 48)))

        def feed():
            # The run could get no frame if it held the interpreter lock.
            with suppress(BrokenPipeError), pipe.open("wb", 0) as file:
                file.write(b"YUV4MPEG2 W64 H48 Cmono\n")
                for index in range(5000):
                    file.write(b"FRAME\n" + bytes(64 * 48))
                    if index == 200:
                        os.kill(os.getpid(), signal.SIGINT)
                    time.sleep(0.01 * (index > 200))
                return
            closed.set()

        threading.Thread(target=feed, daemon=True).start()
        with self.assertRaises(KeyboardInterrupt):
            score(self.folder / "long.y4m", pipe, **USUAL)
        self.assertTrue(closed.wait(120))

    def test_the_installed_package_stands_alone(self):
        folder = Path(libmetric.__file__).parent
        self.assertTrue(folder.is_relative_to(sys.prefix))
        self.assertLessEqual({"py.typed", "LICENSE"}, set(os.listdir(folder)))
        self.assertNotIn("libmetric.so", self.call("ldd", folder / "binding.so").out)
        self.assertEqual(version("libmetric"), libmetric.__version__)

    def test_the_library_cannot_end_the_interpreter(self):
        binding = Path(libmetric.__file__).with_name("binding.so")
        listed = self.call("nm", "--dynamic", "--undefined-only", binding).out
        imported = set(re.findall(r" U (\w+)", listed))
        self.assertIn("calloc", imported)
        self.assertFalse(imported & {"exit", "_exit", "_Exit", "quick_exit", "abort"})

    def test_the_structs_are_those_of_the_headers(self):
        checks = ['#include "binding.h"']
        for name, struct in vars(_native).items():
            if (
                isinstance(struct, type)
                and issubclass(struct, ctypes.Structure)
                and name != "Sized"
            ):
                tag = re.sub("[A-Z]", r"_\g<0>", name).lower()
                tag = ("binding" if name == "RunState" else "metric") + tag
                facts = [f"sizeof(struct {tag}) == {ctypes.sizeof(struct)}"]
                for field, _ in struct._fields_:
                    place = getattr(struct, field)
                    facts.append(f"offsetof(struct {tag}, {field}) == {place.offset}")
                    facts.append(f"sizeof ((struct {tag} *)0)->{field} == {place.size}")
                checks += [f'_Static_assert({fact}, "{fact}");' for fact in facts]
        self.assertGreater(len(checks), 400)
        folders = f"-I{CHECKOUT}/tools/python", f"-I{CHECKOUT}/libmetric/include"
        self.call("cc", "-fsyntax-only", *folders, self.write("a.c", "\n".join(checks).encode()))
