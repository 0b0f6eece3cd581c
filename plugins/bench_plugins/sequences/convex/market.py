"""What markets share. A round's vector x holds each asset's price over its price before."""

import numpy as np

from bench_core import ConvexSequence, Simplex, Trace
from bench_core.game import RunningSum
from bench_plugins.losses.log import LogLoss


class Market(ConvexSequence):
    """A portfolio w multiplies its wealth by w · x, and pays -ln(w · x).

    A `fee` is taken from `log_wealth` alone, since the theorems know of none.
    """

    fee = 0.0

    def __init__(self, extremes: np.ndarray) -> None:
        """`extremes` has the rounds, or the one among them that can give the longest gradient."""
        self.dimension = extremes.shape[1]
        self.domain, self.loss = Simplex(self.dimension), LogLoss()
        # The gradient is -x / (w · x), which is longest when all is held in the worst asset.
        longest = np.linalg.norm(extremes / extremes.min(axis=1, keepdims=True), axis=1)
        self.lipschitz = float(longest.max())
        self._held: np.ndarray | None = None
        self._fees = RunningSum()

    def extra_curves(self, trace: Trace) -> dict[str, np.ndarray]:
        if not self.fee:
            return {"log_wealth": -trace.loss}
        wanted = trace.plays
        drifted = wanted * trace.features
        drifted /= drifted.sum(axis=1, keepdims=True)
        before = np.vstack([wanted[0] if self._held is None else self._held, drifted[:-1]])
        self._held = drifted[-1]
        fees = self._fees(-np.log1p(-self.fee * np.abs(wanted - before).sum(axis=1)))
        return {"log_wealth": -trace.loss - fees, "net_regret": trace.regret + fees}


class RecordedRelatives(Market):
    """Each asset's price over its price before: a row per round, oldest first."""

    def __init__(self, relatives: np.ndarray) -> None:
        self.relatives, self.length = relatives, len(relatives)
        super().__init__(relatives)

    def block(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        return self.relatives[start:stop], np.ones(stop - start)


class RecordedPrices(RecordedRelatives):
    """Positive prices, oldest first, with a column per asset. The first row is not a round."""

    def __init__(self, prices: np.ndarray) -> None:
        super().__init__(prices[1:] / prices[:-1])
