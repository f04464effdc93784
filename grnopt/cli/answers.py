"""`grnopt predict`, `effects`, `suggest` and `sample`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pandas as pd

import grnopt
from grnopt._base.errors import GrnoptError
from grnopt._base.errors import suggest as nearest

from .outputs import check_outputs, check_suffix, write_picture, write_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def predict(args: Namespace) -> int:
    result, times = _opened(args), [time for group in args.times for time in group]
    table = result.predict(times, clamps=dict(args.clamps), **_levels(args))
    return _show_genes(table, result.plot_courses, args)


def effects(args: Namespace) -> int:
    if not args.clamps:
        raise GrnoptError("Say what is done, as in --clamp GENE=0 for a knock-out.")
    result = _opened(args)
    table = result.effects(dict(args.clamps), **_levels(args))
    return _show_genes(table, result.plot_effects, args)


def suggest(args: Namespace) -> int:
    table = _opened(args).suggest(
        args.n, genes=args.genes, size=args.size, value=args.value, **_levels(args)
    )
    table["clamps"] = ["; ".join(f"{g}={v}" for g, v in own.items()) for own in table["clamps"]]
    table["settles"] = ["; ".join(map(" -> ".join, own)) for own in table["settles"]]
    return _show(table, args)


def sample(args: Namespace) -> int:
    networks = _opened(args).sample(args.n, args.seed)
    edges = pd.concat({i: each.edges for i, each in enumerate(networks, 1)}, names=["draw"])
    return _show(edges.reset_index("draw").astype({"sign": "Int8"}), args)


def _opened(args: Namespace) -> grnopt.Result:
    picture = getattr(args, "plot", None)
    check_outputs([args.output, picture], [args.result])
    check_suffix(args.output, "table")
    check_suffix(picture, "plot")
    return grnopt.load_result(args.result)


def _levels(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) and dict(getattr(args, name)) for name in ("start", "inputs")}


def _show_genes(table: pd.DataFrame, plot: Callable[..., Axes], args: Namespace) -> int:
    known = list(table["gene"].unique())
    if unknown := [gene for gene in args.genes or () if gene not in known]:
        raise GrnoptError(f"No such gene: {unknown[0]}. {nearest(unknown[0], known)}")
    if args.plot is not None:
        write_picture(plot(table, genes=args.genes), args.plot)
    return _show(table[table["gene"].isin(args.genes or known)], args)


def _show(table: pd.DataFrame, args: Namespace) -> int:
    if args.output is None:
        print(table.to_string(index=False, na_rep="", float_format="{:.4g}".format))
    else:
        write_table(table, args.output)
    return 0
