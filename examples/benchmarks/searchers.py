"""How many evaluations, and how many seconds, each searcher needs on the likelihood.

    python examples/benchmarks/searchers.py [--data-sets 20] [--first-seed 1000] [PROBLEM ...]

On `paper` the goal is the exhaustive optimum. On the harder problems it is the best score that
ga or optuna finds in 300 evaluations. Each data set is freshly simulated. Seconds are CPU time
for the whole call of `infer`.
"""

import argparse
import time

import numpy as np
import pandas as pd

import grnopt

RIVALS = ["ga", "optuna"]
ON_PAPER = [
    "gp-ei",
    "gp-ei:hint=False",
    "gp-ei:kernel=topology",
    "gp-ei:kernel=topology,hint=False",
    "ga",
    "ga:hint=False",
    "optuna",
    "optuna:hint=False",
]


def hide_edges(network, n_present, n_absent, seed):
    """A prior that knows the network but for some of its edges and some pairs that are none."""
    rng = np.random.default_rng(seed)
    signs = {
        (regulator, target): "+" if sign > 0 else "-"
        for target, rule in network.rules.items()
        for regulator, sign in zip(rule.regulators, rule.signs, strict=True)
    }
    absent = [(a, b) for a in network.genes for b in network.genes if (a, b) not in signs]
    for pairs, n in ((list(signs), n_present), (absent, n_absent)):
        signs.update({pairs[i]: "?" for i in rng.permutation(len(pairs))[:n]})
    rows = [(*pair, sign) for pair, sign in signs.items()]
    edges = pd.DataFrame(rows, columns=["regulator", "target", "sign"])
    return grnopt.Prior.from_frame(edges, others="absent")


def paper(seed):
    data = grnopt.datasets.cell_cycle().simulate(100, missing=0.5, seed=seed)
    return data, grnopt.datasets.cell_cycle_prior()


def thirty_edges(seed):
    return paper(seed)[0], hide_edges(grnopt.datasets.cell_cycle(), 20, 10, seed)


def sixteen_genes(seed):
    model = grnopt.get_model("bnp", bias=-0.5)
    network = grnopt.random_network(16, 3, model, noise=0.1, seed=seed)
    return network.simulate(100, missing=0.5, seed=seed), hide_edges(network, 10, 6, seed)


def every_second_step(seed):
    frame = grnopt.datasets.cell_cycle().simulate(100, seed=seed).to_frame()
    return grnopt.TimeSeries.from_frame(frame[::2], step=1), grnopt.datasets.cell_cycle_prior()


PROBLEMS = {p.__name__: p for p in (paper, thirty_edges, sixteen_genes, every_second_step)}


def run(data, prior, searcher, budget, seed):
    """The result, and the CPU seconds that it took."""
    began = time.process_time()
    result = grnopt.infer(
        data,
        model=grnopt.get_model("bnp", noise=0.1, bias=-0.5),
        scorer=grnopt.get_scorer("likelihood", start="uniform"),
        searcher=searcher,
        prior=prior,
        budget=budget,
        seed=seed,
        progress=False,
    )
    return result, time.process_time() - began


def evaluations_until(result, goal):
    """Infinite if the search never got there."""
    there = result.history.evaluation[result.history.best_score >= goal - 1e-7]
    return there.min() if len(there) else np.inf


def measure(problem, seed):
    data, prior = PROBLEMS[problem](seed)
    if problem == "paper":
        budgets, judges = {"exhaustive": None} | dict.fromkeys(ON_PAPER, 100), ["exhaustive"]
    else:
        budgets, judges = dict.fromkeys(["gp-ei", *RIVALS], 300), RIVALS
    runs = {name: run(data, prior, name, budget, seed) for name, budget in budgets.items()}
    goal = max(runs[name][0].history.best_score.max() for name in judges)
    for name, (result, seconds) in runs.items():
        yield problem, name, evaluations_until(result, goal), seconds


def summarise(runs):
    return pd.Series(
        {
            "median": runs.evaluations.median(),
            "90th percentile": runs.evaluations.quantile(0.9, "higher"),
            "reached": np.isfinite(runs.evaluations).mean(),
            "seconds": runs.seconds.median(),
        }
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("problems", nargs="*", default=list(PROBLEMS), help=", ".join(PROBLEMS))
    parser.add_argument("--data-sets", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1000)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.data_sets)
    rows = [row for name in arguments.problems for seed in seeds for row in measure(name, seed)]
    runs = pd.DataFrame(rows, columns=["problem", "searcher", "evaluations", "seconds"])
    groups = runs.groupby(["problem", "searcher"], sort=False)[["evaluations", "seconds"]]
    print(groups.apply(summarise).round(2).to_string())


if __name__ == "__main__":
    main()
