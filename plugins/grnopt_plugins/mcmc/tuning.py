"""The numbers that shape the answers of mcmc, beyond its options."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    swept: int = 2_000  # a space this small is cheaper to score whole than to sample
    most_climbed: int = 200_000  # the most that the opening beam search may cost
    usual_gain: float = 100.0  # nats that regulators gain; it scales a score that is no probability
    burn_in: int = 4  # sweeps; few, since the chains start from good candidates
    cold_steps: int = 3  # for each step of a hot walker, whose bases are seldom met twice
    first_sweeps: int = 12  # enough for a first comparison of the chains
    traced: int = 12  # states that a chain keeps as draws in each stretch of sweeps
    most_sweeps: int = 20_000  # ends chains that only revisit what they have scanned
    whole_network_evaluations: int = 30_000  # a few seconds
    disagreement: float = 0.18  # a standard error; six chains split two to four give 0.21
    persistence: int = 6  # times the usual effort is spent on chains that disagree


TUNING = Tuning()
