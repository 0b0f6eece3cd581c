import numpy as np

from bench_core import Ball, load_loss
from bench_core.game.comparators.memory import fingerprint, remembered


def test_only_equal_content_has_an_equal_fingerprint():
    values = np.arange(6.0)
    parts = [
        *(values, values.reshape(2, 3), values.reshape(3, 2).T, values + 1, values.view(int)),
        *(Ball(2), Ball(2, 2.0), load_loss("hinge"), load_loss("absolute")),
        *(load_loss("pinball", tau=0.1), load_loss("pinball", tau=0.2)),
    ]
    assert len({fingerprint(part) for part in parts}) == len(parts)
    assert fingerprint(values, Ball(2)) == fingerprint(values.copy(), Ball(2))


def test_what_cannot_be_pickled_is_never_reused():
    def local():
        pass

    assert fingerprint(local) != fingerprint(local)


def test_an_answer_in_use_outlives_those_that_are_not():
    kept, dropped = remembered("kept", object), remembered("dropped", object)
    for other in range(200):
        remembered(("other", other), object)
        assert remembered("kept", object) is kept
    assert remembered("dropped", object) is not dropped
