"""Bayesian optimisation of the topology."""

from dataclasses import dataclass

import grnopt


@dataclass(frozen=True)
class GPEI(grnopt.Searcher):
    """Fits a Gaussian process to the scores so far, and tries the greatest expected improvement.

    It spends about a millisecond on each step to save evaluations, so it suits dear scorers.
    With no budget it stops after 100 evaluations without a new best.

    Args:
        kernel: "per-gene" models the score as nearly a sum of one term for each target gene.
            "topology" is s^2 exp(-||C - C'||^2 / l) on connectivity matrices; with `hint=False`
            that is the method of Alali and Imani (2022).
        hint: start from the hint's maximum, and take the hint as prior mean.
    """

    kernel: str = "per-gene"
    hint: bool = True

    name = "gp-ei"
    strategy = "surrogate"

    def __post_init__(self) -> None:
        grnopt.check_choice(self.kernel, "kernel", "per-gene", "topology")
        grnopt.check_choice(self.hint, "hint", True, False)

    def search(self, task: grnopt.Task) -> None:
        from .loop import optimise

        with grnopt.one_blas_thread():  # so that rounding never changes a search
            optimise(task, self.kernel, self.hint and task.has_hint)


@grnopt.hookimpl
def register_searchers(register: grnopt.Register) -> None:
    register(GPEI)
