"""Who takes part in a comparison: pairings of plugins, and outside methods."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from grnopt._base.checks import check_count
from grnopt._base.errors import GrnoptError, suggest
from grnopt._base.plugin import Plugin

from .grid import DEFAULT, KINDS, PAIRING, Plugins, check_distinct, check_names, labelled

Axis = Mapping[Hashable, Any]
Pairings = Mapping[Any, Mapping[str, Any]]


class Entrant(NamedTuple):
    """The labels of what is run. Those that do not apply are empty."""

    model: Hashable = ""
    scorer: Hashable = ""
    searcher: Hashable = ""
    discretizer: Hashable = ""
    budget: Hashable = ""
    pairing: Hashable = ""
    method: Hashable = ""

    @property
    def title(self) -> Hashable:
        """The name that the user gave it; empty for a pairing of the grid."""
        return self.pairing if self.method == "" else self.method

    @property
    def units(self) -> tuple[Hashable, ...]:
        """What must agree for two scores to be comparable."""
        return self.model, self.scorer, self.discretizer

    def parts(self, axes: Sequence[str]) -> list[Hashable]:
        """Its title and its labels on these axes, but for the empty ones."""
        labels = self._asdict()
        if self.budget != "":
            labels["budget"] = "no budget" if self.budget == DEFAULT else f"budget {self.budget}"
        return [label for label in (self.title, *(labels[axis] for axis in axes)) if label != ""]


AXES = list(Entrant._fields)
SETTINGS = AXES[:5]


def budget_axis(budgets: Iterable[int | None]) -> dict[Hashable, int | None]:
    if not isinstance(budgets, Iterable):
        budgets = [budgets]
    checked = [None if budget is None else check_count(budget, "budget") for budget in budgets]
    check_distinct(checked, "budgets", "Drop one.")
    return {budget or DEFAULT: budget for budget in checked}


def line_up(
    plugins: Sequence[Plugins], pairings: Pairings | None, discretizers: Axis, budgets: Axis
) -> dict[Entrant, tuple[Any, ...]]:
    """Each pairing's model, scorer, searcher, discretizer and budget.

    Every combination of `plugins` takes part, unless there are named pairings and none is given.
    """
    groups: dict[Hashable, list[Axis]] = {}
    if pairings is None or any(axis is not None for axis in plugins):
        groups[""] = [*map(labelled, plugins, PAIRING, strict=True), discretizers, budgets]
    if pairings is not None and not isinstance(pairings, Mapping):
        raise GrnoptError('pairings must be {label: {"scorer": ..., "searcher": ...}}.')
    check_names(pairings or {}, "pairings")
    for name, given in (pairings or {}).items():
        _check_pairing(name, given)
        groups[name] = [
            *(labelled([given.get(kind)], kind) for kind in PAIRING),
            labelled([given["discretizer"]], "discretizer")
            if "discretizer" in given
            else discretizers,
            budget_axis([given["budget"]]) if "budget" in given else budgets,
        ]
    return {
        Entrant._make((*labels, name, "")): tuple(
            axis[label] for axis, label in zip(axes, labels, strict=True)
        )
        for name, axes in groups.items()
        for labels in itertools.product(*axes)
    }


def _check_pairing(name: Hashable, given: object) -> None:
    if not isinstance(given, Mapping):
        raise GrnoptError(f"The pairing {name!r} must map any of {', '.join(SETTINGS)} to a value.")
    for key, value in given.items():
        if key not in SETTINGS:
            raise GrnoptError(f"The pairing {name!r} has no {key!r}. {suggest(key, SETTINGS)}")
        if key in KINDS and not isinstance(value, str | Plugin | type | None):
            raise GrnoptError(f"The pairing {name!r} takes one {key}, not {value!r}.")


def short_names(entrants: Iterable[Sequence[Hashable]]) -> dict[Entrant, list[Hashable]]:
    """The labels that tell each from the others: its name, and what varies under that name."""
    families = defaultdict(list)
    for entrant in (every := dict.fromkeys(map(Entrant._make, entrants))):
        families[entrant.pairing, entrant.method].append(entrant)
    varying = {
        key: [axis for axis in SETTINGS if len({getattr(e, axis) for e in family}) > 1]
        for key, family in families.items()
    }
    names = {}
    for entrant in every:
        parts = entrant.parts(varying[entrant.pairing, entrant.method])
        names[entrant] = parts or [label for label in entrant[:3] if label != DEFAULT] or [DEFAULT]
    return names
