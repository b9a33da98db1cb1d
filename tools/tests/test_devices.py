"""One job on several devices, and on one that fails."""

import json
import os
import re

from sharding import APSNR, FRAMES, SPOILT, ShardTest
from support import TOOLS, TOY, pair, pan, scores, y4m


class Devices(ShardTest):
    def two_devices(self):
        """Returns flags that open the first Vulkan device twice."""
        return 2 * ("--device", re.search(r"[\da-f-]{36}", self.metric("--list-devices").out)[0])

    def test_two_devices_give_the_bits_of_one(self):
        two = self.two_devices()
        ref, dis = self.clips()
        encodes = dis, self.write("short.y4m", y4m(SPOILT[:17]))
        motion = "motion=motion_five_frame_window=true"
        flags = "-n", *APSNR, "--feature", motion, "--subsample", 3, "--batch", 3

        def results(*words, **more):
            self.metric(*words, "--precision", 17, "-o", "{name}.json", **more)
            reports = [json.loads(self.read(name)) for name in ("dis.json", "short.json")]
            devices = reports[0]["libmetric"].get("devices", [reports[0]["libmetric"]])
            return [(scores(r), r["aggregate_metrics"]) for r in reports], [
                d["backend"] for d in devices
            ]

        wanted, _ = results(ref, *encodes, *flags)
        self.assertEqual(
            results("-", *encodes, *flags, *two, stdin=y4m(FRAMES)), (wanted, ["vulkan"] * 2)
        )
        self.assertEqual(
            results("--merge", *self.shard((ref, *encodes, *flags, *two), 2))[0], wanted
        )
        everywhere, backends = results(
            ref, *encodes, *flags, "--device", "all", "--backend", "vulkan"
        )
        self.assertEqual((everywhere, set(backends)), (wanted, {"vulkan"}))

    def sweep_a_model_on_two_devices_and_in_parts_from_both_back_ends(self):
        wanted = scores(self.report(*self.clips(), "--backend", "cpu"))
        two = self.report(*self.clips(), *self.two_devices(), "--verify", 3)
        self.assertEqual((scores(two), len(two["libmetric"]["devices"])), (wanted, 2))
        backends = ["cpu", "vulkan"]
        for index, backend in enumerate(backends):
            flags = "-m", TOY, "--feature", "psnr", "--backend", backend
            self.metric(*self.clips(), *flags, "--shard", f"{index}/2", "-o", backend)
        merged = self.report("--merge", *backends)
        self.assertEqual(scores(merged), wanted)
        self.assertEqual([d["backend"] for d in merged["libmetric"]["devices"]], backends)

    def test_a_feature_s_notice_is_not_repeated_for_each_stretch(self):
        flat = self.write("flat.y4m", y4m([bytes(320 * 360)] * 20, 320, 240, "C420"))
        said = self.metric(flat, flat, "-n", "--feature", "speed_chroma", *self.two_devices()).err
        self.assertEqual((said.count("too few patches"), said.count("frames: a plane")), (1, 1))

    def test_all_of_no_devices(self):
        words, nothing = (
            (*pair("tiny"), "-m", TOY, "--device", "all"),
            {"VK_ICD_FILENAMES": "none", "VK_DRIVER_FILES": "none"},
        )
        self.assertIn("the CPU scores", self.metric(*words, **nothing).err)
        self.metric(*words, "--backend", "vulkan", code=1, **nothing)


class Failing(ShardTest):
    """On a simulated driver, whose device claims to be a GPU. Pipes make auto take it."""

    FILES = "ref.y4m", "dis.y4m"
    FLAGS = "-n", *APSNR, "--feature", "motion", "--batch", 2, "--precision", 17, "--json"

    def setUp(self):
        super().setUp()
        for name, path in zip(self.FILES, pair("tiny"), strict=True):
            data = path.read_bytes()
            self.write(name, data + 12 * data[data.index(b"FRAME") :])
        self.wanted = json.loads(self.metric(*self.FILES, *self.FLAGS, "-o", "-").out)
        self.environment["VK_DRIVER_FILES"] = os.environ["METRIC_SIMULATED_MANIFEST"]
        self.environment["NODEVICE_SELECT"] = "1"
        if len(self.metric("--list-devices").out.splitlines()) < 2:
            self.skipTest("needs lavapipe")

    def score(self, faults, *flags, code=0):
        script = 'exec "$0" <(cat ref.y4m) <(cat dis.y4m) "$@"'
        words = "bash", "-c", script, TOOLS / "metric", *self.FLAGS, "-q", "-o", "out", *flags
        return self.call(*words, code=code, METRIC_SIMULATE=f"gpu {faults}").err

    def backends(self):
        report = json.loads(self.read("out"))
        for key in "frames", "aggregate_metrics":
            self.assertEqual(report[key], self.wanted[key])
        own = report["libmetric"]
        return own["backend"], [device["backend"] for device in own.get("devices", [])]

    def test_the_cpu_takes_over_with_a_notice_and_the_report_says_so(self):
        self.assertEqual((self.score(""), self.backends()), ("", ("vulkan", [])))
        self.assertIn("the CPU takes over", self.score("lose=12"))
        self.assertEqual(self.backends(), ("cpu", ["cpu", "vulkan"]))
        self.assertRegex(self.score("miscompile", "--no-cache"), "self-test.*the CPU takes over")
        self.assertEqual(self.backends(), ("cpu", []))

    def test_a_gpu_that_converts_wrongly_is_never_trusted(self):
        self.write("small.y4m", y4m(pan(2, width=48, height=32), 48, 32))
        self.write("large.y4m", y4m(pan(2, width=640, height=360), 640, 360))
        flags = "-n", "--feature", "psnr", "--all-shaders"
        piped = "bash", "-c", 'exec "$0" <(cat large.y4m) <(cat small.y4m) "$@"', TOOLS / "metric"
        # The first run leaves the scorer's self-test in the cache, as passed.
        self.call(*piped, *flags, "--verify", 1, METRIC_SIMULATE="gpu")
        # The self-test's small pictures escape the second fault.
        for fault in "gpu miscompile", "gpu cut=1":
            done = self.call(*piped, *flags, code=1, METRIC_SIMULATE=fault)
            self.assertIn("converts pictures wrongly", done.err)
        compared = TOOLS / "metric-diff", "large.y4m", "small.y4m", *flags[:3]
        # Here the first picture is right, and only the second is cut.
        for command, code in ((*piped, *flags, "--verify", 1), 1), (compared, 2):
            done = self.call(*command, "--threads", 1, code=code, METRIC_SIMULATE="gpu cut=2")
            self.assertIn("converts pictures wrongly", done.err)

    def sweep_wrong_results_after_the_self_test_are_caught_by_verify(self):
        self.score("", "--verify", 4)
        before = self.read("out")
        self.assertIn("wrong result for frame", self.score("miscompile", "--verify", 4, code=1))
        self.score("lose=12", "--backend", "vulkan", code=1)
        self.assertEqual(self.read("out"), before)

    def sweep_a_benchmark_never_times_the_cpu_under_the_gpu_s_name(self):
        words = *self.FILES, *self.FLAGS[:7], "--frames", 40, "--runs", 1
        done = self.call(TOOLS / "metric-bench", *words, code=2, METRIC_SIMULATE="gpu lose=12")
        self.assertNotIn("speed", done.out)
