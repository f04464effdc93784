"""Time the likelihood scorer against the paper's dense filter, and on large inputs."""

import resource
import time
from functools import partial

import numpy as np
from measuring import run_parts, seconds
from threadpoolctl import threadpool_limits

import grnopt
from grnopt.datasets import cell_cycle, cell_cycle_prior

MODEL = grnopt.get_model("bnp", noise=0.1, bias=-0.5)
SCORER = grnopt.get_scorer("likelihood", start="uniform")


def dense_filter(network, rows):
    """The paper's method, vectorised: build the transition matrix, then multiply at each step."""
    d = len(network.genes)
    states, place = np.arange(1 << d, dtype=np.uint16), 1 << np.arange(d)
    successors = (network.step(states[:, None] >> np.arange(d) & 1) @ place).astype(np.uint16)
    by_flips = network.noise ** np.arange(d + 1) * (1 - network.noise) ** np.arange(d, -1, -1)
    matrix = by_flips[np.bitwise_count(successors[:, None] ^ states)]
    belief, total = np.full(1 << d, 0.5**d), 0.0
    for state in rows @ place:
        belief = belief @ matrix
        if not np.isnan(state):
            total += np.log(belief[int(state)])
            belief = (states == state).astype(float)
    return total


def problem(n_genes, n_unknown, seed, degree=3.9):
    """The paper's setting on a random network; the cell cycle has 3.9 regulators a gene."""
    truth = grnopt.random_network(n_genes, degree, MODEL, noise=0.1, seed=seed)
    edges = truth.edges
    unknown = np.random.default_rng(seed).permutation(len(edges)) < n_unknown
    edges["sign"] = np.where(unknown, "?", np.where(edges.sign > 0, "+", "-"))
    return truth, grnopt.Prior.from_frame(edges, others="absent")


def dense(seed):
    print("One core, per candidate: microseconds (times faster than dense NumPy)")
    print(f"{'':14}{'dense':>10}{'in infer':>18}{'score_one':>18}{'grnopt.score':>18}")
    cases = {"cell cycle": (cell_cycle(), cell_cycle_prior())}
    cases |= {f"{d} genes, #{i}": problem(d, 10, seed + i) for d in (10, 12) for i in range(3)}
    for label, (truth, prior) in cases.items():
        data = truth.simulate(100, missing=0.5, seed=seed)
        rows = data.to_frame()[list(truth.genes)].to_numpy(float)
        np.testing.assert_allclose(grnopt.score(data, truth, SCORER), dense_filter(truth, rows))
        posed = grnopt.Problem(data, MODEL, grnopt.get_discretizer("mean"), prior)
        search = partial(grnopt.infer, data, MODEL, SCORER, "random", prior=prior, budget=4000)
        ours = (
            seconds(search) / 4000,
            seconds(partial(SCORER.objective(posed).score_one, posed.wirings_of(truth)), 100),
            seconds(partial(grnopt.score, data, truth, SCORER), 20),
        )
        theirs = seconds(partial(dense_filter, truth, rows))
        cells = "".join(f"{f'{1e6 * t:.0f} ({theirs / t:,.0f}x)':>18}" for t in ours)
        print(f"{label:14}{1e6 * theirs:10,.0f}{cells}")


def exhaustive(seed):
    data = cell_cycle().simulate(100, missing=0.5, seed=seed)
    search = partial(grnopt.infer, data, MODEL, SCORER, "exhaustive", prior=cell_cycle_prior())
    one, two = seconds(search), seconds(partial(search, n_jobs=2), timer=time.perf_counter)
    print(f"All 59,049 candidates: {one:.2f} s of CPU on one core, {two:.2f} s of wall time on two")


def factored(seed):
    """How much likelihood the paper's problem loses when the factored filter picks the network."""
    rough = grnopt.get_scorer("likelihood", start="uniform", filter="factored")
    losses = []
    for i in range(10):
        data = cell_cycle().simulate(100, missing=0.5, seed=seed + i)
        search = partial(grnopt.infer, data, MODEL, searcher="exhaustive", prior=cell_cycle_prior())
        losses.append(search(SCORER).score - grnopt.score(data, search(rough).network, SCORER))
    print("Nats lost by the factored filter's optimum:", np.sort(losses).round(2))


def large(seed):
    print("Exact likelihood by grnopt.score, 100 steps, half missing")
    for n_genes in (20, 24):
        for model, degree in (("agn", 2), ("agn", 3), ("bnp", 4), ("agn", 5)):
            truth = grnopt.random_network(n_genes, degree, model, noise=0.1, seed=seed)
            data = truth.simulate(100, missing=0.5, seed=seed)
            call = partial(
                grnopt.score, data, truth, grnopt.get_scorer("likelihood", filter="exact")
            )
            taken = seconds(call, repeat=3 if n_genes == 20 else 1)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
            print(f"  {n_genes} genes, {model}, degree {degree}: {taken:.3f} s, peak {peak} MB")


def length(seed):
    truth = cell_cycle()
    for steps in (1_000, 10_000, 100_000):
        data = truth.simulate(steps, missing=0.5, seed=seed)
        print(f"{steps:,} steps: {1e3 * seconds(partial(grnopt.score, data, truth)):.1f} ms")


def scale(seed):
    print("100 genes, 50 unknown edges, half missing, default searcher")
    for i in range(5):
        truth, prior = problem(100, 50, seed + i)
        data = truth.simulate(100, missing=0.5, seed=seed + i)
        result = grnopt.infer(data, MODEL, SCORER, prior=prior)
        lead = result.score - grnopt.score(data, truth, SCORER)
        print(f"  #{i}: {result.seconds:.2f} s, {lead:+.2f} nats against the true network")


if __name__ == "__main__":
    grnopt.score(cell_cycle().simulate(20, missing=0.5), cell_cycle())  # loads the kernels
    with threadpool_limits(1):
        run_parts(__doc__, dense, exhaustive, factored, large, length, scale, seed=1000)
