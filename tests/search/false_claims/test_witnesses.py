import pytest

from tests.search.false_claims import claims
from tests.support import some_slow


@pytest.mark.parametrize(
    "claim",
    some_slow(
        claims("tuning") + claims("unseen"),
        lambda c: "Tsallis" in c.__name__,
    ),
    ids=lambda claim: claim.__name__,
)
def test_the_witness_refutes_the_claim(claim):
    assert claim.witness() > 1
