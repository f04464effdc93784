"""Both filters against their plain forms, through `grnopt.score`."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt_plugins.likelihood import filters


def likelihood(**options):
    return grnopt.get_scorer("likelihood", **options)


def series_of(network, blocks, clamps=None):
    frames = [
        pd.DataFrame(block, columns=network.genes).assign(series=i, time=range(len(block)))
        for i, block in enumerate(blocks)
    ]
    return grnopt.TimeSeries.from_frame(pd.concat(frames), step=1, clamps=clamps)


def rows_and_clamps(network, block, held, start):
    """The rows from the one that is conditioned on, and which genes are free."""
    free = np.array([gene not in held for gene in network.genes])
    if start == "uniform":
        block = np.vstack([np.full(len(free), np.nan), block])
    else:
        block = block[np.argmax(~np.isnan(block[:, free]).all(axis=1)) :]
    return block, free, np.array([held.get(gene, 0) for gene in network.genes])


def emission(row, states, misread):
    return np.where(np.isnan(row), 1.0, np.where(states == row, 1 - misread, misread))


def dense(network, block, held, start, misread):
    """The paper's filter: a 2^d x 2^d matrix at every step."""
    block, free, level = rows_and_clamps(network, block, held, start)
    states = np.array(list(itertools.product((0, 1), repeat=len(free))))
    allowed = (states == level)[:, ~free].all(axis=1)
    flipped = (network.step(states)[:, None] != states)[:, :, free]
    matrix = np.where(flipped, network.noise, 1 - network.noise).prod(axis=2) * allowed
    belief = emission(block[0], states, misread)[:, free].prod(axis=1) * allowed
    belief, total = belief / belief.sum(), 0.0
    for row in block[1:]:
        belief = belief @ matrix * emission(row, states, misread)[:, free].prod(axis=1)
        if not belief.any():
            return -math.inf
        belief, total = belief / belief.sum(), total + math.log(belief.sum())
    return total


def projected(network, block, held, start, misread):
    """The dense filter, with its belief in the last state replaced by the product of its
    marginals after each gene, in the order of their names."""
    block, free, level = rows_and_clamps(network, block, held, start)
    states = np.array(list(itertools.product((0, 1), repeat=len(free))))
    turns_on = np.where(network.step(states), 1 - network.noise, network.noise)
    off, on = emission(block[0], 0, misread), emission(block[0], 1, misread)
    now, total = np.where(free, on / (off + on), level), 0.0
    for row in block[1:]:
        before = now.copy()
        on = turns_on * emission(row, 1, misread)
        either = on + (1 - turns_on) * emission(row, 0, misread)
        for gene in filter(free.__getitem__, np.argsort(network.genes)):
            belief = np.where(states, before, 1 - before).prod(axis=1)
            chance = belief @ either[:, gene]
            now[gene], total = belief @ on[:, gene] / chance, total + math.log(chance)
            before = belief * either[:, gene] @ states / chance
    return total


def random_case(seed, noises):
    """Any rules, self-loops too; gaps, single missing values, several series and clamps."""
    rng = np.random.default_rng(seed)
    genes = [f"g{i}" for i in rng.permutation(rng.integers(1, 8))]
    rules = {}
    for gene in genes:
        regulators = rng.permutation(genes)[: rng.integers(len(genes) + 1)].tolist()
        rules[gene] = grnopt.Rule(regulators, rng.integers(2, size=1 << len(regulators)))
    network = grnopt.Network(rules, rng.choice(noises))
    hide_rows, hide_values = rng.choice([0, 0.3, 0.7]), rng.choice([0, 0, 0.1, 0.5])
    blocks, clamps = [], {}
    for i in range(rng.integers(1, 4)):
        held = {gene: int(rng.integers(2)) for gene in genes[1:] if rng.random() < 0.15}
        block = np.empty((rng.integers(3, 25), len(genes)))
        state = rng.integers(2, size=len(genes))
        for row in block:
            state = row[:] = [held.get(gene, x) for gene, x in zip(genes, state, strict=True)]
            state = network.step(state) ^ (rng.random(len(genes)) < network.noise)
        hidden = (rng.random(block.shape) < hide_values) | (rng.random((len(block), 1)) < hide_rows)
        hidden[rng.permutation(len(block))[:2], 0] = False
        blocks.append(np.where(hidden, np.nan, block))
        clamps[i] = held
    return network, blocks, clamps, rng.choice(["observed", "uniform"]), rng.choice([0, 0, 0.07])


