"""How often genes are updated."""

from collections.abc import Collection, Mapping, Sequence
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptError, listed, suggest

type PlainRates = float | Sequence[float] | Mapping[str, float]
type Rates = PlainRates | Floats | pd.Series
"""A number for all genes, or one for each: in the genes' order, or by name."""


def check_rates(rates: object) -> PlainRates:
    """The rates as a float, a tuple or a dict. Each must be above 0 and at most 1."""
    if isinstance(rates, np.ndarray):
        rates = rates.tolist()
    if isinstance(rates, Mapping | pd.Series):
        return {str(gene): _checked(rate, f"The rate of {gene}") for gene, rate in rates.items()}
    if isinstance(rates, Sequence) and not isinstance(rates, str | bytes):
        return tuple([_checked(rate, "Each of the rates") for rate in rates])
    return _checked(rates, "rates")


def _checked(rate: object, name: str) -> float:
    if isinstance(rate, Real) and not isinstance(rate, bool) and 0 < float(rate) <= 1:
        return float(rate)
    cure = " Clamp a gene that never changes." if isinstance(rate, Real) and rate == 0 else ""
    raise GrnoptError(
        f"{name} is the probability of an update in one step, and must be a number above 0 and "
        f"at most 1, not {rate!r}.{cure}"
    )


def rates_of(rates: object, genes: Sequence[str], optional: Collection[str] = ()) -> Floats:
    """A rate for each gene. Rates by name may leave out the `optional` genes, which get 1."""
    plain = 1.0 if rates is None else check_rates(rates)
    if isinstance(plain, Mapping):
        known = {*genes, *optional}
        if unknown := [name for name in plain if name not in known]:
            raise GrnoptError(
                f"rates names {unknown[0]!r}, which is not a gene. {suggest(unknown[0], genes)}"
            )
        if missing := [gene for gene in genes if gene not in plain and gene not in optional]:
            raise GrnoptError(f"rates needs a value for every gene, and lacks {listed(missing)}.")
        return np.array([plain.get(gene, 1.0) for gene in genes])
    if isinstance(plain, Sequence) and len(plain) != len(genes):
        raise GrnoptError(f"rates has {len(plain):,} values for {len(genes):,} genes.")
    return np.full(len(genes), plain)


def all_synchronous(rates: ArrayLike) -> bool:
    """Whether every gene updates in every step."""
    return bool((np.asarray(rates) == 1).all())


def rates_text(rates: pd.Series) -> str:
    """A clause to follow the noise in a summary. A synchronous network has none."""
    if all_synchronous(rates):
        return ""
    low, high = f"{rates.min():.3g}", f"{rates.max():.3g}"
    return f", rates {low}" if low == high else f", rates {low} to {high}"
