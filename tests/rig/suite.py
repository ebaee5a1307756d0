"""The tests that scripts/test-real-driver runs."""

import unittest

from machines import SOURCE

FILES = {
    "analysis": "test_planted.py",
    "scenarios": "test_*.py",
    "api": "test_*.py",
    "formats": "test_*.py",
    "metrics": "test_real_*.py",
    "opencl": "test_*.py",
}


def load_tests(loader, tests, _):
    for folder, pattern in FILES.items():
        own = unittest.TestLoader()
        own.testNamePatterns = loader.testNamePatterns
        tests.addTest(own.discover(str(SOURCE / "tests" / folder), pattern))
    return tests