@pytest.mark.parametrize(
    ("kind", "oracle", "noises"),
    [("exact", dense, [0, 1e-6, 0.05, 0.3]), ("factored", projected, [0.001, 0.05, 0.3])],
)
def test_filter_equals_its_plain_form(kind, oracle, noises):
    for seed in range(120):
        network, blocks, clamps, start, misread = random_case(seed, noises)
        expected = sum(oracle(network, b, clamps[i], start, misread) for i, b in enumerate(blocks))
        scorer = likelihood(start=start, measurement_noise=misread, filter=kind)
        found = grnopt.score(series_of(network, blocks, clamps), network, scorer)
        assert found == pytest.approx(expected, rel=1e-9, abs=1e-9), seed


@pytest.mark.parametrize("n_copies", [2, 3])
def test_independent_networks_add_up(n_copies):
    """An oracle for sizes that the dense form cannot reach: 16 and 24 genes."""
    parts = [grnopt.random_network(8, 2, noise=0.1, seed=seed) for seed in range(n_copies)]
    rules, blocks = {}, []
    for i, part in enumerate(parts):
        for gene, rule in part.rules.items():
            rules[f"{gene}_{i}"] = grnopt.Rule([f"{r}_{i}" for r in rule.regulators], rule.table)
        blocks.append(
            part.simulate(12, seed=i).to_frame()[list(part.genes)].to_numpy(float, copy=True)
        )
        blocks[-1][[1, 2, 3, 5, 8, 9]] = np.nan
    whole = grnopt.Network(rules, 0.1)
    expected = sum(dense(p, b, {}, "observed", 0) for p, b in zip(parts, blocks, strict=True))
    found = grnopt.score(series_of(whole, [np.hstack(blocks)]), whole)
    assert found == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("kind", "oracle"), [("exact", dense), ("factored", projected)])
@pytest.mark.parametrize("misread", [0, 0.1])
def test_long_series_and_long_gaps_do_not_underflow(kind, oracle, misread):
    network = grnopt.random_network(4, 2, noise=0.001, seed=1)
    rng = np.random.default_rng(0)
    block = rng.integers(2, size=(3000, 4)).astype(float)
    block[1:, 0] = block[1000:2000] = np.nan
    scorer = likelihood(measurement_noise=misread, filter=kind)
    found = grnopt.score(series_of(network, [block]), network, scorer)
    assert found < -3000
    assert found == pytest.approx(oracle(network, block, {}, "observed", misread), rel=1e-10)


@pytest.mark.parametrize("kind", ["exact", "factored"])
@pytest.mark.parametrize("gap", [0, 1, 2, 5, 1000])
def test_without_noise_a_series_is_certain_or_impossible(kind, gap):
    blinker = grnopt.Network({"a": grnopt.Rule(["a"], [1, 0])})
    for last in (0, 1):
        data = series_of(blinker, [np.array([[0], *[[np.nan]] * gap, [last]])])
        expected = 0.0 if last == (gap + 1) % 2 else -math.inf
        assert grnopt.score(data, blinker, likelihood(filter=kind)) == expected


def test_a_diagram_too_large_for_several_lanes_is_swept_in_one(monkeypatch):
    network = grnopt.random_network(8, 3, noise=0.1, seed=2)
    data = network.simulate(60, missing=0.6, seed=2)
    block = data.to_frame()[list(network.genes)].to_numpy(float)
    monkeypatch.setattr(filters, "MOST_BYTES", 0)
    assert grnopt.score(data, network) == pytest.approx(dense(network, block, {}, "observed", 0))


@pytest.mark.parametrize("kind", ["exact", "factored"])
def test_a_regulator_that_does_not_act_changes_no_bit(kind):
    """Ties go to the network with fewer edges, so rounding must not break them."""
    network = grnopt.random_network(9, 2, noise=0.1, seed=3)
    data, rules = network.simulate(60, missing=0.6, seed=3), {}
    for gene, rule in network.rules.items():
        rules[gene] = grnopt.Rule([gene, *rule.regulators], rule.table.repeat(2))
    scorer = likelihood(filter=kind)
    padded = grnopt.Network(rules, 0.1)
    assert grnopt.score(data, padded, scorer) == grnopt.score(data, network, scorer)
