"""The contract of a model."""

from collections.abc import Iterator, Sequence

import numpy as np

from grnopt._base.arrays import Bits, Floats
from grnopt.networks.rule import Rule
from grnopt.registry.lookup import get_model
from grnopt.scoring.counting import Transitions
from grnopt.scoring.fitting import settle
from grnopt.scoring.model import Model
from grnopt.topology.wiring import Sets, Wiring

from .contract import check_basics, checking, require, require_same, shipped

_GENES = ("G1", "G2", "G3", "G4", "G5")
_SIZES = (0, 1, 2, 3, 4) * 8


def check_model(model: str | Model | type[Model]) -> None:
    """Check that tables are well formed, repeat and obey signs; that random rules follow the seed
    and can be fitted back; and that the optional batch methods agree with the plain ones."""
    model = get_model(model)
    check_basics(model)
    for check in (_declarations, _tables, _random_rules, _batches):
        with checking(model):
            check(model, np.random.default_rng(0))


def _declarations(model: Model, _rng: np.random.Generator) -> None:
    values = model.edge_values
    require(
        values == (0,) or (_distinct(values, range(-127, 128)) and all(values)),
        f"has edge_values {values}; they must be (0,), or distinct whole numbers other than 0",
    )
    variants = model.variants(_GENES)
    require(
        len(variants) == len(_GENES) and all(_distinct(own, range(128)) for own in variants),
        "must give each gene one or more distinct variants from 0 to 127",
    )


def _distinct(values: Sequence[int], allowed: range) -> bool:
    return 0 < len(values) == len(set(values).intersection(allowed))


def _wirings(model: Model, rng: np.random.Generator) -> Iterator[Wiring]:
    # A model that leaves signs to the rule still gets those that the prior knows.
    values = model.edge_values if any(model.edge_values) else (0, 0, 1, -1)
    for size in _SIZES:
        regulators = sorted(rng.permutation(len(_GENES))[:size].tolist())
        signs = rng.choice(values, size).tolist()
        yield Wiring(0, tuple(regulators), tuple(signs), int(rng.choice(model.variants(_GENES)[0])))


def _check_table(table: Bits, signs: Sequence[int], source: str) -> None:
    size, values = len(signs), np.asarray(table)
    require(
        values.shape == (1 << size,) and np.isin(values, (0, 1)).all(),
        f"must return {1 << size} values, each 0 or 1, from {source} on {size} regulators",
    )
    rule = Rule(_GENES[:size], values)
    require(
        all(
            not (sign and acts) or sign * found > 0
            for sign, acts, found in zip(signs, rule.acts, rule.signs, strict=True)
        ),
        f"goes against the signs {tuple(signs)}: {source} gave {rule}. Regulator i is bit i",
    )


def _tables(model: Model, rng: np.random.Generator) -> None:
    copy = shipped(model)
    for wiring in _wirings(model, rng):
        shape = 1 << len(wiring.regulators), 2
        sparse = rng.poisson(0.7, shape).astype(float)
        for counts in (sparse, 20 * rng.random(shape), np.zeros(shape)):
            given: Floats = counts.copy()
            table = np.array(model.table(wiring, given))
            require((given == counts).all(), "changes the counts that it is given")
            _check_table(table, wiring.signs, "table()")
            require_same(copy.table(wiring, given), table, "gives another table when asked again")
            if not model.learns_tables:
                breach = "sets learns_tables = False, but its table depends on the counts"
                require_same(model.table(wiring, None), table, breach)


def _random_rules(model: Model, _rng: np.random.Generator) -> None:
    for seed, size in enumerate(_SIZES):
        table, signs = model.random_rule(size, np.random.default_rng(seed))
        require(len(signs) == size, "must return a sign for each regulator from random_rule()")
        _check_table(table, signs, "random_rule()")
        again, _ = model.random_rule(size, np.random.default_rng(seed))
        require_same(again, table, "draws random rules from something other than rng")
        wiring = Wiring(0, tuple(range(size)), tuple(signs))
        perfect = 50 * np.eye(2)[np.asarray(table, int)]
        _, fitted = settle(model, wiring, model.variants(_GENES)[0], perfect)
        require_same(fitted, table, "cannot fit its own random rule to counts free of noise")


def _batches(model: Model, rng: np.random.Generator) -> None:
    states = rng.integers(2, size=(41, len(_GENES)), dtype=np.int8)
    transitions, wirings = Transitions(states[:-1], states[1:]), list(_wirings(model, rng))
    variants, noise = model.variants(_GENES)[0], np.array([0.01, 0.2])

    def evidence(some: Sequence[Wiring]) -> Floats:
        sets = Sets.of(some)
        return model.evidence(transitions.count(0, sets), sets, variants, noise)

    try:
        together = evidence(wirings)
    except NotImplementedError:
        return
    require(
        np.shape(together) == (len(wirings), len(noise)) and (together <= 1e-9).all(),
        "must return (sets, noise rates) log probabilities from evidence()",
    )
    alone = np.vstack([evidence([wiring]) for wiring in wirings])
    require_same(together, alone, "gives a set other evidence in a batch than alone")
