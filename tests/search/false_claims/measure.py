"""Counts the claims that are caught: `python -m tests.search.false_claims.measure unseen [SEED]`.

The other sets are `held_out`, `like_papers`, `tuning`, and `true`, of which
none should be caught.
"""

import sys
import time
import warnings

from bench_core import refute
from tests.search import true_claims
from tests.search.false_claims import claims


def main(part, seed=0, first=0, step=1):
    caught = []
    for claim in (true_claims.CLAIMS if part == "true" else claims(part))[int(first) :: int(step)]:
        started = time.process_time()
        found = refute(claim, seed=int(seed))
        caught.append(found.is_fault or found.verdict == "doubtful")
        cost = f"{time.process_time() - started:5.1f} s, {found.tried:6,} games"
        print(f"{cost}: {found.verdict}: {claim.__name__} {found.finding}", flush=True)
    print(f"Caught {sum(caught)} of {len(caught)}.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
