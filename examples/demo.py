"""The main job: recover the cell-cycle network from noisy series with gaps."""

import grnopt

truth = grnopt.datasets.cell_cycle(noise=0.05)
data = truth.simulate(length=30, n_series=20, missing=0.2)
print("Simulated from the mammalian cell cycle, with 5% noise and a fifth of the times hidden:")
print(data, end="\n\n")

result = grnopt.infer(data)
print("Inferred with no prior knowledge and no settings:")
print(result, end="\n\n")
print(result.network, end="\n\n")

metrics = grnopt.evaluate(result, truth, effective=True)
print(
    f"Of the {metrics.tp + metrics.fn:.0f} true edges it found {metrics.tp:.0f}, "
    f"and it added {metrics.fp:.0f} false: F1 {metrics.f1:.2f}."
)
print("\nOn your own data: .venv/bin/grnopt infer FILE")
