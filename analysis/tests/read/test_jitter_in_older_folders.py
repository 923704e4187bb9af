"""Releases up to 0.3.0 recorded a link's jitter only in netem's words."""

import pytest

from curvecall_analysis.format.manifest import LinkRecord
from curvecall_netem import Shape


@pytest.mark.parametrize("delay_ms", [0, 10])
@pytest.mark.parametrize("jitter_ms", [0, 0.5, 2])
def test_an_older_link_has_jitter_if_a_newer_one_would(delay_ms, jitter_ms):
    shape = Shape(delay_ms=delay_ms, jitter_ms=jitter_ms, rate_bps=10**6)
    link = LinkRecord(down="", up=str(shape), in_order=True, shaper="relay")
    assert (link.down_jitters, link.up_jitters) == (False, bool(shape.jitter_ms))
