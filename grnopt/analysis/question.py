"""From a result and a user's arguments to dynamics and an experiment on them."""

from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np
import pandas as pd

from grnopt._base.errors import GrnoptError, listed, suggest, warn
from grnopt.data.conditions import check_clamp
from grnopt.inference.result import Result

from .boolean import BooleanEnsemble
from .continuous import ContinuousEnsemble
from .ensemble import Ensemble, Setup


def has_dynamics(result: Result) -> bool:
    """Whether the result holds the dynamics that were scored, in the data's units."""
    if result.source is None:
        return result.thresholds is None
    return result.equations is not None or result.source.by_rules


def ensemble_of(result: Result) -> Ensemble:
    """Those dynamics."""
    if has_dynamics(result):
        return any_ensemble(result)
    if result.source is None:
        raise GrnoptError(
            "This result was saved by grnopt 0.1.0, which kept no dynamics in the data's units. "
            "Run infer again."
        )
    if result.cut_short:
        raise GrnoptError("The run ended before its dynamics were fitted. Give it more time.")
    raise GrnoptError(
        f"The scorer {result.pairing['scorer']} ranks edges, and fits no dynamics to predict with. "
        'Infer with scorer="gaussian" for those.'
    )


def any_ensemble(result: Result) -> Ensemble:
    """The result's equations, or else its rules."""
    if result.equations is not None:
        return ContinuousEnsemble(result.equations)
    genes, source = sorted(result.network.genes), result.source
    cuts, levels = np.full(len(genes), 0.5), np.tile([0.0, 1.0], (len(genes), 1))
    if result.thresholds is not None:
        cuts = result.thresholds.loc[genes].to_numpy()[:, 0]
    if source is not None:
        levels = source.levels.loc[genes, ["off", "on"]].to_numpy()
    networks, step = result.draws or [result.network], source.step if source else np.nan
    return BooleanEnsemble(networks, tuple(genes), step, cuts, levels)


def measured_genes(result: Result) -> list[str]:
    """The genes that answers list, in the data's order: all but the treatments."""
    inputs = result.source.inputs if result.source else ()
    return [gene for gene in result.network.genes if gene not in inputs]


def clamped(setup: Setup, clamps: object, result: Result, ensemble: Ensemble) -> Setup:
    """The same experiment under the user's clamps."""
    treatments = result.source.inputs if result.source else ()
    for gene, value in check_clamp(clamps, ensemble.genes).items():
        if gene in treatments:
            raise GrnoptError(f"{gene} is a treatment, and no gene. Give its dose in inputs=.")
        setup = setup.clamping(ensemble.genes.index(gene), value)
    return setup


def setup_of(
    result: Result, ensemble: Ensemble, start: object, inputs: object, optional: object = None
) -> Setup:
    """The experiment without clamps. `start` may lack the genes that are `optional`."""
    genes, source = measured_genes(result), result.source
    treatments = source.inputs if source else ()
    if source is None and start is None:
        raise GrnoptError(
            "This result was saved by grnopt 0.1.0, which kept no first state. Give start=."
        )
    values = {str(gene): x for gene, x in source.levels["first"].items()} if source else {}
    if start is not None:
        given = _levels(start, "start", "gene", [*genes, *treatments])
        spared = optional if isinstance(optional, Mapping) else {}
        if lacking := [gene for gene in genes if gene not in given and gene not in spared]:
            raise GrnoptError(f"start needs a level for every gene, and lacks {listed(lacking)}.")
        if result.thresholds is None:
            _check_bits({gene: given[gene] for gene in genes if gene in given})
        values |= given
    if inputs is not None:
        values |= _levels(inputs, "inputs", "treatment", treatments)
    states = ensemble.states(np.array([values.get(gene, 0) for gene in ensemble.genes], float))
    if far := [gene for gene, state in zip(ensemble.genes, states, strict=True) if state > 2]:
        warn(f"These are far above any level in the data, so the answer is a guess: {listed(far)}.")
    return Setup(states, np.isin(ensemble.genes, treatments))


def _levels(given: object, name: str, kind: str, known: Sequence[str]) -> dict[str, float]:
    if not isinstance(given, Mapping | pd.Series):
        raise GrnoptError(f"{name} must be {{{kind}: level}}, not {given!r}.")
    names, levels = set(known), {}
    for key, value in given.items():
        if str(key) in names:
            if not isinstance(value, Real | np.bool_) or not np.isfinite(float(value)):
                raise GrnoptError(f"{name} must give {key} a finite number, not {value!r}.")
            levels[str(key)] = float(value)
        elif name != "start" or key not in ("series", "time"):  # a row of `to_frame` will do
            raise GrnoptError(f"{name} names no such {kind}: {key!r}. {suggest(key, known)}")
    return levels


def _check_bits(values: Mapping[str, float]) -> None:
    for gene, value in values.items():
        if value not in (0, 1):
            raise GrnoptError(f"The data are 0/1, so {gene} must start at 0 or 1, not {value:g}.")
