"""The runs that a comparison calls for, and their labels."""

import inspect
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from grnopt._base.checks import check_count
from grnopt._base.errors import GrnoptError
from grnopt._base.plugin import MEAN, Plugin
from grnopt.registry.lookup import get_discretizer, get_model, get_scorer, get_searcher

PAIRING = ["model", "scorer", "searcher"]
KINDS = [*PAIRING, "discretizer"]
DEFAULT = "default"

OnePlugin = str | Plugin | type[Plugin] | None
Plugins = OnePlugin | Iterable[OnePlugin] | Mapping[Any, OnePlugin]

_GETTERS: dict[str, Callable[[Any], Plugin]] = {
    "model": get_model,
    "scorer": get_scorer,
    "searcher": get_searcher,
    "discretizer": get_discretizer,
}


class Labels(NamedTuple):
    """Where a run lies in the grid. Between case and seed are the labels of its entrant."""

    case: Hashable
    model: Hashable
    scorer: Hashable
    searcher: Hashable
    discretizer: Hashable
    budget: Hashable
    pairing: Hashable
    method: Hashable
    seed: int


def labelled(wanted: Plugins, kind: str) -> dict[Hashable, Plugin | None]:
    """Instances by label. None stands for the plugin that `infer` picks."""
    if wanted is None or isinstance(wanted, str | Plugin | type):
        wanted = [wanted]
    given = wanted.values() if isinstance(wanted, Mapping) else wanted
    given = [MEAN if one is None and kind == "discretizer" else one for one in given]
    plugins = [None if one is None else _GETTERS[kind](one) for one in given]
    if isinstance(wanted, Mapping):
        labels = list(wanted)
    else:
        swept = varying_options(plugins)
        labels = [DEFAULT if plugin is None else plugin_label(plugin, swept) for plugin in plugins]
    check_distinct(labels, f"{kind}s", "Drop one, or give {label: plugin}.")
    return dict(zip(labels, plugins, strict=True))


def varying_options(plugins: Iterable[Plugin | None]) -> list[tuple[str, str]]:
    """(plugin name, option) wherever instances of one plugin differ."""
    seen: dict[tuple[str, str], set[str]] = {}
    for plugin in filter(None, plugins):
        for option, value in plugin.options.items():
            seen.setdefault((plugin.name, option), set()).add(option_text(value))
    return [key for key, values in seen.items() if len(values) > 1]


def option_columns(plugins: Mapping[Hashable, Plugin | None]) -> dict[str, dict[Hashable, Any]]:
    """For each option that varies, a name such as "scorer_q" and its value by label."""
    columns: dict[str, dict[Hashable, Any]] = {}
    for name, option in varying_options(plugins.values()):
        for label, plugin in plugins.items():
            if plugin is not None and plugin.name == name:
                value = plugin.options.get(option)
                column = columns.setdefault(f"{plugin.kind}_{option}", {})
                column[label] = value if isinstance(value, int | float) else option_text(value)
    return columns


def plugin_label(plugin: Plugin, swept: Collection[tuple[str, str]] = ()) -> str:
    """The name, with the options that are swept or not at their default."""
    parameters = plugin.parameters()
    shown = [
        f"{option}={option_text(value)}"
        for option, value in plugin.options.items()
        if (plugin.name, option) in swept
        or option_text(value) != option_text(parameters[option].default)
    ]
    return f"{plugin.name}:{','.join(shown)}" if shown else plugin.name


def option_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, Plugin):
        return f"({plugin_label(value)})"
    if inspect.isroutine(value):
        return value.__name__
    # The default repr holds an address, which would change the label from one process to the next.
    return type(value).__name__ if " at 0x" in str(value) else str(value)


def seed_list(seeds: int | Iterable[int]) -> list[int]:
    """The seeds; a number n stands for 0 to n - 1."""
    given = seeds if isinstance(seeds, Iterable) else range(check_count(seeds, "seeds"))
    checked = [check_count(seed, "A seed", 0) for seed in given]
    check_distinct(checked, "seeds", "Drop one: a repeat would narrow the confidence intervals.")
    return checked


def check_names(named: Mapping[Any, object], kind: str) -> None:
    if "" in named or None in named:
        raise GrnoptError(f"Each of the {kind} needs a label that is not empty.")


def check_distinct(labels: Iterable[Hashable], name: str, cure: str) -> None:
    counts = Counter(labels)
    if not counts:
        raise GrnoptError(f"{name} is empty. Give at least one.")
    if repeated := [label for label, count in counts.items() if count > 1]:
        raise GrnoptError(f"{name} holds {repeated[0]!r} twice. {cure}")
