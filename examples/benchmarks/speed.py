"""Seconds and memory of every pairing, and of the framework itself."""

from functools import partial
from itertools import cycle, product

import numpy as np
import pandas as pd
from measuring import best_fit, run_parts, seconds, show, show_alone

import grnopt


def simulated(n_genes, seed, length=31, missing=0.0):
    truth = grnopt.random_network(n_genes, 3, noise=0.05, seed=seed)
    return truth.simulate(length, 10, missing, seed)


def tsallis(seed):
    """100 genes x 300 noisy transitions, 3 regulators, one core, against BoolNet's Best-Fit."""
    data, prior = simulated(100, seed), grnopt.Prior(max_regulators=3)
    times = {"BoolNet": best_fit(data)[1]}
    for searcher in ("sffs", "exhaustive"):
        times[searcher] = seconds(
            partial(grnopt.infer, data, "agn", "tsallis", searcher, prior=prior)
        )
    times["sffs, 6 regulators"] = seconds(partial(grnopt.infer, data, "agn", "tsallis", "sffs"))
    table = pd.Series(times).to_frame("seconds")
    show(table.assign(ratio=times["BoolNet"] / table.seconds))


def defaults(seed):
    """Mean wall seconds of `infer(data)` on 3 networks of 100 genes, 10 series of 31 states.
    Workers are already running."""
    kinds = {
        "5% in the dynamics": (0.05, {}),
        "no noise": (0, {}),
        "5% in the measurement": (0, {"measurement_noise": 0.05}),
        "5% in the dynamics, half missing": (0.05, {"missing": 0.5}),
    }
    for _ in range(2):
        grnopt.infer(simulated(100, 0, missing=0.1), n_jobs=2)
    rows = {}
    for kind, degree, i in product(kinds, (2, 3), range(seed, seed + 3)):
        truth = grnopt.random_network(100, degree, noise=kinds[kind][0], seed=i)
        data = truth.simulate(31, 10, seed=i, **kinds[kind][1])
        rows[kind, degree, i] = {
            f"n_jobs={n}": grnopt.infer(data, n_jobs=n).seconds for n in (1, 2)
        }
    show(pd.DataFrame(rows).T.groupby(level=[0, 1], sort=False).mean())


def pairings(seed):
    """CPU seconds on 10 series of 31 states, 30% missing. Only exhaustive has no budget; NaN is
    its refusal."""
    plugins = grnopt.list_plugins().groupby("kind").name.agg(list)
    for n_genes, cap, budget, repeat in ((6, 3, 200, 2), (60, 2, 30, 1)):
        data, rows = simulated(n_genes, seed, missing=0.3), {}
        for pairing in product(plugins["model"], plugins["scorer"], plugins["searcher"]):
            limit = None if pairing[2] == "exhaustive" else budget
            prior = grnopt.Prior(max_regulators=cap)
            run = partial(grnopt.infer, data, *pairing, prior=prior, budget=limit)
            try:
                rows[pairing] = seconds(run, repeat=repeat)
            except grnopt.PairingError:
                rows[pairing] = np.nan
        print(f"{n_genes} genes, {cap} regulators at most, a budget of {budget}")
        show(pd.Series(rows).unstack())


def framework(seed):
    """Microseconds a candidate through `infer`, with a scorer that does nothing."""

    class Whole(grnopt.Objective):
        def score(self, batch):
            return -batch.index[:, 0].astype(float)

    class ByGene(grnopt.GeneObjective):
        def score_gene(self, target, sets):
            return -sets.sizes.astype(float)

    class Idle(grnopt.Scorer):
        def __init__(self, kind):
            self.make = kind

        def objective(self, problem):
            return self.make(problem)

    class Batch(grnopt.Searcher):
        def search(self, task):
            task.evaluate(candidates)

    series = grnopt.datasets.cell_cycle().simulate(100, seed=seed)
    model, prior = grnopt.get_model("bnp", bias=-0.5), grnopt.datasets.cell_cycle_prior()
    candidates = np.array(list(product((-1, 0, 1), repeat=10)), np.int8)
    for label, searcher in (("a batch, cached", Batch()), ("exhaustive", "exhaustive")):
        run = partial(grnopt.infer, series, model, Idle(Whole), searcher, prior=prior)
        print(f"Whole networks, {label}: {1e6 * seconds(run) / len(candidates):.2f}")
    run = partial(grnopt.infer, simulated(1000, seed), "agn", Idle(ByGene), "sffs")
    print(f"One-step moves, 1,000 genes: {1e3 * seconds(run) / run().n_evaluations:.3f}")
    many = simulated(4000, seed)
    few = grnopt.Prior(regulators=many.genes[:20])
    for label, scorer in (("nothing", Idle(ByGene)), ("tsallis", "tsallis")):
        taken = seconds(partial(grnopt.infer, many, "agn", scorer, "sffs", prior=few))
        print(f"A whole gene with 20 candidates, by sffs on {label}: {1e6 * taken / 4000:.0f}")


def boolean_run(n_genes, n_regulators, length, scorer, seed):
    """Genes that are no regulators copy the rule of one that is."""
    rules = grnopt.random_network(n_regulators, 3, seed=seed).rules
    copies = zip(range(n_regulators, n_genes), cycle(rules.values()))
    truth = grnopt.Network({**rules, **{f"T{i}": rule for i, rule in copies}}, noise=0.05)
    options = {"scorer": scorer, "prior": grnopt.Prior(regulators=list(rules))}
    return truth.simulate(length, 10, seed=seed), truth, options


def growth(seed):
    """Boolean data with ten times the length, the targets, and then the regulators too."""
    sizes = [(100, 100, 31), (100, 100, 301), (1000, 100, 31), (1000, 1000, 31)]
    runs = [(*size, scorer, 1) for scorer in ("tsallis", "bayes") for size in sizes]
    runs += [(5000, 5000, 31, "tsallis", 2)]
    show_alone(boolean_run, runs, ["genes", "regulators", "states", "scorer"], seed)


if __name__ == "__main__":
    run_parts(__doc__, defaults, tsallis, pairings, framework, growth, seed=20_000)
