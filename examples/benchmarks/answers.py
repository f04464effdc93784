"""Predictions, suggested experiments and the check. Every setting is at its default."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from measuring import run_parts, seconds, show

import grnopt
from grnopt.datasets import edgeless, kinetics, worlds

TIMES = [1, 2, 3, 5, 10]
EXPERIMENTS = (0, 2, 4, 6, 8, 12, 16)


def clamps(seed, networks):
    """20 genes, rate 0.7, 10 series of 21; a new clamp and start, against 2,000 true runs."""
    rows = []
    for number in range(seed, seed + networks):
        rng = np.random.default_rng(number)
        rules = (
            worlds.canalizing(20, rng) if number % 2 else grnopt.random_network(20, 2, seed=number)
        )
        truth = rules.with_noise(0.05 if number % 4 < 2 else 0.01).with_rates(0.7)
        result = grnopt.infer(truth.simulate(21, 10, seed=number))
        for gene in rng.choice(truth.genes, 6, replace=False).tolist():
            start = dict(zip(truth.genes, rng.integers(2, size=20).tolist(), strict=True))
            held = {gene: 1 - start[gene]}
            runs = truth.simulate(11, 2000, clamps=held, start=start).to_frame()
            true = runs.groupby("time").mean().loc[TIMES, list(truth.genes)].T.stack().to_numpy()
            table = result.predict(TIMES, start, held).assign(true=true).query("gene != @gene")
            rows.append(
                {
                    "error": ((table["mean"] - table.true) ** 2).mean(),
                    "no change": ((table.gene.map(start) - table.true) ** 2).mean(),
                    "covered": table.true.between(table.low, table.high).mean(),
                    "width": (table.high - table.low).mean(),
                }
            )
    show(pd.DataFrame(rows).mean())


def dream(folder, number, part, **options):
    path = folder / "dream4" / "size100" / f"insilico_size100_{number}_{part}.tsv"
    return pd.read_csv(path, sep="\t", **options)


def knockouts(data):
    """DREAM4 at 100 genes: 1,000 x the squared error in the genes that were not knocked out."""
    rows = {}

    def errors(result, genes, true, wild, rival):
        tables = [result.effects(dict.fromkeys(true.columns[own], 0)) for own in genes]
        mean, baseline = (np.array([t[column] for t in tables]) for column in ("mean", "baseline"))
        free = np.ones(true.shape, bool)
        np.put_along_axis(free, genes, False, axis=1)
        guesses = {"mean": mean, "wild type + change": wild + mean - baseline, "baseline": baseline}
        return {
            name: 1000 * ((true.to_numpy() - guess) ** 2)[free].mean()
            for name, guess in (guesses | {"wild type": wild} | rival).items()
        }

    for number in range(1, 6):
        single, wild = dream(data, number, "knockouts"), dream(data, number, "wildtype").to_numpy()
        series = grnopt.datasets.dream(data / "dream4", 100, number)
        result = grnopt.infer(series(0).data)
        rows["single", number] = errors(result, np.arange(100)[:, None], single, wild, {})
        if number <= 3:
            pairs = dream(data, number, "dualknockouts_indexes").to_numpy() - 1
            double = dream(data, number, "nonoise_normalized_dualknockouts", names=single.columns)
            added = {"adding the singles": (single.to_numpy()[pairs].sum(axis=1) - wild).clip(0, 1)}
            result = grnopt.infer(
                grnopt.datasets.dream(data / "dream4", 100, number, knockouts=True)(0).data
            )
            rows["double", number] = errors(result, pairs, double, wild, added)
    show(pd.DataFrame(rows).T.groupby(level=0).mean())


def joined(experiments):
    frames = [data.to_frame().assign(experiment=i) for i, data in enumerate(experiments)]
    frame = pd.concat(frames, ignore_index=True)
    frame["series"] = frame.pop("experiment").astype(str) + "/" + frame.series.astype(str)
    held = {f"{i}/{s}": c for i, data in enumerate(experiments) for s, c in data.clamps.items()}
    return replace(grnopt.TimeSeries.from_frame(frame), clamps=held)


def closed_loop(do, truth, rest, values, rng):
    """Average precision after each number of experiments, however they are chosen."""
    genes = list(rest)
    order = [genes[i] for i in rng.permutation(len(genes))]
    only = values[0] if len(values) == 1 else None
    choosers = {
        "at random": lambda *_: {genes[rng.integers(len(genes))]: int(rng.choice(values))},
        "in turn": lambda n, _: {order[n]: 1 - rest[order[n]] if only is None else only},
        "suggested": lambda _, result: result.suggest(1, rest, value=only).clamps[0],
    }
    rows = {}
    for name, choose in choosers.items():
        done, rows[name] = [do({}, 0)], {}
        for n in range(EXPERIMENTS[-1] + 1 if name != "suggested" else 9):
            result = grnopt.infer(joined(done)) if n in EXPERIMENTS or name == "suggested" else None
            if n in EXPERIMENTS:
                rows[name][n] = grnopt.evaluate(result, truth, self_edges=False).average_precision
            done.append(do(choose(n, result), n + 1))
    return pd.DataFrame(rows).T


def boolean_loop(seed, networks):
    """20 genes at rest, rate 0.7, 1% noise; three series of 11 samples an experiment."""
    tables = []
    for number in range(seed, seed + networks):
        rng = np.random.default_rng(number)
        while True:
            truth = worlds.canalizing(20, rng).with_rates(0.7)
            last = truth.simulate(300, seed=number).values[-1].astype(int)
            if (truth.step(last) == last).all():
                break
        rest = dict(zip(truth.genes, last.tolist(), strict=True))
        run = partial(truth.with_noise(0.01).simulate, 11, 3, start=rest)
        do = lambda held, n, run=run, number=number: run(clamps=held, seed=100 * number + n)  # noqa: E731
        tables.append(closed_loop(do, truth, rest, (0, 1), rng))
    show(pd.concat(tables).groupby(level=0).mean())


def continuous_loop(seed, networks):
    """The same with knock-outs of 20 genes with Hill kinetics and hubs, on a microarray."""
    tables = []
    for number in range(seed, seed + networks):
        world = partial(
            kinetics.hill, 20, number, kinetics.intensities, hubs=True, window=(0, 0), n_series=3
        )
        (data, truth), rng = world(times=range(11)), np.random.default_rng(number)
        rest = dict(zip(data.genes, data.values.mean(axis=0).tolist(), strict=True))
        do = lambda held, n, world=world: world(times=range(11), knockouts=held, experiment=n)[0]  # noqa: E731
        tables.append(closed_loop(do, truth, rest, (0,), rng))
    show(pd.concat(tables).groupby(level=0).mean())


def checks(data, seed, networks):
    """How many data sets are called predictive."""
    seeds = range(seed, seed + networks)
    kinds = {
        f"DREAM4, {size} genes": [
            grnopt.datasets.dream(data / "dream4", size)(n).data for n in range(5)
        ]
        for size in (10, 100)
    }
    kinds["other simulators"] = [make(30, seed)[0] for make in kinetics.SIMULATORS.values()]
    for memory, error in ((0, 0), (0.8, 0), (0.8, 0.5)):
        kinds[f"no network, memory {memory}, error {error}"] = [
            edgeless.unrelated(20, s, memory, error=error) for s in seeds
        ]
    coins = grnopt.Network({f"G{i}": grnopt.Rule([], [0]) for i in range(20)}, 0.499, 0.5)
    kinds["coin flips, rate 0.5"] = [coins.simulate(21, 10, seed=s) for s in seeds]
    verdicts = {kind: [grnopt.check(d).predictive for d in each] for kind, each in kinds.items()}
    show(pd.DataFrame({kind: pd.Series(v).agg(["sum", "size"]) for kind, v in verdicts.items()}).T)


def speed(seed):
    """100 genes, 10 series of 21: CPU seconds."""
    rules = worlds.canalizing(100, np.random.default_rng(seed))
    kinds = {
        "Boolean, rate 0.7": rules.with_noise(0.05).with_rates(0.7).simulate(21, 10),
        "continuous": kinetics.hill(100, seed, kinetics.counts, times=range(21), n_series=10)[0],
    }
    rows = {}
    for kind, data in kinds.items():
        result, held = grnopt.infer(data), {data.genes[0]: 0}
        rows[kind] = {
            "infer": seconds(partial(grnopt.infer, data), repeat=1),
            "predict": seconds(partial(result.predict, data.times[:21], clamps=held)),
            "effects": seconds(partial(result.effects, held)),
            "suggest": seconds(result.suggest, repeat=2),
            "check": seconds(partial(grnopt.check, data), repeat=1),
        }
    show(pd.DataFrame(rows).T)


if __name__ == "__main__":
    parts = clamps, knockouts, boolean_loop, continuous_loop, checks, speed
    run_parts(__doc__, *parts, data=None, seed=6000, networks=8)
