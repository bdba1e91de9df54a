"""Marks for the tests of extras that some Pythons cannot install."""

import sys

import pytest

needs_rddl = pytest.mark.skipif(sys.version_info >= (3, 15), reason="pyRDDLGym has no release for this Python")
