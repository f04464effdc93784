"""What was done to a series: genes held on or off, and a stimulus."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from grnopt._base.errors import GrnoptError, suggest

Clamps = Mapping[Hashable, Mapping[str, int]]


def check_clamp(held: object, genes: Collection[str]) -> dict[str, int]:
    """One series' {gene: 0 or 1}."""
    if not isinstance(held, Mapping):
        raise GrnoptError(f"A clamp is {{gene: 0 or 1}}, not {held!r}.")
    for gene, value in held.items():
        if str(gene) not in genes:
            raise GrnoptError(f"clamps names no such gene: {gene!r}. {suggest(gene, genes)}")
        if not isinstance(value, Real | np.bool_) or value not in (0, 1):
            raise GrnoptError(
                f"{gene} is clamped at {value!r}. Use 0 (knocked out) or 1 (over-expressed)."
            )
    return {str(gene): int(value) for gene, value in held.items()}


def check_clamps(clamps: object, names: Sequence[Hashable], genes: Collection[str]) -> Clamps:
    """{series: {gene: 0 or 1}} under the series' own labels: "2" finds series 2."""
    if not isinstance(clamps, Mapping) or not all(isinstance(c, Mapping) for c in clamps.values()):
        raise GrnoptError(
            f"clamps must be {{series: {{gene: 0 or 1}}}}, such as "
            f"{ {names[0]: {next(iter(genes)): 0}} }, not {clamps!r}."
        )
    by_text = {str(name): name for name in names} if clamps else {}
    checked: dict[Hashable, dict[str, int]] = {}
    for given, held in clamps.items():
        if given not in names and str(given) not in by_text:
            raise GrnoptError(f"clamps names no such series: {given!r}. {suggest(given, by_text)}")
        name = names[names.index(given)] if given in names else by_text[str(given)]
        if held:
            checked.setdefault(name, {}).update(check_clamp(held, genes))
    return checked


def check_stimulus(window: Any) -> tuple[float, float] | None:
    """The window as (start, stop)."""
    if window is None:
        return None
    ends = list(window) if isinstance(window, Collection) else []
    if len(ends) != 2 or not all(isinstance(end, Real) for end in ends) or not ends[0] < ends[1]:
        raise GrnoptError(
            f"stimulus must be (start, stop) in the data's time units, with start before stop, "
            f"not {window!r}."
        )
    return float(ends[0]), float(ends[1])
