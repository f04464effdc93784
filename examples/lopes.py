"""The figures and tables of Lopes, de Oliveira and Cesar (2011), doi:10.1186/1752-0509-5-61.

Tsallis entropy with SFFS, for q from 0.1 to 10.1, on random Boolean networks and on DREAM4. Each
data set is used twice: with its series apart, and joined end to end as in the paper. A gene may
have up to 6 regulators.
"""

import argparse
import itertools
from functools import partial
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import grnopt
from grnopt.plots.style import PALETTE

QS = [*(np.arange(1, 31) / 10).tolist(), *(np.arange(31, 102, 5) / 10).tolist()]
LAYOUTS = ("apart", "joined")
BESIDE = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False, "fontsize": 8}
PRIOR = grnopt.Prior(max_regulators=6)  # grnopt's default; the paper bounds only the mean, at 5
#: How often the target was (off, on) after the predictor was off, and after it was on. They have
#: the shape that the paper's text describes, and are not its own numbers.
TABLE_2 = {"A": [(15, 5), (0, 10)], "B": [(13, 2), (2, 13)]}


class Sweep(NamedTuple):
    comparison: grnopt.Comparison
    #: For each q and case, how many genes get their best answer there.
    counts: pd.DataFrame
    #: For each case, the mean TP, FP and FN if each gene takes its own best q.
    hindsight: pd.DataFrame


def arranged(data: grnopt.TimeSeries, layout: str) -> grnopt.TimeSeries:
    if layout == "apart":
        return data
    # Joining invents a transition from the end of each series to the start of the next.
    frame = data.to_frame().drop(columns="series")
    return grnopt.TimeSeries.from_frame(frame.assign(time=range(len(frame))))


def artificial(genes: int, topology: str, k: int, layout: str, seed: int) -> grnopt.Case:
    truth = grnopt.random_network(genes, k, topology=topology, seed=seed)
    return grnopt.Case(arranged(truth.simulate(31, n_series=10, seed=seed), layout), truth, PRIOR)


def dream4(folder: Path, size: int, layout: str, seed: int) -> grnopt.Case:
    case = grnopt.datasets.dream(folder, size)(seed)
    return grnopt.Case(arranged(case.data, layout), case.truth, PRIOR)


def sweep(args, sources, seeds: int, levels: int = 2) -> Sweep:
    qs = (1.0, 2.5, 5.1) if args.quick else QS
    scorers = {q: grnopt.get_scorer("tsallis", q=q, levels=levels) for q in qs}
    found = grnopt.compare(sources, "agn", scorers, "sffs", seeds, None, args.jobs, args.store)
    if found.interrupted or (found.runs.status != "ok").any():
        raise SystemExit(found)
    counts, hindsight = {}, {}
    for (case, seed), edges in found.edges.groupby(["case", "seed"]):
        genes = by_gene(edges, sources[case](seed), qs)
        best = genes.similarity >= genes.groupby("target").similarity.transform("max") - 1e-12
        matters = ~best.groupby("target").transform("all")
        counts[case, seed] = (best & matters).groupby("q").sum()
        # Of equally similar answers, the one with the fewest errors.
        chosen = genes[best].sort_values(["fp", "fn"]).groupby("target").head(1)
        hindsight[case, seed] = chosen[["tp", "fp", "fn"]].sum()
    counts, hindsight = (pd.DataFrame(part).T.groupby(level=0) for part in (counts, hindsight))
    return Sweep(found, counts.sum().T[list(sources)], hindsight.mean())


