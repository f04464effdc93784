"""The numbers that shape the answers of bayes. All were set on simulated networks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    #: The noise rates summed over, from none to a coin flip.
    rates: tuple[float, ...] = (0.002, 0.02, 0.05, 0.1, 0.18, 0.32, 0.5)
    size_ratio: float = 0.6  # P(k + 1) / P(k) before learning: 1.5 regulators on average
    self_loop: float = 0.04  # the chance of a self-loop before learning
    prior_genes: int = 8  # those starting values weigh as much as this many genes
    em_steps: int = 12  # enough for the learnt prior to settle
    never_varies: float = -8.0  # the log odds of a regulator that no data could refute
    persists: float = 0.9  # the chance that a gene that only reads itself keeps its value
    rounds: int = 2  # of smoothing: one to try misreading, and one to confirm it
    rounds_with_gaps: int = 5  # each round sees a little further into the gaps
    shortlisted: int = 8  # sets kept for a gene where beliefs make them dear to score
    guesses: int = 4  # rules of a gene that the smoother averages over
    least_share: float = 0.03  # a rule less likely than this is not worth smoothing through
    active_share: float = 0.6  # a rate is tried on beliefs if this likely beside the gene's best
    least_rate: float = 0.003  # beliefs are not exact, so no rule is held to less noise
    sweeps: int = 2  # of belief propagation, each forward and back
    sure: float = 0.98  # a mean beyond this is rounded to +-1, which spares most patterns
    #: Those that are tried.
    misread_rates: tuple[float, ...] = (0.01, 0.02, 0.035, 0.05, 0.07, 0.1, 0.14, 0.2)
    first_misread: float = 0.1  # a higher first guess would wipe out the evidence for any rule
    convincing: float = 10.0  # nats that misreading must gain in order to stay
    doubt: float = 25.0  # nats against misreading at which it is not even tried
    doubt_per_value: float = 0.003  # the same for large data, whose fitted rules hide more of it
    annealed_gaps: int = 256  # four words of bits
    longest_gap: int = 4  # steps; beyond this, noise hides what the rules did
    annealed_candidates: int = 200  # far more than a run can search; it bounds the memory
    runs: int = 12  # of annealing, so that two may reach the same network
    moves_per_gene: int = 15_000  # in a run: enough for ten genes
    most_work: int = 12_000_000  # moves x genes x steps x words in a run, which bounds its time
    hot: float = 15.0  # nats: an edge comes and goes freely
    cold: float = 1.5  # nats: only single table entries still move
    annealed_noise: float = 0.06  # a usual rate, since none can be estimated yet
    least_shared: float = 0.25  # two runs share fewer of their edges by chance
    annealed_trust: float = 0.85  # the mean that an annealed rule predicts


TUNING = Tuning()
