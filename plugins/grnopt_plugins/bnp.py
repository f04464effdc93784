"""Signed threshold rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
import pandas as pd

import grnopt
from grnopt import Bits, Floats, GrnoptError

_MOST_ENUMERATED = 8  # regulators; beyond this the evidence would sum over too many rules


@dataclass(frozen=True)
class BNp(grnopt.Model):
    """Boolean network with perturbation: a gene is on next if its signed inputs sum above zero.

    f_i(x) = [sum_j c_ij x_j + b_i > 0], with c in {-1, 0, +1} and b in {-1/2, +1/2}
    (Alali and Imani 2022, Eq. 2).

    Args:
        noise: the flip rate. None has it estimated.
        bias: -0.5 or +0.5, for all genes, in the order of the data's columns, or by gene name.
            A bias that is not given is inferred.
        rates: each gene's probability of an update in one step: a number, or one for each gene, by
            name or in the order of the data's columns. None has them estimated.
    """

    noise: float | None = None
    bias: float | Sequence[float | None] | Mapping[str, float] | None = None
    rates: grnopt.Rates | None = None

    name = "bnp"
    edge_values = (1, -1)
    learns_tables = False

    def __post_init__(self) -> None:
        if self.noise is not None:
            grnopt.check_noise(self.noise)
        if self.rates is not None:
            object.__setattr__(self, "rates", grnopt.check_rates(self.rates))
        bias: object = self.bias
        if isinstance(bias, Mapping | pd.Series):
            object.__setattr__(self, "bias", bias := dict(bias.items()))
        for value in bias.values() if isinstance(bias, dict) else np.ravel(np.array(bias, object)):
            grnopt.check_choice(value, "bias", -0.5, 0.5, None)

    def variants(self, genes: Sequence[str]) -> Sequence[tuple[int, ...]]:
        """Variant 0 is the bias -1/2, and 1 is +1/2."""
        biases: Sequence[float | None]
        if isinstance(self.bias, Mapping):
            if unknown := sorted(self.bias.keys() - set(genes)):
                raise GrnoptError(f"bias names genes that are not in the data: {unknown}.")
            biases = [self.bias.get(gene) for gene in genes]
        else:
            biases = np.ravel(np.array(self.bias, object)).tolist()
            biases = [*biases] * len(genes) if np.ndim(np.array(self.bias)) == 0 else biases
            if len(biases) != len(genes):
                raise GrnoptError(f"bias has {len(biases)} values for {len(genes)} genes.")
        return [(0, 1) if bias is None else (int(bias > 0),) for bias in biases]

    def table(self, wiring: grnopt.Wiring, counts: Floats | None) -> Bits:
        size = len(wiring.signs)
        return (_threshold if size > 12 else _remembered)(wiring.signs, wiring.variant)

    def evidence(
        self, counts: grnopt.Counts, sets: grnopt.Sets, variants: Sequence[int], noise: Floats
    ) -> Floats:
        """The mean likelihood over the open signs and bias."""
        if sets.sizes.max(initial=0) > _MOST_ENUMERATED:
            raise NotImplementedError
        evidence = np.empty((len(sets.sizes), len(noise)))
        kinds = np.column_stack([sets.sizes, sets.signs])
        distinct, which = np.unique(kinds, axis=0, return_inverse=True)
        for kind, (size, *signs) in enumerate(distinct.tolist()):
            rows = np.flatnonzero(which.ravel() == kind)
            table = counts.table[rows, : 1 << size].astype(float)
            rules = _all_tables(tuple(signs[:size]), tuple(variants))
            wrong = table[:, :, 1].sum(1)[:, None] + (table[:, :, 0] - table[:, :, 1]) @ rules
            fewest = wrong.min(axis=1)[:, None]
            odds = np.log(noise / (1 - noise))
            spread = np.exp((wrong - fewest)[:, :, None] * odds).sum(axis=1)
            evidence[rows] = np.log(spread / rules.shape[1]) + fewest * odds
            evidence[rows] += table.sum(axis=(1, 2))[:, None] * np.log1p(-noise)
        return evidence

    def random_rule(self, size: int, rng: np.random.Generator) -> tuple[Bits, Sequence[int]]:
        if isinstance(self.bias, Mapping) or np.ndim(np.array(self.bias)):
            raise GrnoptError("A random network takes one bias for all genes, or none.")
        return super().random_rule(size, rng)


def _threshold(signs: tuple[int, ...], variant: int) -> Bits:
    sums = np.array([variant], np.int8)
    for sign in signs:
        sums = np.concatenate([sums, sums + sign])
    return (sums > 0).view(np.uint8)


_remembered = lru_cache(1 << 14)(_threshold)


@lru_cache(256)
def _all_tables(signs: tuple[int, ...], variants: tuple[int, ...]) -> Floats:
    """(patterns, rules): every rule that the open signs and biases allow."""
    completions = product(*((sign,) if sign else (1, -1) for sign in signs))
    return np.array([_threshold(s, variant) for s in completions for variant in variants], float).T


@grnopt.hookimpl
def register_models(register: grnopt.Register) -> None:
    register(BNp)
