"""The probability that each gene is on a step later."""

import numpy as np

from grnopt._base.arrays import Bits, Floats, Ints
from grnopt._base.kernels import kernel

from .network import Network


class Forecast:
    """Carries each gene's probability of being on one step ahead, as if genes were independent.

    With rate r, noise e and probability f that the rule says on, p becomes
    (1 - r) p + r (e + (1 - 2e) f). A synchronous network is followed without its noise, so that it
    predicts just what its rules say. NaN is an unknown value, and spreads to what depends on it.
    """

    def __init__(self, network: Network) -> None:
        is_input = [rule.is_input for rule in network.rules.values()]
        self._dynamics, self._rates = network.dynamics, np.where(is_input, 0.0, network.rates)
        self._noise = 0.0 if network.synchronous else network.noise

    def step(self, on: Floats) -> Floats:
        """The probabilities that follow these."""
        updated = self._noise + (1 - 2 * self._noise) * _rule_means(*self._dynamics, on)
        # A gene that always updates forgets its own value, even an unknown one.
        return np.where(self._rates == 1, updated, on + self._rates * (updated - on))


@kernel
def _rule_means(regulators: Ints, starts: Ints, tables: Bits, offsets: Ints, on: Floats) -> Floats:
    """Each table's mean. Only the regulators in doubt multiply the patterns to sum over."""
    means = np.zeros(len(on))
    widest = int((offsets[1:] - offsets[:-1]).max())
    patterns, weights = np.empty(widest, np.int64), np.empty(widest)
    for gene in range(len(on)):
        patterns[0], weights[0], n, bit = offsets[gene], 1.0, 1, 1
        for p in on[regulators[starts[gene] : starts[gene + 1]]]:
            if p == 1:
                patterns[:n] += bit
            elif p != 0:
                for i in range(n):
                    patterns[n + i], weights[n + i] = patterns[i] + bit, weights[i] * p
                    weights[i] *= 1 - p
                n *= 2
            bit *= 2
        for i in range(n):
            means[gene] += weights[i] * tables[patterns[i]]
    return means
