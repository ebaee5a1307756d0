"""Has a discovery in this folder find the tests of tests/api too."""

import unittest

from machines import SOURCE


def load_tests(loader, tests, pattern):
    own = unittest.TestLoader()
    own.testNamePatterns = loader.testNamePatterns
    return own.discover(str(SOURCE / "tests/api"))
