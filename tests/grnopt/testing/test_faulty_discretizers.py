"""Each check of a discretizer, and those for every kind, against a plugin with just that fault."""

import threading

import numpy as np
import pytest

import grnopt
from grnopt import testing


def quantiles(values, levels):
    return np.nanquantile(values, np.arange(1, levels) / levels, axis=0).T


def discretizer_of(cuts=quantiles, **declared):
    return type("Faulty", (grnopt.Discretizer,), {"thresholds": lambda _, *a: cuts(*a)} | declared)


def two_levels_only(values, levels):
    grnopt.check_choice(levels, "levels", 2)
    return quantiles(values, levels)


def renames_its_option(self, width=1):
    self._width = width


def holds_a_lock(self):
    self.lock = threading.Lock()


FAULTS = {
    "changes the values": discretizer_of(lambda v, n: quantiles(np.abs(v, out=v), n)),
    "cuts of shape": discretizer_of(lambda v, n: quantiles(v, n).T),
    "not finite": discretizer_of(lambda v, n: v.mean(axis=0)[:, None]),
    "do not ascend": discretizer_of(lambda v, n: quantiles(v, n)[:, ::-1]),
    "asked again": discretizer_of(lambda v, n: quantiles(v, n) + np.random.default_rng().random()),
    "missing values move": discretizer_of(lambda v, n: quantiles(np.nan_to_num(v), n)),
    "order of the genes": discretizer_of(lambda v, n: quantiles(v / np.nanmax(v[:, 0]), n)),
    "does not keep the option width": discretizer_of(__init__=renames_its_option),
}


@pytest.mark.parametrize("cuts", [quantiles, two_levels_only])
def test_the_discretizer_without_a_fault_passes(cuts):
    testing.check_discretizer(discretizer_of(cuts))


@pytest.mark.parametrize("breach", FAULTS)
def test_the_fault_is_named(breach):
    with pytest.raises(testing.ContractError, match=f"^The discretizer faulty .*{breach}"):
        testing.check_discretizer(FAULTS[breach])


@pytest.mark.parametrize(
    ("kind", "name"),
    [("model", "agn"), ("scorer", "tsallis"), ("searcher", "random"), ("discretizer", "mean")],
)
def test_a_plugin_of_any_kind_must_pickle(kind, name):
    base = type(getattr(grnopt, f"get_{kind}")(name))
    with pytest.raises(testing.ContractError, match="cannot be pickled"):
        getattr(testing, f"check_{kind}")(type("Faulty", (base,), {"__init__": holds_a_lock}))
