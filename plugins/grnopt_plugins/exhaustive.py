"""Trying everything."""

from dataclasses import dataclass

import grnopt


@dataclass(frozen=True)
class Exhaustive(grnopt.Searcher):
    """Scores every candidate: the true optimum, and exact probabilities where the scorer has them.

    Args:
        limit: the most candidates (for each gene, where the scorer splits) that it will take on.
    """

    limit: int = 10_000_000

    name = "exhaustive"
    strategy = "exhaustive"
    deterministic = True

    def __post_init__(self) -> None:
        grnopt.check_count(self.limit, "limit")

    def check(self, space: grnopt.Space, budget: int | None) -> None:
        if space.size > self.limit:
            raise grnopt.PairingError(
                f"exhaustive would have to score {space}, over its limit of {self.limit:,}. "
                "Narrow them with a prior or max_regulators, or use another searcher."
            )
        if budget is not None and space.size > budget:
            raise grnopt.PairingError(
                f"exhaustive has to score {space}, but the budget is {budget:,}. "
                "Raise the budget or use another searcher."
            )

    def search(self, task: grnopt.Task) -> None:
        task.sweep()


@grnopt.hookimpl
def register_searchers(register: grnopt.Register) -> None:
    register(Exhaustive)
