"""Figures 1 to 5 and Table 1 of Lopes, de Oliveira and Cesar (2011), doi:10.1186/1752-0509-5-61.

Tsallis entropy with SFFS, for q from 0.1 to 10.1, on random Boolean networks and on DREAM4. Each
data set is used twice: with its series apart, and joined end to end as in the paper.
"""

import argparse
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import grnopt
from grnopt.plots.style import PALETTE

QS = [*(np.arange(1, 31) / 10).tolist(), *(np.arange(31, 102, 5) / 10).tolist()]
LAYOUTS = ("apart", "joined")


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


def sweep(args, sources, seeds: int, levels: int = 2) -> tuple[grnopt.Comparison, pd.DataFrame]:
    """The comparison, and for each case and q the number of genes whose best answer it gives."""
    qs = (1.0, 2.5, 5.1) if args.quick else QS
    scorers = {q: grnopt.get_scorer("tsallis", q=q, levels=levels) for q in qs}
    found = grnopt.compare(sources, "agn", scorers, "sffs", seeds, None, args.jobs, args.store)
    if found.interrupted or (found.runs.status != "ok").any():
        raise SystemExit(found)
    by_run = found.edges.groupby(["case", "seed"])
    counts = {(case, seed): best_qs(e, sources[case](seed), qs) for (case, seed), e in by_run}
    return found, pd.DataFrame(counts).T.groupby(level=0).sum().T[list(sources)]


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


def report(name: str, comparison: grnopt.Comparison, counts: pd.DataFrame) -> pd.DataFrame:
    """Table 1, with F1 and the best q beside it."""
    means = comparison.runs.groupby(["case", "scorer"], sort=False).mean(numeric_only=True)
    table = means[["tp", "fp", "fn", "similarity", "f1"]].unstack()
    similarity = table["similarity"]
    table = table.loc[:, (slice(None), [1.0, 2.5])].sort_index(axis=1, level=0, kind="stable")
    table.columns = [f"{metric} q={q:g}" for metric, q in table.columns]
    table["best q"] = similarity.idxmax(axis=1)
    table["its gain %"] = 100 * (similarity.max(axis=1) / similarity[1.0] - 1)
    table["mean q*"] = counts.index @ counts / counts.sum()
    return pd.concat({name: table}, names=["data"])


def plot_frequencies(counts: pd.DataFrame, ax) -> None:
    (counts / counts.max().clip(lower=1)).plot(ax=ax, xlabel="q", ylabel="Relative frequency")
    ax.set_ylim(0, 1.05)
    ax.legend(frameon=False, fontsize=8)


def plot_boxes(comparison: grnopt.Comparison, ax) -> None:
    runs = comparison.runs[comparison.runs.scorer.isin([1.0, 2.5])]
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


def panels(rows: int):
    return plt.subplots(rows, 2, figsize=(9, 3.2 * rows), layout="constrained", squeeze=False)


def artificial_figures(args) -> list[pd.DataFrame]:
    genes, ks, networks = (20, (2,), 2) if args.quick else (100, range(1, 6), args.networks)
    figures, tables = {number: panels(2) for number in (1, 2, 3)}, []
    for row, layout in enumerate(LAYOUTS):
        for column, topology in enumerate(("er", "ba")):
            sources = {f"k = {k}": partial(artificial, genes, topology, k, layout) for k in ks}
            comparison, counts = sweep(args, sources, networks)
            axes = [axes[row, column] for _, axes in figures.values()]
            comparison.plot_sweep("q", "similarity", axes[0])
            plot_boxes(comparison, axes[1])
            plot_frequencies(counts, axes[2])
            for ax in axes:
                ax.set_title(f"{topology.upper()}, series {layout}", loc="left", fontsize=10)
            tables.append(report(f"{topology.upper()} {layout}", comparison, counts))
    for number, (figure, _) in figures.items():
        figure.savefig(args.out / f"lopes-{number}.png", dpi=100)
    return tables


def dream_figures(args) -> list[pd.DataFrame]:
    figures, tables = {number: panels(1) for number in (4, 5)}, []
    for column, (size, levels) in enumerate([(10, 2)] if args.quick else [(10, 2), (100, 3)]):
        sources = {layout: partial(dream4, args.dream4, size, layout) for layout in LAYOUTS}
        comparison, counts = sweep(args, sources, 2 if args.quick else 5, levels)
        axes = [axes[0, column] for _, axes in figures.values()]
        comparison.plot_sweep("q", "similarity", axes[0])
        plot_frequencies(counts, axes[1])
        for ax in axes:
            ax.set_title(f"DREAM4, {size} genes", loc="left", fontsize=10)
        tables.append(report(f"DREAM4 {size}", comparison, counts))
    for number, (figure, _) in figures.items():
        figure.savefig(args.out / f"lopes-{number}.png", dpi=100)
    return tables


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
    tables = dream_figures(args) if args.dream4 else []
    table = pd.concat(tables + (artificial_figures(args) if args.networks else []))
    table.to_csv(args.out / "table-1.csv")
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
