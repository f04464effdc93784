"""The plugins that ship with grnopt, read from the registry so that a new one cannot be missed."""

import grnopt


def built_in(kind):
    table = grnopt.list_plugins()
    return table.name[(table.kind == kind) & (table.distribution == "grnopt")].tolist()
