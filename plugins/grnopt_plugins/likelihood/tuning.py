"""The numbers that shape the answers of likelihood, beyond its options."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    first_noise: float = 0.1  # where an estimate starts: the paper's rate
    settled: float = 0.01  # a relative change in the noise that is not worth another search
    least_hint_noise: float = 0.01  # a hint that is -inf everywhere would point nowhere
    least_em_noise: float = 0.02  # so that a wrong first table is unlikely, not impossible
    #: Starts and rounds of EM, where adjacent pairs give a good start.
    effort: tuple[int, int] = (1, 8)
    scarce_effort: tuple[int, int] = (6, 14)  # where they do not, the likelihood has many peaks
    stride: float = 0.6  # all entries move at once, and would oscillate if they went all the way
    affordable_seconds: float = 60.0  # what a user will wait for an exact search
    usual_evaluations: int = 2_000  # what a search without a budget is taken to spend


TUNING = Tuning()
