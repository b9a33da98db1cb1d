"""--fail-below."""

from support import TOY, ToolTest, pan, spoil, y4m

FRAMES = pan(40)


class Gate(ToolTest):
    def gate(self, *conditions, code, encodes=("dis.y4m",)):
        flags = [word for condition in conditions for word in ("--fail-below", condition)]
        features = "-m", TOY, "--feature", "psnr=enable_mse=true"
        return self.metric(
            "ref.y4m", *encodes, *features, *flags, "-o", "{name}.xml", code=code
        ).err

    def test_each_statistic_is_exact_at_its_edge(self):
        # The frames' squared errors are 0, 1, 4, 9 and 16.
        self.write("ref.y4m", y4m([bytes(96 * 64)] * 5))
        self.write("dis.y4m", y4m([bytes([n]) * (96 * 64) for n in (3, 0, 4, 1, 2)]))
        harmonic = 5 / (1 / 10 + 1 + 1 / 17 + 1 / 2 + 1 / 5) - 1
        for statistic, value in (
            ("mean", 6),
            ("min", 0),
            ("harmonic_mean", harmonic),
            ("p50", 4),
            ("p62.5", 6.5),
            ("p100", 16),
        ):
            with self.subTest(statistic):
                self.gate(f"mse_y:{statistic}={value!r}", code=0)
                self.assertIn("is missed", self.gate(f"mse_y:{statistic}={value + 1e-9}", code=3))

    def test_any_miss_of_any_encode_fails_and_reports_are_still_written(self):
        self.write("ref.y4m", y4m(FRAMES))
        encodes = self.write("good.y4m", y4m(FRAMES)), self.write("bad.y4m", y4m(spoil(FRAMES, 60)))
        said = self.gate("min=1", "psnr_y:p5=50", encodes=encodes, code=3)
        self.assertEqual((said.count("bad.y4m fails"), said.count("good.y4m")), (1, 0))
        self.assertIn("<VMAF", self.read("bad.xml"))

    def test_an_encode_that_is_short_cut_off_or_out_of_step_fails(self):
        self.write("ref.y4m", y4m(FRAMES))
        for data, cause in (
            (y4m(FRAMES[:8]), "not as long"),
            (y4m(FRAMES + FRAMES[:1]), "not as long"),
            (y4m(FRAMES + FRAMES[:1])[:-9], "damaged"),
            (y4m(FRAMES[:1] + FRAMES[:-1]), "out of step"),
        ):
            self.write("dis.y4m", data)
            self.assertIn(cause, self.gate("mean=0", code=3))
            self.gate(code=0)

    def test_mistakes_are_found_before_scoring(self):
        self.write("ref.y4m", y4m(FRAMES))
        self.write("dis.y4m", y4m(FRAMES))
        for condition in "80", "median=80", "p101=80", "mean=high", "mean=nan", "psnr:mean=30":
            self.assertIn("--fail-below", self.gate(condition, code=2))
        self.assertFalse((self.folder / "dis.xml").exists())
