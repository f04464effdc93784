"""Figures 4 to 6 of Alali and Imani (2022), doi:10.3389/fcteg.2022.1017256.

Ten edges of the cell cycle are inferred from one series of 100 states with gaps.
"""

import argparse
import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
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


class WatchedTask:
    """A task that logs, at each evaluation, the error of the best and of the closest so far."""

    def __init__(self, task: grnopt.Task) -> None:
        truth, space = grnopt.datasets.cell_cycle(), task.space
        genes, signs = sorted(truth.genes), truth.edges.set_index(["regulator", "target"]).sign
        pairs = zip(space.regulators, space.targets, strict=True)
        self.true = np.array([signs[genes[r], genes[t]] for r, t in pairs], int)
        self.task, self.log, self.closest = task, [], np.inf

    def __getattr__(self, name: str):
        return getattr(self.task, name)

    def evaluate(self, candidates):
        for one in np.atleast_2d(candidates):
            self.task.evaluate(one)
            if self.task.n_evaluations > len(self.log):
                best, error = np.abs([self.task.best - self.true, one - self.true]).sum(axis=1)
                self.closest = min(self.closest, int(error))
                self.log.append((int(best), self.closest))
        return self.task.evaluate(candidates)


@dataclass(frozen=True)
class Watched(grnopt.Searcher):
    """Another searcher, with its log in the run's notes."""

    searcher: grnopt.Searcher

    def search(self, task: grnopt.Task) -> None:
        watched = WatchedTask(task)
        try:
            self.searcher.search(watched)
        finally:
            task.note(json.dumps(watched.log))


def simulated(noise: float, missing: float, seed: int) -> grnopt.Case:
    truth = grnopt.datasets.cell_cycle(noise)
    return grnopt.Case(truth.simulate(100, missing=missing, seed=seed), truth, PRIOR)


def study(args, cases, noise=0.1, **changes) -> grnopt.Comparison:
    settings = {
        "models": grnopt.get_model("bnp", noise=noise, bias=-0.5),
        "scorers": grnopt.get_scorer("likelihood", start="uniform"),
        "searchers": {label: Watched(grnopt.get_searcher(s)) for label, s in SEARCHERS.items()},
        "seeds": 2 if args.quick else args.seeds,
        "budget": 12 if args.quick else 100,
    }
    comparison = grnopt.compare(cases, **settings | changes, n_jobs=args.jobs, store=args.store)
    if comparison.interrupted or (comparison.runs.status != "ok").any():
        raise SystemExit(comparison)
    return comparison


def errors(comparison: grnopt.Comparison) -> pd.DataFrame:
    """The runs, with a row for each evaluation and the two errors at that point."""
    rows = [
        (run.case, run.searcher, run.seed, run.connectivity_error, number, *pair)
        for run in comparison.runs.itertuples()
        for number, pair in enumerate(json.loads(run.notes), 1)
    ]
    return pd.DataFrame(rows, columns=["case", "searcher", "seed", "final", "evaluation", *ERRORS])


def at_the_end(log: pd.DataFrame) -> pd.DataFrame:
    return log.drop_duplicates(["case", "searcher", "seed"], keep="last")


def plot_errors(log: pd.DataFrame, x: str, label: str, axes) -> None:
    """Means, with bands of one standard error: the paper's 68% intervals."""
    for ax, (error, title) in zip(axes, ERRORS.items(), strict=True):
        table = log.groupby([x, "searcher"])[error].agg(["mean", "sem"]).unstack()
        for name in SEARCHERS:
            mean, sem = table["mean"][name], table["sem"][name]
            ax.plot(mean, marker="o" * (x == "case"), markersize=3.5, label=name)
            ax.fill_between(mean.index, mean - sem, mean + sem, alpha=0.15, linewidth=0)
        ax.set(xlabel=label, ylabel=title, ylim=(-0.2, None))
        print(f"\n{title}\n{table['mean'].round(1).tail(10 if x == 'case' else 1)}")
    axes[0].legend(frameon=False, fontsize=8)


def figure_4(args, axes) -> pd.DataFrame:
    case = simulated(0.1, 0.5, seed=0)
    if args.series:
        case = grnopt.Case(grnopt.read_series(args.series), case.truth, PRIOR)
    comparison = study(args, case)
    comparison.plot_progress(ax=axes[0]).set_ylabel("Best log-likelihood")
    axes[0].set_title("", loc="left")
    if not args.quick:
        best = study(args, case, searchers="exhaustive", seeds=1, budget=None).runs.iloc[0]
        axes[0].axhline(best.score, color="grey", linestyle=":")
        hits = comparison.histories.query(f"best_score > {best.score - 1e-6}")
        print(f"Optimum: log-likelihood {best.score:.4f}, error {best.connectivity_error:g}")
        print("Runs that reach it, and after how many evaluations")
        print(hits.groupby("searcher").evaluation.agg(["count", "median", "max"]))
    print(comparison.summary("score")[["searcher", "mean", "low", "high"]].round(2))
    plot_errors(log := errors(comparison), "evaluation", "Evaluations", axes[1:])
    return log


def figure_5(args, axes) -> pd.DataFrame:
    shares = (0, 50) if args.quick else range(0, 100, 10)
    cases = {share: partial(simulated, 0.2, share / 100) for share in shares}
    log = at_the_end(errors(study(args, cases, noise=0.2)))
    plot_errors(log, "case", "Time points missing (%)", axes)
    return log


def figure_6(args, axes) -> pd.DataFrame:
    noises = (0.1, 0.4) if args.quick else (0.01, 0.05, 0.1, 0.2, 0.3, 0.4)
    studies = (study(args, {p: partial(simulated, p, 0.5)}, noise=p) for p in noises)
    log = at_the_end(pd.concat(map(errors, studies)))
    plot_errors(log, "case", "Noise", axes)
    return log


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figures", type=int, nargs="+", choices=(4, 5, 6), default=(4, 5, 6))
    parser.add_argument("--seeds", type=int, default=10, help="runs of each searcher")
    parser.add_argument("--series", help="the series for Figure 4; by default a simulated one")
    parser.add_argument("--out", type=Path, default=Path("alali-imani"), help="output folder")
    parser.add_argument("--store", help="a folder that keeps finished runs")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--quick", action="store_true", help="a few short runs")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    plt.rc("axes", prop_cycle=plt.cycler(color=PALETTE))
    plt.rc("axes.spines", top=False, right=False)
    for number in args.figures:
        print(f"\nFigure {number}")
        draw, panels = {4: (figure_4, 3), 5: (figure_5, 2), 6: (figure_6, 2)}[number]
        figure, axes = plt.subplots(1, panels, figsize=(4 * panels, 3.4), layout="constrained")
        draw(args, axes).to_csv(args.out / f"figure-{number}.csv", index=False)
        figure.savefig(args.out / f"alali-imani-{number}.png", dpi=100)


if __name__ == "__main__":
    main()
