"""`grnopt plugins`."""

import shutil
import textwrap
from argparse import Namespace
from itertools import groupby

from grnopt._base.plugin import Plugin
from grnopt.registry.discovery import Entry
from grnopt.registry.lookup import documentation, entries, find, summary


def run(args: Namespace) -> int:
    print(_listing() if args.name is None else "\n\n".join(map(_page, find(args.name))))
    return 0


def _options(plugin: type[Plugin]) -> str:
    options = (
        f"{name} (required)"
        if parameter.default is parameter.empty
        else f"{name}={parameter.default!r}"
        for name, parameter in plugin.parameters().items()
    )
    return ", ".join(options) or "none"


def _listing() -> str:
    width, indent = min(shutil.get_terminal_size((100, 0)).columns, 100), " " * 6
    wrapper = textwrap.TextWrapper(max(width, 40), indent, indent, break_on_hyphens=False)
    lines = []
    for kind, group in groupby(entries(), lambda entry: entry.plugin.kind):
        lines.append(f"{kind.capitalize()}s")
        for plugin, distribution in group:
            lines += [f"  {plugin.name} ({distribution})", *wrapper.wrap(summary(plugin))]
            if plugin.parameters():
                lines += wrapper.wrap(f"Options: {_options(plugin)}")
        lines.append("")
    return "\n".join([*lines, "`grnopt plugins NAME` shows the documentation of one."])


def _page(entry: Entry) -> str:
    plugin, distribution = entry
    return (
        f"{plugin.name}: a {plugin.kind} of {distribution} "
        f"({plugin.__module__}.{plugin.__qualname__})\n"
        f"Options: {_options(plugin)}\n\n{documentation(plugin) or 'It has no docstring.'}"
    )