def by_gene(edges: pd.DataFrame, case: grnopt.Case, qs) -> pd.DataFrame:
    """TP, FP, FN and similarity for each q and target."""
    truth, candidates = getattr(case.truth, "edges", case.truth), len(case.data.genes)
    if not isinstance(case.truth, grnopt.Network):  # DREAM leaves self-edges out
        edges, candidates = edges[edges.regulator != edges.target], candidates - 1
    edges = edges.merge(truth[["regulator", "target"]].assign(hit=1), how="left")
    every = pd.MultiIndex.from_product([qs, case.data.genes], names=["q", "target"])
    counts = edges.groupby(["scorer", "target"]).hit.agg(["sum", "size"]).reindex(every).fillna(0)
    tp, fp = counts["sum"], counts["size"] - counts["sum"]
    true = truth.target.value_counts().reindex(every, level="target").fillna(0)
    similarity = np.sqrt(tp / (tp + fp).clip(lower=1) * (1 - fp / (candidates - true)))
    return pd.DataFrame({"tp": tp, "fp": fp, "fn": true - tp, "similarity": similarity})


def report(one: Sweep) -> pd.DataFrame:
    """Table 1, at q = 2.5 and at each gene's best q, with F1 and the best q overall beside it."""
    means = one.comparison.runs.groupby(["case", "scorer"], sort=False).mean(numeric_only=True)
    table = means[["tp", "fp", "fn", "similarity", "f1"]].unstack()
    similarity = table["similarity"]
    table = table.loc[:, (slice(None), [1.0, 2.5])].sort_index(axis=1, level=0, kind="stable")
    table.columns = [f"{metric} q={q:g}" for metric, q in table.columns]
    table = table.join(one.hindsight.add_suffix(" own q"))
    table["best q"] = similarity.idxmax(axis=1)
    table["its gain %"] = 100 * (similarity.max(axis=1) / similarity[1.0] - 1)
    claimed = similarity.loc[:, (similarity.columns >= 2.5) & (similarity.columns <= 3.5)]
    table["gain of 2.5 to 3.5 %"] = 100 * (claimed.mean(axis=1) / similarity[1.0] - 1)
    table["mean q*"] = one.counts.index @ one.counts / one.counts.sum()
    return table


def plot_similarity(one: Sweep, ax) -> None:
    one.comparison.plot_sweep("q", "similarity", ax)
    ax.set_ylim(*np.clip(ax.get_ylim(), 0, 1.02))


def plot_frequencies(one: Sweep, ax) -> None:
    frequencies = one.counts / one.counts.max().clip(lower=1)
    frequencies.plot(ax=ax, xlabel="q", ylabel="Relative frequency")
    ax.set_ylim(0, 1.05)
    ax.legend(**BESIDE)


def plot_boxes(one: Sweep, ax) -> None:
    runs = one.comparison.select(scorer=[1.0, 2.5]).runs
    for shift, (q, own) in zip((-0.2, 0.2), runs.groupby("scorer"), strict=True):
        table = own.pivot(index="seed", columns="case", values="similarity")
        style = {"patch_artist": True, "boxprops": {"facecolor": f"C{int(q > 1)}", "alpha": 0.6}}
        places = np.arange(table.shape[1])
        boxes = ax.boxplot(
            table, positions=places + shift, widths=0.3, medianprops={"c": "k"}, **style
        )
        boxes["boxes"][0].set_label(f"q = {q:g}")
    ax.set_xticks(places, table.columns)
    ax.set_ylabel("Similarity")
    ax.legend(**BESIDE)


def draw(args, plots, panels) -> pd.DataFrame:
    """A figure for each of {number: plot}, with a panel for each of {title: sweep}."""
    for number, plot in plots.items():
        rows = (len(panels) + 1) // 2
        figure, axes = plt.subplots(rows, 2, figsize=(10, 3.2 * rows), layout="constrained")
        for ax, (title, one) in zip(axes.flat, panels.items(), strict=False):
            plot(one, ax)
            ax.set_title(title, loc="left", fontsize=10)
        figure.savefig(args.out / f"lopes-{number}.png", dpi=100)
    return pd.concat({title: report(one) for title, one in panels.items()}, names=["data"])


