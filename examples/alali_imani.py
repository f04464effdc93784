"""Figures 4 to 6 of Alali and Imani (2022), doi:10.3389/fcteg.2022.1017256.

Ten edges of the cell cycle are inferred from one series of 100 states with gaps. The paper's Eq. 21
has Cdc20 repress itself. The network here follows the authors' code, in which Cdh1 represses it.
"""

import argparse
import itertools
from functools import partial
from pathlib import Path

import joblib
import matplotlib.pyplot as plt
import pandas as pd

import grnopt
from grnopt.plots.style import PALETTE

SEARCHERS = {
    "GP, the paper's": "gp-ei:kernel=topology,hint=false",
    "GP, default": "gp-ei",
    "GA": "ga:hint=false",
    "Optuna": "optuna:hint=false",
}
ERRORS = {
    "returned": "Error of the best network found",
    "closest": "Error of the closest one tried",
}
PRIOR = grnopt.datasets.cell_cycle_prior()
BESIDE = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False, "fontsize": 8}
TRUTH = grnopt.datasets.cell_cycle()


def simulated(noise: float, missing: float, seed: int) -> grnopt.TimeSeries:
    return TRUTH.with_noise(noise).simulate(100, missing=missing, seed=seed)


def signs(network: grnopt.Network) -> dict[tuple[str, str], int]:
    return {(r, target): sign for target, rule in network.rules.items() for r, sign in rule.edges}


def error(network: grnopt.Network) -> int:
    """The connectivity error of `grnopt.evaluate`, quickly enough for every evaluation."""
    ours, true = signs(network), signs(TRUTH)
    return sum(abs(ours.get(pair, 0) - true.get(pair, 0)) for pair in ours | true)


def infer(data: grnopt.TimeSeries, noise: float, searcher: str, **options) -> grnopt.Result:
    model = grnopt.get_model("bnp", noise=noise, bias=-0.5)
    result = grnopt.infer(
        data, model, "likelihood:start=uniform", searcher, prior=PRIOR, progress=False, **options
    )
    if result.cut_short:
        raise KeyboardInterrupt
    return result


def search(data: grnopt.TimeSeries, noise: float, searcher: str, budget: int, seed: int):
    """A row for each evaluation: the best score so far, and the two errors at that point."""
    steps = []
    options = {
        "budget": budget,
        "seed": seed,
        "callback": steps.append,
        "callback_on": "evaluation",
    }
    result = infer(data, noise, searcher, **options)
    log = pd.DataFrame(
        [(step.evaluation, step.score, error(step.network), step.improved) for step in steps],
        columns=["evaluation", "score", "error", "improved"],
    )
    best = log[["score", "error"]].where(log.improved).ffill()
    return log[["evaluation"]].assign(
        score=best.score,
        returned=best.error,
        closest=log.error.cummin(),
        final=grnopt.evaluate(result, TRUTH).connectivity_error,
    )


def study(args, cases) -> pd.DataFrame:
    """Every searcher and seed on each of {label: (noise, the data for a seed)}."""
    seeds, budget = (2, 12) if args.quick else (args.seeds, 100)
    run = joblib.delayed(joblib.Memory(args.store, verbose=0).cache(search))
    grid = list(itertools.product(cases, SEARCHERS, range(seeds)))
    logs = joblib.Parallel(args.jobs)(
        run(cases[case][1](seed), cases[case][0], SEARCHERS[name], budget, seed)
        for case, name, seed in grid
    )
    return (
        pd.concat(logs, keys=grid, names=["case", "searcher", "seed"]).droplevel(-1).reset_index()
    )


def at_the_end(log: pd.DataFrame) -> pd.DataFrame:
    return log.drop_duplicates(["case", "searcher", "seed"], keep="last")


def plot_means(log: pd.DataFrame, x: str, y: str, ax) -> pd.DataFrame:
    """With bands of one standard error: the paper's 68% intervals."""
    table = log.groupby([x, "searcher"])[y].agg(["mean", "sem"]).unstack()
    for name in SEARCHERS:
        mean, margin = table["mean"][name], table["sem"][name]
        ax.plot(mean, marker="o" * (x == "case"), markersize=3.5, label=name)
        ax.fill_between(mean.index, mean - margin, mean + margin, alpha=0.15, linewidth=0)
    return table["mean"]


def plot_errors(log: pd.DataFrame, x: str, label: str, axes) -> None:
    for ax, (column, title) in zip(axes, ERRORS.items(), strict=True):
        means = plot_means(log, x, column, ax)
        ax.set(xlabel=label, ylabel=title, ylim=(-0.2, None))
        print(f"\n{title}\n{means.round(1).tail(10 if x == 'case' else 1)}")
    axes[-1].legend(**BESIDE)


def figure_4(args, axes) -> pd.DataFrame:
    data = grnopt.read_series(args.series) if args.series else simulated(0.1, 0.5, seed=0)
    log = study(args, {"series": (0.1, lambda seed: data)})
    means = plot_means(log, "evaluation", "score", axes[0])
    axes[0].set(xlabel="Evaluations", ylabel="Best log-likelihood")
    if not args.quick:
        best = infer(data, 0.1, "exhaustive")
        axes[0].axhline(best.score, color="grey", linestyle=":")
        hits = log[log.score > best.score - 1e-6].groupby(["searcher", "seed"]).evaluation.min()
        print(f"Optimum: log-likelihood {best.score:.4f}, error {error(best.network)}")
        print("Runs that reach it, and after how many evaluations")
        print(hits.groupby("searcher").agg(["count", "median", "max"]))
    print(f"\nBest log-likelihood\n{means.round(2).tail(1)}")
    plot_errors(log, "evaluation", "Evaluations", axes[1:])
    return log


def figure_5(args, axes) -> pd.DataFrame:
    shares = (0, 50) if args.quick else range(0, 100, 10)
    cases = {share: (0.2, partial(simulated, 0.2, share / 100)) for share in shares}
    log = at_the_end(study(args, cases))
    plot_errors(log, "case", "Time points missing (%)", axes)
    return log


def figure_6(args, axes) -> pd.DataFrame:
    noises = (0.1, 0.4) if args.quick else (0.01, 0.05, 0.1, 0.2, 0.3, 0.4)
    log = at_the_end(study(args, {p: (p, partial(simulated, p, 0.5)) for p in noises}))
    plot_errors(log, "case", "Noise", axes)
    return log


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figures", type=int, nargs="+", choices=(4, 5, 6), default=(4, 5, 6))
    parser.add_argument("--seeds", type=int, default=10, help="runs of each searcher")
    parser.add_argument("--series", help="the series for Figure 4; by default a simulated one")
    parser.add_argument("--out", type=Path, default=Path("alali-imani"), help="output folder")
    parser.add_argument(
        "--store", help="a folder that keeps finished runs; empty it after an upgrade"
    )
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--quick", action="store_true", help="a few short runs")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    plt.rc("axes", prop_cycle=plt.cycler(color=PALETTE))
    plt.rc("axes.spines", top=False, right=False)
    for number in args.figures:
        print(f"\nFigure {number}")
        draw, panels = {4: (figure_4, 3), 5: (figure_5, 2), 6: (figure_6, 2)}[number]
        figure, axes = plt.subplots(
            1, panels, figsize=(1.3 + 3.7 * panels, 3.4), layout="constrained"
        )
        draw(args, axes).to_csv(args.out / f"figure-{number}.csv", index=False)
        figure.savefig(args.out / f"alali-imani-{number}.png", dpi=100)


if __name__ == "__main__":
    main()
