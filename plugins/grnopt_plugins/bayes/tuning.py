"""The numbers that shape the answers of bayes. All were set on simulated networks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    #: The rates summed over, unless the genes are found to be synchronous.
    rates: tuple[float, ...] = (1.0, 0.8, 0.63, 0.48, 0.35, 0.22, 0.1)
    #: The nats, in all and for each gene, that free rates must gain over self-loops.
    own_time: tuple[float, float] = (5.0, 0.5)
    hidden_steps: int = 3  # in each interval, where genes change faster than they are sampled
    doubting_noise: float = 0.05  # the least at which a sign is held against the counts
    few_loops: float = 0.08  # the share of self-loops below which rates are not even tried
    most_loops: float = 0.4  # the share of self-loops beyond which any gain is enough
    telling: float = 2.75  # a z-score of surprises that calls for sampling what is hidden
    most_searched_twice: int = 200  # genes; with more, the search builds on the survey's pairs
    candidates: int = 200  # the most regulators of a gene that the sampler chooses among
    chains: int = 3  # of that sampler, each from a network of its own
    moves: int = 40  # of a gene's rule between two draws of its course
    sweeps_a_turn: int = 2  # after which a chain's network is counted
    work: float = 2.6e5  # turns x steps of a chain, which is about 0.04 s for each gene
    turns: tuple[int, int] = (15, 400)  # the fewest and the most, whatever the work
    burn_in: float = 0.25  # the share of the turns that is not counted
    error_shape: float = 0.2  # of the prior on misreading: below 1, so that none at all is likely
    pooled_genes: float = 8.0  # the sampler's even prior on rates and noises weighs this many
    first_error: float = 0.02  # the misreading that a chain starts from, and its prior's scale
    first_heed: float = 0.3  # targets' rules are rough at first, and must not dictate courses
    stray_proposals: float = 10.0  # the weight of all regulators that the counts do not suggest
    #: The noises summed over, from none to a coin flip.
    noises: tuple[float, ...] = (0.002, 0.02, 0.05, 0.1, 0.18, 0.32, 0.5)
    size_ratio: float = 0.6  # P(k + 1) / P(k) before learning: 1.5 regulators on average
    self_loop: float = 0.04  # the chance of a self-loop before learning
    prior_genes: int = 8  # those starting values weigh as much as this many genes
    em_steps: int = 12  # enough for the learnt prior to settle
    never_varies: float = -8.0  # the log odds of a regulator that no data could refute
    persists: float = 0.9  # the chance that a gene that only reads itself keeps its value
    stray_margin: float = 1.5  # a pattern won by fewer observations may bend to a monotone rule
    rounds: int = 2  # of smoothing: one to try misreading, and one to confirm it
    rounds_with_gaps: int = 5  # each round sees a little further into the gaps
    shortlisted: int = 8  # sets kept for a gene where beliefs make them dear to score
    guesses: int = 4  # rules of a gene that the smoother averages over
    least_share: float = 0.03  # a rule less likely than this is not worth smoothing through
    active_share: float = 0.6  # a rate is tried on beliefs if this likely beside the gene's best
    least_noise: float = 0.003  # beliefs are not exact, so no rule is held to less noise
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
    runs: int = 12  # of annealing, of which the best few are averaged
    best_run: int = 3  # times the best counts, so that it sets the network but makes no edge sure
    agreement: float = 0.5  # of the best two runs, below which probabilities shrink in proportion
    annealed_turns: int = 160  # of a run: enough for ten genes
    annealed_work: int = 160_000  # turns x genes^2 x steps x words of a run, which bounds its time
    settled_turns: int = 30  # of sampling after that, which stays near the annealed network
    hot: float = 10.0  # nats: an edge comes and goes freely
    cold: float = 1.5  # nats: only single table entries still move
    annealed_noise: float = 0.06  # a usual rate, since none can be estimated yet


TUNING = Tuning()
