"""The data sets of a comparison: each case at each seed, and at each value of what varies."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from grnopt._base.errors import GrnoptError
from grnopt._base.plugin import signature_of

from .case import Case
from .grid import check_distinct, option_text

CaseSource = Case | Callable[..., Case]


class Variant(NamedTuple):
    """A case with its varied properties set. `family` is the label that the user gave it."""

    family: Hashable
    properties: Mapping[str, Any]
    by_seed: Mapping[int, Case]


def variants(
    cases: CaseSource | Mapping[Any, CaseSource],
    vary: Mapping[str, Iterable[Any]] | None,
    seeds: list[int],
) -> dict[Hashable, Variant]:
    """By label, such as "boolean:noise=0.1"."""
    if isinstance(cases, Case) or callable(cases):
        cases = {"data": cases}
    if not isinstance(cases, Mapping) or not cases:
        raise GrnoptError("cases must be {label: grnopt.Case(data, truth)}, with at least one.")
    values, made = _values(vary), list[tuple[Hashable, Variant]]()
    for name in values:
        if not any(_takes(source, name) for source in cases.values()):
            raise GrnoptError(
                f"vary names {name!r}, but no case is a function with such a keyword, "
                f"as in case(seed, {name}=...)."
            )
    for family, source in cases.items():
        names = [name for name in values if _takes(source, name)]
        for chosen in itertools.product(*(values[name] for name in names)):
            own = dict(zip(names, chosen, strict=True))
            text = ",".join(f"{name}={option_text(value)}" for name, value in own.items())
            by_seed = {seed: source(seed, **own) if callable(source) else source for seed in seeds}
            if not all(isinstance(case, Case) for case in by_seed.values()):
                raise GrnoptError(
                    f"Case {family!r} must be a grnopt.Case(data, truth), "
                    "or a function that makes one from a seed."
                )
            made.append((f"{family}:{text}" if own else family, Variant(family, own, by_seed)))
    check_distinct([label for label, _ in made], "cases", "Rename one.")
    return dict(made)


def _values(vary: Mapping[str, Iterable[Any]] | None) -> dict[str, list[Any]]:
    if vary is None:
        return {}
    if not isinstance(vary, Mapping) or not all(
        isinstance(own, Iterable) and not isinstance(own, str) for own in vary.values()
    ):
        raise GrnoptError('vary must give a list for each property, as in {"noise": [0, 0.1]}.')
    values = {name: list(own) for name, own in vary.items()}
    for name, own in values.items():
        check_distinct(map(option_text, own), f"vary's {name}", "Drop one.")
    return values


def _takes(source: object, keyword: str) -> bool:
    if callable(source):
        with suppress(TypeError, ValueError):
            return bool(signature_of(source).bind_partial(0, **{keyword: None}).arguments)
    return False
