"""Answers from Boolean rules."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt.data.series import TimeSeries
from grnopt.data.states import States
from grnopt.networks.network import Network

from .ensemble import Ensemble, Setup
from .holdout import foretold
from .lanes import Lanes, Words

_WORDS = 160  # of 64 runs, over all draws: a mean is then right to about 0.005
_LEAST_NOISE = 0.01  # no experiment is cleaner


class BooleanEnsemble(Ensemble):
    """`cuts` has each gene's threshold, and `levels` its values when off and when on."""

    resolution = 0.02

    def __init__(
        self,
        networks: Sequence[Network],
        genes: tuple[str, ...],
        step: float,
        cuts: Floats,
        levels: Floats,
    ) -> None:
        self._networks, self._cuts, self._levels = networks, cuts, levels
        self.genes, self.n_draws, self.step = genes, len(networks), step
        self._lanes, index = Lanes.of(networks, genes), {g: i for i, g in enumerate(genes)}
        edges = [
            (draw, index[gene], index[regulator])
            for draw, network in enumerate(networks)
            for gene, rule in network.rules.items()
            for regulator in ([] if rule.is_input else rule.regulators)
        ]
        self.edges = np.array(edges, int).reshape(-1, 3)

    def states(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), np.nan, values > self._cuts)

    def values(self, states: Floats) -> Floats:
        off, on = self._levels.T
        return np.asarray(off + states * (on - off))

    def _steps(self, setup: Setup, n_words: int) -> Iterator[Words]:
        rng = np.random.default_rng(0)
        states = self._lanes.first(setup.start, n_words, rng)
        while True:
            yield states
            states = self._lanes.step(states, setup.held, rng)

    def run(self, setup: Setup, *, hurried: bool = False) -> Iterator[Floats]:
        n_words = -(-_WORDS // self.n_draws // (1 + hurried))  # a mean over time needs fewer runs
        for states in self._steps(setup, n_words):
            yield np.bitwise_count(states) @ np.full(n_words, 1 / 64 / n_words)

    def disagreements(self, setup: Setup, length: int) -> Floats:
        states = np.concatenate(list(islice(self._steps(setup, 1), length)), axis=2)
        noise = self._lanes.noises.clip(_LEAST_NOISE)
        # Only a gene that is updated shows its rule.
        nats = self._lanes.rates * (1 - 2 * noise) * np.log(1 / noise - 1) * ~setup.held
        return np.asarray(self._lanes.disagreements(states) * (nats[:, None] / 64))

    def foretell(self, data: TimeSeries) -> Floats:
        order = pd.Index(self.genes).get_indexer(pd.Index(self._networks[0].genes))
        states = States.of(data.select(self._networks[0].genes), self._cuts[order, None])
        steps = np.rint(np.diff(data.times, prepend=0) / self.step).clip(1)
        each = [foretold(network, states, steps, noisy=True) for network in self._networks]
        return np.asarray(np.mean(each, axis=0)[:, order.argsort()])
