"""The examples give the scores that the command gives."""

import json
import os
import statistics
import subprocess
import tempfile
import unittest
from pathlib import Path

TESTDATA = Path(__file__).resolve().parents[3] / "testdata"
MODEL = TESTDATA / "toy_model.json"
EXAMPLES = Path(os.environ["METRIC_EXAMPLES"])
METRIC = Path(os.environ["METRIC_TOOLS"]) / "metric"
CAN_ENCODE = os.environ["METRIC_HAS_LIBAV"] == os.environ["METRIC_HAS_X264"] == "1"


def run(*command, **environment):
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def scores(reference, encode):
    flags = "-m", f"path={MODEL}", "--json", "--precision", "17", "-o", "-"
    report = json.loads(run(METRIC, reference, encode, *flags))
    return [frame["metrics"]["vmaf"] for frame in report["frames"]]


class Examples(unittest.TestCase):
    def check_scores(self, example, **environment):
        pair = TESTDATA / "tiny_ref.y4m", TESTDATA / "tiny_dis.y4m"
        wanted = [f"{index} {score:f}" for index, score in enumerate(scores(*pair))]
        self.assertEqual(run(EXAMPLES / example, *pair, MODEL, **environment).splitlines(), wanted)

    def test_the_scorer_prints_every_frame(self):
        self.check_scores("score")

    def test_frames_on_the_device_score_alike(self):
        # The layer prints its complaints among the scores.
        self.check_scores("vulkan", VK_INSTANCE_LAYERS="VK_LAYER_KHRONOS_validation")

    def encode(self, target):
        """Each scene's quantiser and score, once that is checked against the decoded stream."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        source, stream = folder / "source.y4m", folder / "stream.h264"
        header, *frames = (TESTDATA / "tiny_ref.y4m").read_bytes().split(b"FRAME\n")
        frames += [bytes(255 - sample for sample in frame) for frame in frames]
        source.write_bytes(b"FRAME\n".join([header, *frames]))
        table = run(EXAMPLES / "encode", source, str(target), stream, MODEL).splitlines()[1:]
        decoded, scenes = scores(source, stream), []
        self.assertEqual(len(decoded), len(frames))
        for first, count, quantiser, _, score in map(str.split, table):
            self.assertEqual(score, f"{statistics.mean(decoded[int(first) :][: int(count)]):f}")
            scenes.append((int(quantiser), float(score)))
        self.assertGreater(len(scenes), 1)
        return scenes

    @unittest.skipUnless(CAN_ENCODE, "needs libav and libx264")
    def test_the_encoder_meets_its_target_with_the_scores_of_the_whole_stream(self):
        finest, coarsest = self.encode(101), self.encode(-1)
        self.assertEqual({quantiser for quantiser, _ in finest}, {1})
        self.assertEqual({quantiser for quantiser, _ in coarsest}, {51})
        target = (finest[0][1] + coarsest[0][1]) / 2
        quantiser, score = self.encode(target)[0]
        self.assertTrue(1 < quantiser < 51)
        self.assertGreaterEqual(score, target)
