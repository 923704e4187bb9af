from collections import Counter
from itertools import product

import pytest

from curvecall._experiment.plan import schedule, share_of
from curvecall_analysis.format.manifest import Arm

ARMS = [
    Arm(label=f"{media} {link} {curve}", media=media, link=link, curve=curve, suite="", engine="")
    for media, link, curve in product(("audio", "video"), ("lan", "lte"), ("a", "b"))
]


@pytest.mark.parametrize(("repeats", "shards"), list(product((2, 5, 8), (1, 2, 3, 4, 8))))
def test_shards_share_every_arm_evenly_in_whole_blocks(repeats, shards):
    every = schedule(ARMS, repeats, seed=1)
    shares = [share_of(every, index + 1, shards) for index in range(shards)]
    assert sorted(trial.id for share in shares for trial in share) == [t.id for t in every]
    for share in shares:
        assert set(Counter(trial.block for trial in share).values()) == {2}
        assert abs(len(share) - len(every) / shards) < 2
        for arm in ARMS:
            assert abs(sum(trial.arm == arm.label for trial in share) - repeats / shards) < 1
