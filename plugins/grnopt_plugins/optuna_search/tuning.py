"""The numbers that shape the search."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    patience: int = 100  # evaluations without a new best, at 3 to 5 ms a trial
    first_moves: int = 5  # neighbours of the start, in place of TPE's uniform draws
    most_categories: int = 128  # of one parameter; a trial's cost grows with them


TUNING = Tuning()
