"""The numbers that shape the search of gp-ei. They were set on simulated data; none is critical.

Prior variances are relative to that of one choice's weight.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    patience: int = 100  # evaluations without a new best; an optimum mostly comes within 30
    impossible: float = -1e4  # standard deviations: such a wiring is tried last of all
    tie_break: float = 1e-6  # a random nudge, so that the order of genes decides nothing
    listed: int = 250  # a gene with up to this many wirings offers them all
    rows: int = 2_200  # and so does one whose share of this many is enough
    nearby: int = 128  # any other offers this many near the best candidate's
    open_genes: int = 16  # genes that may change in one step, which bounds its cost
    window: int = 160  # trials in a fit, which costs the cube of this
    exhausted: int = 2_000  # in a space up to this size every candidate's improvement is found
    exhausted_by_topology: int = 100_000  # the paper does so for its 59,049
    #: Of a variable's trend: +1 and -1 tend to differ from 0 oppositely.
    trend_variance: float = 0.25
    edges_variance: float = 0.05  # of the price that all edges share
    hint_variance: float = 0.09  # of the hint's slope, which is known to about 0.3
    gene_variance: float = 0.06  # of the interactions within a gene
    network_variance: float = 0.03  # of those between genes, which are weaker still
    level_variance: float = 100.0  # of the constant: vague
    firmness: float = 1.0  # how many observations each of those priors is worth
    gene_length: float = 2.0  # two changes within a gene undo most of its interactions
    network_length: float = 6.0  # the same for the whole network
    slope: float = 1.6  # above 1: the data that a hint leaves out tend to agree with the rest
    blur: float = 0.05  # noise, as a share of a trial's shortfall: far off, sums fit badly
    unit_share: float = 0.7  # a typical effect, against the lower quartile of the hint's
    first_width: float = 0.6  # the first steps explore less: the optimum is mostly near the hint's
    widening: float = 0.035  # for each step, so that the full width is reached in a dozen
    log_lengths: range = range(-1, 8)  # the paper's kernel: from no correlation to nearly full
    jitter: float = 1e-8  # keeps that kernel's matrix positive definite


TUNING = Tuning()
