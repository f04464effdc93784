"""From measurements to a Boolean model: the SOS response of E. coli to ultraviolet light.

python examples/real_data.py SOS_FOLDER [--out FOLDER]

The folder holds Exp1.txt to Exp4.txt of Ronen, Rosenberg, Shraiman and Alon (2002, PNAS): the
promoter activity of eight DNA-repair genes, every 6 minutes, in four experiments.
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import grnopt

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--out", type=Path, default=Path("sos"))
arguments = parser.parse_args()

data = grnopt.read_series([arguments.folder / f"Exp{i}.txt" for i in range(1, 5)])
print(data, end="\n\n")

# The values are continuous, so infer picks the gaussian scorer.
result = grnopt.infer(data)
print(result, end="\n\n")
print(result.ranking().head(12).round(2).to_string(index=False), end="\n\n")

# LexA represses the other seven, and RecA has LexA cleaved. Both act as proteins, which these data
# do not show: the promoter of lexA rises with its targets, so the signs are not the textbook's.
known = [("lexA", gene) for gene in data.genes if gene != "lexA"] + [("recA", "lexA")]
metrics = grnopt.evaluate(result, pd.DataFrame(known, columns=["regulator", "target"]))
print(
    f"Of the {len(known)} known edges it found {metrics.tp:.0f}, and it added {metrics.fp:.0f}. "
    f"Average precision is {metrics.average_precision:.2f}; chance gives {len(known) / 56:.2f}.\n"
)

print(result.network)
arguments.out.mkdir(parents=True, exist_ok=True)
result.network.write(arguments.out / "sos.bnet")
figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
data.plot(left)
result.plot(right)
figure.savefig(arguments.out / "sos.png", dpi=150)
plt.close(figure)
print(f"\nWrote sos.bnet and sos.png to {arguments.out}")