def artificial_figures(args) -> pd.DataFrame:
    genes, ks, networks = (20, (2,), 2) if args.quick else (100, range(1, 6), args.networks)
    panels = {}
    for layout, topology in itertools.product(LAYOUTS, ("er", "ba")):
        sources = {f"k = {k}": partial(artificial, genes, topology, k, layout) for k in ks}
        panels[f"{topology.upper()} {layout}"] = sweep(args, sources, networks)
    return draw(args, {1: plot_similarity, 2: plot_boxes, 3: plot_frequencies}, panels)


def dream_figures(args) -> pd.DataFrame:
    panels = {}
    for size, levels in [(10, 2)] if args.quick else [(10, 2), (100, 3)]:
        sources = {layout: partial(dream4, args.dream4, size, layout) for layout in LAYOUTS}
        panels[f"DREAM4, {size} genes"] = sweep(args, sources, 2 if args.quick else 5, levels)
    return draw(args, {4: plot_similarity, 5: plot_frequencies}, panels)


def criterion(counts, q: float) -> float:
    """The scorer's Eq. 6 for one predictor with these counts."""
    pairs = [(x, y) for x, row in enumerate(counts) for y, n in enumerate(row) for _ in range(n)]
    rows = [row for i, (x, y) in enumerate(pairs) for row in ((i, 0, x, 0), (i, 1, 0, y))]
    data = grnopt.TimeSeries.from_frame(pd.DataFrame(rows, columns=["series", "time", "X", "Y"]))
    known = pd.DataFrame({"regulator": ["X"], "target": ["Y"]})
    prior = grnopt.Prior.from_frame(known, others="absent")
    return grnopt.infer(data, "agn", f"tsallis:q={q}", prior=prior).gene_scores["Y"]


def table_2() -> pd.DataFrame:
    scores = {q: {name: criterion(own, q) for name, own in TABLE_2.items()} for q in (0.5, 1, 2.5)}
    return pd.DataFrame(scores).rename_axis(index="predictor", columns="q")


def figure_6(args) -> None:
    """The entropy of a binary gene. Under no regulator, the criterion is just that."""
    figure, ax = plt.subplots(figsize=(5.5, 3.4), layout="constrained")
    n, qs = 10 if args.quick else 100, (0.1, 0.25, 0.5, 1, 1.5, 2, 3, 4, 5)
    frame = pd.DataFrame({f"G{on}": np.arange(n, -1, -1) < on for on in range(n + 1)}, dtype=int)
    data = grnopt.TimeSeries.from_frame(frame.assign(time=range(n + 1)))
    for q, colour in zip(qs, plt.get_cmap("viridis")(np.linspace(0, 0.9, len(qs))), strict=True):
        result = grnopt.infer(data, "agn", f"tsallis:q={q}", prior=grnopt.Prior(max_regulators=0))
        ax.plot(np.linspace(0, 1, n + 1), result.gene_scores, color=colour, label=f"q = {q:g}")
    ax.set(xlabel="Probability that the gene is on", ylabel="Entropy")
    ax.legend(**BESIDE)
    figure.savefig(args.out / "lopes-6.png", dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", type=int, default=10, help="of each kind; the paper has 50")
    parser.add_argument("--dream4", type=Path, help="a folder of DREAM4 series and gold standards")
    parser.add_argument("--out", type=Path, default=Path("lopes"), help="output folder")
    parser.add_argument("--store", help="a folder that keeps finished runs")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--quick", action="store_true", help="a few small runs")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    plt.rc("axes", prop_cycle=plt.cycler(color=PALETTE))
    plt.rc("axes.spines", top=False, right=False)
    figure_6(args)
    (example := table_2()).to_csv(args.out / "table-2.csv")
    print(f"Table 2\n{example.round(3)}")
    tables = [dream_figures(args)] if args.dream4 else []
    if tables := tables + ([artificial_figures(args)] if args.networks > 0 else []):
        (table := pd.concat(tables)).to_csv(args.out / "table-1.csv")
        print(f"\nTable 1\n{table.round(3).to_string()}")


if __name__ == "__main__":
    main()
