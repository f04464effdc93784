"""The runs that a comparison calls for, and their labels."""

import inspect
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from grnopt._base.checks import check_count
from grnopt._base.errors import GrnoptError
from grnopt._base.plugin import Plugin
from grnopt.registry.lookup import get_model, get_scorer, get_searcher

from .case import Case

PAIRING = ["model", "scorer", "searcher"]
LABELS = ["case", *PAIRING, "seed"]
DEFAULT = "default"

OnePlugin = str | Plugin | type[Plugin] | None
Plugins = OnePlugin | Iterable[OnePlugin] | Mapping[Any, OnePlugin]
CaseSource = Case | Callable[[int], Case]

_GETTERS: dict[str, Callable[[Any], Plugin]] = {
    "model": get_model,
    "scorer": get_scorer,
    "searcher": get_searcher,
}


class Labels(NamedTuple):
    """Where a run lies in the grid."""

    case: Hashable
    model: Hashable
    scorer: Hashable
    searcher: Hashable
    seed: int


def labelled(wanted: Plugins, kind: str) -> dict[Hashable, Plugin | None]:
    """Instances by label. None stands for the plugin that `infer` picks."""
    if wanted is None or isinstance(wanted, str | Plugin | type):
        wanted = [wanted]
    given = wanted.values() if isinstance(wanted, Mapping) else wanted
    plugins = [None if one is None else _GETTERS[kind](one) for one in given]
    if isinstance(wanted, Mapping):
        labels = list(wanted)
    else:
        swept = varying_options(plugins)
        labels = [DEFAULT if plugin is None else _label(plugin, swept) for plugin in plugins]
    _check_distinct(labels, f"{kind}s", "Drop one, or give {label: plugin}.")
    return dict(zip(labels, plugins, strict=True))


def varying_options(plugins: Iterable[Plugin | None]) -> list[tuple[str, str]]:
    """(plugin name, option) wherever instances of one plugin differ."""
    seen: dict[tuple[str, str], set[str]] = {}
    for plugin in filter(None, plugins):
        for option, value in plugin.options.items():
            seen.setdefault((plugin.name, option), set()).add(_text(value))
    return [key for key, values in seen.items() if len(values) > 1]


def option_columns(plugins: Mapping[Hashable, Plugin | None]) -> dict[str, dict[Hashable, Any]]:
    """For each option that varies, a name such as "scorer_q" and its value by label."""
    columns: dict[str, dict[Hashable, Any]] = {}
    for name, option in varying_options(plugins.values()):
        for label, plugin in plugins.items():
            if plugin is not None and plugin.name == name:
                value = plugin.options.get(option)
                column = columns.setdefault(f"{plugin.kind}_{option}", {})
                column[label] = value if isinstance(value, int | float) else _text(value)
    return columns


def _label(plugin: Plugin, swept: list[tuple[str, str]]) -> str:
    parameters = plugin.parameters()
    shown = [
        f"{option}={_text(value)}"
        for option, value in plugin.options.items()
        if (plugin.name, option) in swept or _text(value) != _text(parameters[option].default)
    ]
    return f"{plugin.name}:{','.join(shown)}" if shown else plugin.name


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, Plugin):
        return f"({_label(value, [])})"
    if inspect.isroutine(value):
        return value.__name__
    # The default repr holds an address, which would change the label from one process to the next.
    return type(value).__name__ if " at 0x" in str(value) else str(value)


def seed_list(seeds: int | Iterable[int]) -> list[int]:
    """The seeds; a number n stands for 0 to n - 1."""
    given = seeds if isinstance(seeds, Iterable) else range(check_count(seeds, "seeds"))
    checked = [check_count(seed, "A seed", 0) for seed in given]
    _check_distinct(checked, "seeds", "Drop one: a repeat would narrow the confidence intervals.")
    return checked


def cases_by_seed(
    cases: Case | Mapping[Any, CaseSource], seeds: list[int]
) -> dict[Hashable, dict[int, Case]]:
    """Each label's Case at each seed."""
    if isinstance(cases, Case):
        cases = {"data": cases}
    if not isinstance(cases, Mapping) or not cases:
        raise GrnoptError("cases must be {label: grnopt.Case(data, truth)}, with at least one.")
    made: dict[Hashable, dict[int, Case]] = {}
    for label, source in cases.items():
        made[label] = {seed: source(seed) if callable(source) else source for seed in seeds}
        if not all(isinstance(case, Case) for case in made[label].values()):
            raise GrnoptError(
                f"Case {label!r} must be a grnopt.Case(data, truth), "
                "or a function that makes one from a seed."
            )
    return made


def _check_distinct(labels: Iterable[Hashable], name: str, cure: str) -> None:
    counts = Counter(labels)
    if not counts:
        raise GrnoptError(f"{name} is empty. Give at least one.")
    if repeated := [label for label, count in counts.items() if count > 1]:
        raise GrnoptError(f"{name} holds {repeated[0]!r} twice. {cure}")
