"""A log posterior for Boolean data that does not overfit."""

from dataclasses import dataclass

import grnopt

from .calibration import calibrate


@dataclass(frozen=True)
class Bayes(grnopt.Scorer):
    """Log posterior of a gene's regulators, with its rule, rate and noise integrated out.

    A set of k among N candidates has the prior P(k) / C(N, k), so searching more genes takes more
    evidence. P(k), the share of self-loops and the distributions of rate and noise are learnt
    across the genes. Gaps, misread values and changes between the samples are integrated out by a
    smoother or a sampler, and the result then says that it is approximate.

    Args:
        measurement_noise: the chance that a recorded value is flipped. None has it estimated.
    """

    measurement_noise: float | None = None

    name = "bayes"
    ignores_signs = True
    log_probability = True
    uses = ("prior probabilities", "steady states")

    def __post_init__(self) -> None:
        if self.measurement_noise is not None:
            grnopt.check_noise(self.measurement_noise, "measurement_noise")

    def objective(self, problem: grnopt.Problem) -> grnopt.Objective:
        return calibrate(problem, self.measurement_noise)


@grnopt.hookimpl
def register_scorers(register: grnopt.Register) -> None:
    register(Bayes)
