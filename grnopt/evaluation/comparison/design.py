"""What a comparison set out to run."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from grnopt._base.plugin import Plugin
from grnopt.data.prior import Prior
from grnopt.scoring.scorer import Scorer

from .entrants import AXES, SETTINGS, Entrant
from .grid import DEFAULT, KINDS, PAIRING, Labels, option_columns, option_text, plugin_label
from .measures import Metric
from .run import Outcome
from .sources import Variant


@dataclass(frozen=True)
class Design:
    """What the labels of the runs stand for.

    Attributes:
        axes: the labels of an entrant that the tables show.
        asked: the optional ones among them that the user gave as an axis.
        plugins: for each kind, the instances by label.
        families, properties: for each case, the label that it was given and what `vary` set.
        data_sets: for each case and seed, a number that those with equal data and prior share.
    """

    axes: list[str]
    asked: Collection[str]
    plugins: Mapping[str, Mapping[Hashable, Plugin | None]]
    families: Mapping[Hashable, Hashable]
    properties: Mapping[Hashable, Mapping[str, Any]]
    data_sets: Mapping[tuple[Hashable, int], int]
    metrics: Mapping[str, Metric]

    @classmethod
    def of(
        cls,
        settings: Mapping[Entrant, Sequence[Any]],
        cases: Mapping[Hashable, Variant],
        metrics: Mapping[str, Metric],
        asked: Collection[str],
    ) -> Self:
        """The optional axes are shown if they were `asked` for, or if they vary."""
        varying = [axis for axis in SETTINGS if len({getattr(e, axis) for e in settings}) > 1]
        numbers: dict[tuple[str, Prior | None], int] = {}
        distinct = {id(case): case for one in cases.values() for case in one.by_seed.values()}
        number_of = {
            key: numbers.setdefault((case.data.digest, case.prior), len(numbers))
            for key, case in distinct.items()
        }
        return cls(
            [axis for axis in AXES if axis in (*PAIRING, "method", *asked, *varying)],
            asked,
            {kind: {e[i]: own[i] for e, own in settings.items()} for i, kind in enumerate(KINDS)},
            {label: one.family for label, one in cases.items()},
            {label: one.properties for label, one in cases.items()},
            {
                (label, seed): number_of[id(case)]
                for label, one in cases.items()
                for seed, case in one.by_seed.items()
            },
            metrics,
        )

    @cached_property
    def options(self) -> dict[str, dict[str, dict[Hashable, Any]]]:
        """For each axis, the columns of what varies along it, such as "scorer_q", by label."""
        of_cases: dict[str, dict[Hashable, Any]] = defaultdict(dict)
        for label, own in self.properties.items():
            for name, value in own.items():
                plain = isinstance(value, int | float)
                of_cases[f"case_{name}"][label] = value if plain else option_text(value)
        return {"case": of_cases} | {kind: option_columns(self.plugins[kind]) for kind in KINDS}

    def sign(self, scorer: Hashable) -> int:
        """1 if higher scores are better, else -1. A picked scorer is a log probability."""
        plugin = self.plugins["scorer"].get(scorer)
        return -1 if isinstance(plugin, Scorer) and not plugin.higher_is_better else 1

    def name(self, entrant: Entrant) -> str:
        """Its own name, or else its plugins; then its discretizer and budget, where they tell."""
        titled = entrant.title != ""
        shown = [axis for axis in SETTINGS if axis in (self.asked if titled else self.axes)]
        return " + ".join(map(str, entrant.parts(shown)))

    def _units(self, cell: Labels, picked: str) -> tuple[Hashable, ...]:
        """A picked plugin counts as the same one given by name."""
        labels = cell._asdict()
        for kind, _, name in (pick.partition(" ") for pick in picked.split(", ") if pick):
            labels[kind] = self._plain[kind].get(name, (DEFAULT, name))
        return labels["model"], labels["scorer"], labels["discretizer"]

    @cached_property
    def _plain(self) -> dict[str, dict[str, Hashable]]:
        return {
            kind: {plugin_label(plugin): label for label, plugin in own.items() if plugin}
            for kind, own in self.plugins.items()
        }

    def best_known(self, outcomes: Mapping[Labels, Outcome]) -> dict[Labels, float]:
        """For each run, the best score of any run on its data set and in its units.

        A run that is alone there has none, unless it tried every candidate.
        """
        groups = defaultdict(list)
        for cell, outcome in outcomes.items():
            if not math.isnan(outcome.row.get("score", math.nan)):
                units = self._units(cell, outcome.row["picked"])
                groups[self.data_sets[cell.case, cell.seed], units].append(cell)
        best: dict[Labels, float] = {}
        for cells in groups.values():
            if len(cells) > 1 or outcomes[cells[0]].row["stopped_by"] == "exhausted":
                pick = max if self.sign(cells[0].scorer) > 0 else min
                best |= dict.fromkeys(cells, pick(outcomes[cell].row["score"] for cell in cells))
        return best
