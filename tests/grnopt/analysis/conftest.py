import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt import Network, Rule

COPY, NOT = [0, 1], [1, 0]


@pytest.fixture(scope="session")
def chain():
    """A comes on by itself, and turns B on, which turns C off. D is on its own."""
    rules = {"C": Rule("B", NOT), "A": Rule([], [1]), "B": Rule("A", COPY), "D": Rule([], [0])}
    return Network(rules, 0.1, 0.7)


@pytest.fixture(scope="session")
def boolean(chain):
    """Sampled every 5 minutes."""
    frame = chain.simulate(12, 60).to_frame()
    return grnopt.infer(grnopt.TimeSeries.from_frame(frame.assign(time=5 * frame.time)))


@pytest.fixture(scope="session")
def relaxing():
    """The same chain in amounts, with A between 600 and 1,000, sampled every 10 minutes."""

    def simulate(n_series=8, seed=1):
        rng = np.random.default_rng(seed)
        state, rows = rng.uniform(0.6, 1, (n_series, 4)), []
        for time in range(20):
            rows.append(pd.DataFrame(1000 * state, columns=list("ABCD")).assign(time=10 * time))
            a, b = state.T[:2]
            level = np.array([rng.uniform(0.5, 1.1, n_series), a, 1.2 - b, 0 * a + 0.8]).T
            state = state + 0.6 * (level - state) + 0.01 * rng.normal(size=state.shape)
        return grnopt.TimeSeries.from_frame(pd.concat(rows).reset_index(names="series"))

    return simulate


@pytest.fixture(scope="session")
def continuous(relaxing):
    return grnopt.infer(relaxing())
