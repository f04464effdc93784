"""NSGA-II on the fit to the data against the number of edges.

The likelihood has no penalty for edges. pymoo's NSGA-II keeps the best network of each size, and
the front shows where more edges stop paying.
"""

import argparse

import matplotlib.pyplot as plt
import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling

import grnopt

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--budget", type=int, default=10_000)
parser.add_argument("--out", default="nsga2.png", help="the plot of the front")
args = parser.parse_args()

model = grnopt.get_model("bnp", noise=0.05, bias=-0.5)
truth = grnopt.random_network(6, 2, model, noise=0.05, seed=2)
data = truth.simulate(30, n_series=5, missing=0.3)  # with gaps, whole networks are searched

algorithm = NSGA2(
    pop_size=50,
    sampling=BinaryRandomSampling(),
    crossover=TwoPointCrossover(),
    mutation=BitflipMutation(),
)
best = {}  # for each number of edges, the step with the highest score


def keep(step: grnopt.Step) -> None:
    size = sum(len(rule.edges) for rule in step.network.rules.values())
    if size not in best or step.score > best[size].score:
        best[size] = step


searcher = grnopt.get_searcher("ga", algorithm=algorithm, hint=False)
grnopt.infer(
    data, model, "likelihood", searcher, budget=args.budget, callback=keep, callback_on="evaluation"
)

table = pd.DataFrame(
    [(n, step.score, grnopt.evaluate(step.network, truth, True).f1) for n, step in best.items()],
    columns=["edges", "log_likelihood", "f1"],
).sort_values("edges")
front = table[~(table.log_likelihood <= table.log_likelihood.cummax().shift() + 1e-9)]
print(front.round(2).to_string(index=False))

figure, ax = plt.subplots(figsize=(6, 3.4), layout="constrained")
ax.plot(front.edges, front.log_likelihood, "o-", color="#0072B2", markersize=4, label="front")
beaten = table[table.edges <= 2 * front.edges.max()].drop(front.index)
ax.plot(beaten.edges, beaten.log_likelihood, ".", color="0.6", label="best of its size")
acting = sum(sum(rule.acts) for rule in truth.rules.values())
ax.plot(acting, grnopt.score(data, truth, model=model), "x", color="#D55E00", label="true network")
ax.set(xlabel="Edges", ylabel="Log-likelihood")
ax.locator_params("x", integer=True)
ax.spines[["top", "right"]].set_visible(False)
ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
figure.savefig(args.out, dpi=100)
