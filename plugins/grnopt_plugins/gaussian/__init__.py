"""Bayesian regression on continuous expression, with no need to binarise first."""

from dataclasses import dataclass

import grnopt


@dataclass(frozen=True)
class Gaussian(grnopt.Scorer):
    """Log posterior of a sparse, noisy relaxation model of continuous expression.

    Each gene x relaxes towards a level that its regulators set, and is measured with error:

        dx = rate (b + sum_j f_j(a_j) + stimulus - x) dt + noise,    y = x + error

    where a_j is regulator j's recent level and f_j a smooth curve. A Kalman filter integrates x
    out, and the coefficients and the noise scale have conjugate priors. Persistence belongs to
    every gene and is no edge: a self-edge is an effect beyond first-order decay.

    Args:
        trust: the most measurements that a gene's data can be worth. With n of them the
            likelihood is raised to the power trust / (trust + n), which keeps the model's own
            misfit from passing for edges (a power posterior).
        in_degree: the number of regulators that a gene is expected to have.
        find_stimulus: whether to look for a stimulus window when the data name no treatment.
    """

    trust: float = 400.0
    in_degree: float = 2.0
    find_stimulus: bool = True

    name = "gaussian"
    ignores_signs = True
    log_probability = True
    uses = ("continuous values", "steady states", "stimulus", "prior probabilities")

    def __post_init__(self) -> None:
        grnopt.check_positive(self.trust, "trust")
        grnopt.check_positive(self.in_degree, "in_degree")
        grnopt.check_choice(self.find_stimulus, "find_stimulus", True, False)

    def objective(self, problem: grnopt.Problem) -> grnopt.GeneObjective:
        from .calibration import calibrate

        with grnopt.one_blas_thread():
            return calibrate(problem.cleaned(), self.trust, self.in_degree, self.find_stimulus)


@dataclass(frozen=True)
class Regulon(grnopt.Scorer):
    """Learns from the prior's known edges what else looks like one.

    A regulator's transcript says little about its activity, and its known targets say much. Each
    pair is described by how the target resembles those, and by what `gaussian` makes of it. A
    logistic fit weighs that evidence, with every target left out of its own description.
    """

    name = "regulon"
    ignores_signs = True
    log_probability = True
    uses = (*Gaussian.uses, "known edges")

    def objective(self, problem: grnopt.Problem) -> grnopt.GeneObjective:
        from .regulons import learn

        with grnopt.one_blas_thread():
            return learn(problem.cleaned(), Gaussian.trust, Gaussian.in_degree)


@grnopt.hookimpl
def register_scorers(register: grnopt.Register) -> None:
    register(Gaussian)
    register(Regulon)
