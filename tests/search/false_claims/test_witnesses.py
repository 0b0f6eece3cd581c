import pytest

from tests.search.false_claims import claims
from tests.support import some_slow

SETS = ("tuning", "unseen", "like_papers", "held_out")


@pytest.mark.parametrize(
    "claim",
    some_slow(
        [claim for name in SETS for claim in claims(name)],
        lambda c: "Tsallis" in c.__name__ or c.__module__.endswith(".long_and_rare"),
    ),
    ids=lambda claim: claim.__name__,
)
def test_the_witness_refutes_the_claim(claim):
    assert claim.witness() > 1
