"""Counts the refuted claims: `python -m tests.search.false_claims.measure unseen`."""

import sys
import time
import warnings

from bench_core import refute
from tests.search.false_claims import claims


def main(part, seed=0):
    refuted = []
    for claim in claims(part):
        started = time.process_time()
        found = refute(claim, seed=int(seed))
        refuted.append(found.is_fault)
        cost = f"{time.process_time() - started:5.1f} s, {found.tried:6,} games"
        print(f"{cost}: {claim.__name__} {found.finding}", flush=True)
    print(f"Refuted {sum(refuted)} of {len(refuted)}.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
