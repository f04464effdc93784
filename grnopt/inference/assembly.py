"""Putting a result together from a finished search."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from grnopt._base.arrays import Ints
from grnopt._base.errors import listed
from grnopt.data.prior import MAX_REGULATORS
from grnopt.data.series import TimeSeries
from grnopt.networks.network import Network, Origin
from grnopt.networks.rule import Rule
from grnopt.scoring.objective import Objective
from grnopt.scoring.problem import Problem
from grnopt.search.history import count_evaluations, history
from grnopt.search.rounds import Plan, Searched
from grnopt.topology.wiring import Wiring

from .defaults import given
from .draws import drawn_rules
from .equations import fitted_equations
from .ranking import candidate_edges
from .result import Result, Settings
from .source import Source


def assemble(data: TimeSeries, searched: Searched, settings: Settings) -> Result:
    """The result, with the genes in the order of the user's data."""
    plan, objective, problem = searched.plan, searched.plan.objective, searched.plan.problem
    sign, ended = 1.0 if plan.scorer.higher_is_better else -1.0, problem.clock.elapsed
    genes, columns = _users_order(data, problem)
    # Continuous dynamics have draws of their own.
    boolean = data.is_boolean or "continuous values" not in plan.scorer.uses
    drawn = drawn_rules(searched, settings["seed"]) if boolean else []
    network = network_of(data, objective, searched.wirings)
    rules = [network.rules[gene] for gene in problem.genes]
    final_score = objective.final_score(network)
    candidates, rescored = candidate_edges(searched, rules)

    scores = sign * np.array([ledger.score for ledger in searched.ledgers])
    unreached, gene_scores, thresholds = np.isnan(scores), None, None
    if plan.splits:
        scores[unreached] = rescored[unreached]
        gene_scores = pd.Series(scores[columns], pd.Index(genes, name="target"), name="score")
    if data.levels != (0, 1):
        thresholds = pd.DataFrame(problem.thresholds()[columns], genes)
    equations = fitted_equations(searched, candidates, settings["seed"])
    began, rest = problem.preparation.seconds, scores[unreached].sum()
    return Result(
        network=network,
        score=sum(scores.tolist()) if final_score is None else final_score,
        gene_scores=gene_scores,
        candidates=candidates,
        n_evaluations=count_evaluations(searched.ledgers),
        history=history(searched.ledgers, rest, sign, began, ended),
        settings={**settings, "estimates": {**problem.corrections, **objective.estimates}},
        stopped_by=searched.stopped_by,
        approximate=objective.approximate,
        thresholds=thresholds,
        notes=(*objective.notes, *_left_out(plan), *_search_notes(searched)),
        seconds=problem.clock.elapsed,
        preparation=problem.preparation,
        activities=objective.activities,
        draws=tuple(_drawn_networks(data, objective, network, drawn, settings["seed"])),
        equations=equations,
        source=Source.of(data, problem, by_rules=boolean),
    )


def network_of(data: TimeSeries, objective: Objective, wirings: Sequence[Wiring]) -> Network:
    """The wirings with their fitted rules, noise and rates."""
    problem, rules = objective.problem, objective.rules(wirings)
    noise = next((n for n in (problem.model.noise, objective.noise) if n is not None), None)
    rates = objective.rates if problem.rates is None else problem.rates
    return Network(
        _by_name(data, problem, rules),
        problem.error_rate(wirings, rules) if noise is None else noise,
        None if rates is None else rates[_users_order(data, problem)[1]],
        origin=Origin(problem.model, problem.discretizer, problem.prior),
    )


def _drawn_networks(
    data: TimeSeries,
    objective: Objective,
    best: Network,
    drawn: Sequence[Sequence[Rule]],
    seed: int,
) -> Iterator[Network]:
    problem, rng, rates = objective.problem, np.random.default_rng(seed), best.rates.to_numpy()
    errors = np.zeros(len(rates))
    if problem.rates is None and objective.rate_errors is not None:
        errors = objective.rate_errors * ~problem.experiment.is_input
    columns = _users_order(data, problem)[1]
    for rules in drawn:
        own = (rates + rng.normal(0, errors)[columns]).clip(rates / 4, 1)
        yield Network(_by_name(data, problem, rules), best.noise, own, origin=best.origin)


def _users_order(data: TimeSeries, problem: Problem) -> tuple[list[str], Ints]:
    """The genes as the user's data list them, and the place of each among the problem's."""
    genes = list(dict.fromkeys((*data.genes, *data.inputs)))
    return genes, pd.Index(problem.genes).get_indexer(pd.Index(genes))


def _by_name(data: TimeSeries, problem: Problem, rules: Sequence[Rule]) -> dict[str, Rule]:
    own = dict(zip(problem.genes, rules, strict=True))
    return {gene: own[gene] for gene in data.genes} | {n: Rule.input(n) for n in data.inputs}


def _left_out(plan: Plan) -> Iterator[str]:
    """A note for each input that did not reach the score."""
    scorer, data = plan.scorer, plan.problem.experiment
    # Continuous values are discretised, known edges required, and the edge prior added.
    served = {*scorer.uses, "continuous values", "known edges"}
    served |= {"prior probabilities"} if scorer.log_probability else set()
    if unused := [part for part in given(data, plan.problem.prior) if part not in served]:
        yield (
            f"The scorer {scorer.name} does not use the {' or the '.join(unused)}. "
            "Leave the scorer open to have one picked that does."
        )
    if isinstance(failed := plan.problem.corrections.get("failed"), list):
        yield f"These samples look failed, and were left out: {listed(failed)}."
    if crowded := plan.problem.prior.crowded:
        yield (
            f"A rule takes at most {MAX_REGULATORS} regulators, so where more are known they "
            f"count as very probable, and the network keeps the best: {listed(crowded)}."
        )
    if "continuous values" not in scorer.uses and len(data.breaks):
        gaps = [f"{data.times[r]:.10g} in series {data.names[data.series[r]]}" for r in data.breaks]
        yield f"Nothing is carried across the long gap before time {listed(gaps)}. Check that time."


def _search_notes(searched: Searched) -> Iterator[str]:
    """Each distinct note once, with the genes that it concerns."""
    genes = defaultdict(list)
    for gene, ledger in zip(searched.plan.problem.genes, searched.ledgers, strict=False):
        unreached = math.isnan(ledger.score)
        for note in ["The search did not reach every gene."] if unreached else ledger.notes:
            genes[note].append(gene)
    for note, names in genes.items():
        yield f"{note} Targets: {listed(names)}." if searched.plan.splits else note
