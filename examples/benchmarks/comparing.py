"""How much faster a comparison is on several cores, and what its store costs."""

import argparse
import tempfile
import time

import grnopt


def case(seed: int) -> grnopt.Case:
    truth = grnopt.random_network(100, 3, noise=0.05, seed=seed)
    return grnopt.Case(truth.simulate(31, n_series=10, seed=seed), truth)


def timed(seeds: int, **options) -> tuple[float, grnopt.Comparison]:
    began = time.perf_counter()
    scorers = ["tsallis:q=1", "tsallis:q=2.5", "bayes"]
    comparison = grnopt.compare({"random": case}, "agn", scorers, "sffs", seeds, **options)
    return time.perf_counter() - began, comparison


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=75, help="the study's length on one core")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()

    timed(1)  # compiles the kernels
    seeds = max(round(args.seconds / (timed(3)[0] / 3)), 1)
    alone, first = timed(seeds)
    with tempfile.TemporaryDirectory() as store:
        together, second = timed(seeds, n_jobs=args.jobs, store=store)
        again, _ = timed(seeds, store=store)
    same = first.runs.drop(columns="seconds").equals(second.runs.drop(columns="seconds"))
    print(f"{len(first.runs)} runs; the tables are {'identical' if same else 'DIFFERENT'}")
    print(f"1 core: {alone:.1f} s")
    print(
        f"{args.jobs} cores, with start-up and a store: {together:.1f} s ({alone / together:.2f}x)"
    )
    print(f"again, from the store: {again:.1f} s")


if __name__ == "__main__":
    main()
