"""From noisy series with gaps to a network, a knock-out, the next experiment and a report."""

import tempfile
from pathlib import Path

import grnopt

truth = grnopt.datasets.cell_cycle(noise=0.05)
data = truth.simulate(length=30, n_series=20, missing=0.2)
print("1. The data: the mammalian cell cycle, simulated with 5% noise and gaps")
print(*repr(data).splitlines()[:2], sep="\n")

result = grnopt.infer(data)
metrics = grnopt.evaluate(result, truth, effective=True)
print(
    f"\n2. The network, with no prior and no settings: {metrics.tp:.0f} of the "
    f"{metrics.tp + metrics.fn:.0f} true edges and {metrics.fp:.0f} false, F1 {metrics.f1:.2f}"
)
print(*str(result.network).splitlines()[6:9], "...", sep="\n")

effects = result.effects({"Cdh1": 0}).set_index("gene").drop("Cdh1")
knocked_out = truth.simulate(400, n_series=200, clamps={"Cdh1": 0}).to_frame().query("time >= 200")
effects["truth"] = knocked_out.mean()
moved = (effects["mean"] - effects["baseline"]).abs().nlargest(3).index
print("\n3. Cdh1 knocked out, which the data never showed: how often each gene is then on")
print(effects.loc[moved].rename_axis(None).round(2))

best = result.suggest(1).iloc[0]
((gene, value),) = best["clamps"].items()
print(f"\n4. The next experiment: {'over-express' if value else 'knock out'} {gene}")
print("It would settle", ", ".join(map(" -> ".join, best["settles"][:4])) or "no single edge")

check = grnopt.check(data)
path = Path(tempfile.mkdtemp(prefix="grnopt-"), "report.html")
result.report(path, data, check)
print(f"\n5. {check.verdict.partition('. ')[0]}. The report: {path}")
print("On your own data: .venv/bin/grnopt infer FILE --check -o report.html")
