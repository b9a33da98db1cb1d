"""Runs the slow tests: the methods whose names begin with "sweep" in place of "test"."""

import unittest

loader = unittest.TestLoader()
loader.testMethodPrefix = "sweep"
unittest.main(module=None, argv=["sweeps", "discover", "-v"], testLoader=loader)
