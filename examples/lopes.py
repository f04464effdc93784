"""Figures 1 to 5 and Table 1 of Lopes, de Oliveira and Cesar (2011), doi:10.1186/1752-0509-5-61.

Tsallis entropy with SFFS, for q from 0.1 to 10.1, on random Boolean networks and on DREAM4. Each
data set is used twice: with its series apart, and joined end to end as in the paper.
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


class Sweep(NamedTuple):
    comparison: grnopt.Comparison
    #: For each q and case, how many genes get their best answer there.
    counts: pd.DataFrame


def arranged(data: grnopt.TimeSeries, layout: str) -> grnopt.TimeSeries:
    if layout == "apart":
        return data
    # Joining invents a transition from the end of each series to the start of the next.
    frame = data.to_frame().drop(columns="series")
    return grnopt.TimeSeries.from_frame(frame.assign(time=range(len(frame))))


def artificial(genes: int, topology: str, k: int, layout: str, seed: int) -> grnopt.Case:
    truth = grnopt.random_network(genes, k, topology=topology, seed=seed)
    return grnopt.Case(arranged(truth.simulate(31, n_series=10, seed=seed), layout), truth)


def dream4(folder: Path, size: int, layout: str, seed: int) -> grnopt.Case:
    def find(name: str) -> Path:
        if (path := next(folder.rglob(name), None)) is None:
            raise SystemExit(f"There is no {name} in or under {folder}.")
        return path

    data = grnopt.read_series(find(f"insilico_size{size}_{seed + 1}_timeseries.tsv"))
    truth = grnopt.read_edges(find(f"DREAM4_GoldStandard_InSilico_Size{size}_{seed + 1}.tsv"))
    return grnopt.Case(arranged(data, layout), truth)


def sweep(args, sources, seeds: int, levels: int = 2) -> Sweep:
    qs = (1.0, 2.5, 5.1) if args.quick else QS
    scorers = {q: grnopt.get_scorer("tsallis", q=q, levels=levels) for q in qs}
    found = grnopt.compare(sources, "agn", scorers, "sffs", seeds, None, args.jobs, args.store)
    if found.interrupted or (found.runs.status != "ok").any():
        raise SystemExit(found)
    by_run = found.edges.groupby(["case", "seed"])
    counts = {(case, seed): best_qs(e, sources[case](seed), qs) for (case, seed), e in by_run}
    return Sweep(found, pd.DataFrame(counts).T.groupby(level=0).sum().T[list(sources)])


def best_qs(edges: pd.DataFrame, case: grnopt.Case, qs) -> pd.Series:
    """Among the genes where q matters, how many reach their highest similarity at each q."""
    truth, candidates = getattr(case.truth, "edges", case.truth), len(case.data.genes)
    if not isinstance(case.truth, grnopt.Network):  # DREAM leaves self-edges out
        edges, candidates = edges[edges.regulator != edges.target], candidates - 1
    edges = edges.merge(truth[["regulator", "target"]].assign(hit=1), how="left")
    counts = edges.groupby(["scorer", "target"]).hit.agg(["sum", "size"])
    tp, size = (counts[name].unstack().reindex(qs).fillna(0) for name in counts)
    negatives = candidates - truth.target.value_counts().reindex(tp.columns, fill_value=0)
    similarity = np.sqrt(tp / size.clip(lower=1) * (1 - (size - tp) / negatives))
    best = similarity >= similarity.max() - 1e-12
    return best.loc[:, ~best.all()].sum(axis=1)


def report(one: Sweep) -> pd.DataFrame:
    """Table 1, with F1 and the best q beside it."""
    means = one.comparison.runs.groupby(["case", "scorer"], sort=False).mean(numeric_only=True)
    table = means[["tp", "fp", "fn", "similarity", "f1"]].unstack()
    similarity = table["similarity"]
    table = table.loc[:, (slice(None), [1.0, 2.5])].sort_index(axis=1, level=0, kind="stable")
    table.columns = [f"{metric} q={q:g}" for metric, q in table.columns]
    table["best q"] = similarity.idxmax(axis=1)
    table["its gain %"] = 100 * (similarity.max(axis=1) / similarity[1.0] - 1)
    table["mean q*"] = one.counts.index @ one.counts / one.counts.sum()
    return table


def plot_similarity(one: Sweep, ax) -> None:
    one.comparison.plot_sweep("q", "similarity", ax)
    ax.set_ylim(*np.clip(ax.get_ylim(), 0, 1.02))


def plot_frequencies(one: Sweep, ax) -> None:
    frequencies = one.counts / one.counts.max().clip(lower=1)
    frequencies.plot(ax=ax, xlabel="q", ylabel="Relative frequency")
    ax.set_ylim(0, 1.05)
    ax.legend(frameon=False, fontsize=8)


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
    ax.legend(frameon=False, fontsize=8)


def draw(args, plots, panels) -> pd.DataFrame:
    """A figure for each of {number: plot}, with a panel for each of {title: sweep}."""
    for number, plot in plots.items():
        rows = (len(panels) + 1) // 2
        figure, axes = plt.subplots(rows, 2, figsize=(9, 3.2 * rows), layout="constrained")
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
    if args.networks < 1 and not args.dream4:
        parser.error("there is nothing to run without --networks or --dream4")
    tables = [dream_figures(args)] if args.dream4 else []
    table = pd.concat(tables + ([artificial_figures(args)] if args.networks else []))
    table.to_csv(args.out / "table-1.csv")
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
