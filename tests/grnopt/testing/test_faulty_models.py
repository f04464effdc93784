"""Each check of a model, against a model with just that fault."""

import numpy as np
import pytest

import grnopt
from grnopt.testing import ContractError, check_model


def fit(wiring, counts):
    return grnopt.get_model("agn").table(wiring, counts)


def model_of(table=fit, **declared):
    return type("Faulty", (grnopt.Model,), {"table": lambda _, *a: table(*a)} | declared)


def smoothed_in_place(wiring, counts):
    counts += 1
    return fit(wiring, counts)


def highest_bit_first(wiring, counts):
    return fit(wiring, counts).reshape([2] * len(wiring.signs)).T.ravel()


def shaky(wiring, counts):
    return fit(wiring, counts + np.random.default_rng().random(counts.shape))


def optional_counts(wiring, counts):
    return fit(wiring, np.zeros((1 << len(wiring.signs), 2)) if counts is None else counts)


def unseeded(_self, size, _rng):
    return np.random.default_rng().integers(2, size=1 << size), (0,) * size


def evidence(per_set):
    return lambda _, counts, sets, variants, noise: np.outer(per_set(counts), -np.log(noise))


FAULTS = {
    "has edge_values": model_of(edge_values=(0, 1)),
    "distinct variants": model_of(variants=lambda _, genes: [(-1, 1)] * len(genes)),
    "must give each gene": model_of(variants=lambda _, genes: [(0,)]),
    "each 0 or 1": model_of(lambda wiring, counts: counts[:, 1]),
    "must return 1 values": model_of(lambda wiring, counts: [0, 1]),
    "changes the counts": model_of(smoothed_in_place),
    "goes against the signs": model_of(lambda wiring, counts: counts.argmax(axis=1)),
    "Regulator i is bit i": model_of(highest_bit_first),
    "another table when asked again": model_of(shaky),
    "sets learns_tables = False": model_of(optional_counts, learns_tables=False),
    "a sign for each regulator": model_of(random_rule=lambda _, n, rng: ([0] * 2**n, ())),
    "something other than rng": model_of(random_rule=unseeded),
    "cannot fit its own random rule": model_of(lambda wiring, counts: fit(wiring, counts[:, ::-1])),
    "log probabilities from evidence": model_of(evidence=evidence(lambda c: c.sizes)),
    "other evidence in a batch": model_of(evidence=evidence(lambda c: 0 * c.sizes - c.table.size)),
}


def test_the_model_without_a_fault_passes():
    check_model(model_of(evidence=evidence(lambda counts: -counts.sizes)))


@pytest.mark.parametrize("breach", FAULTS)
def test_the_fault_is_named(breach):
    with pytest.raises(ContractError, match=f"^The model faulty .*{breach}"):
        check_model(FAULTS[breach])
