"""The comment in which a written series keeps its step, stimulus and clamps."""

import json
from collections.abc import Mapping
from typing import Any

from grnopt._base.errors import GrnoptError
from grnopt.io.tables.table import Table

_START = "# grnopt "


def settings_line(settings: Mapping[str, Any]) -> str:
    """The line, or nothing if no setting is given. It is one cell, so no name begins a formula."""
    given = {name: value for name, value in settings.items() if value is not None}
    text = json.dumps(given).replace('"', '""')
    return f'"{_START}{text}"\n' if given else ""


def split_settings(table: Table) -> tuple[Table, dict[str, Any]]:
    """The table without that line, and the settings."""
    if not len(table) or not table.lines[0].startswith(f'"{_START}{{'):
        return table, {}
    try:
        saved = json.loads(table.cells(0)[0].removeprefix(_START))
    except (ValueError, RecursionError):
        raise GrnoptError(f"{table.where(0)}: the settings are damaged. Delete the line.") from None
    known = {
        name: saved[name] for name in ("step", "rounds", "stimulus", "clamps") if name in saved
    }
    return table.take(range(1, len(table))), known
