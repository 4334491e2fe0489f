"""Marks that choose the cases of a test."""

import pytest
from harness import FULL

both_modes = pytest.mark.parametrize("math", ["exact", "fast"])
slow = pytest.mark.skipif(not FULL, reason="another case of the same kind; needs --full")


def usual_then_slow(usual, others):
    """Cases for parametrize, of which the others need --full."""
    spread = [case if isinstance(case, tuple) else (case,) for case in others]
    return [*usual, *(pytest.param(*case, marks=slow) for case in spread)]
