"""From the flags of `grnopt infer` to data, prior and truth."""

import os
import re
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import grnopt
from grnopt._base.errors import GrnoptError, listed

from .arguments import EDGE_FILE_KEYWORDS

_READING = ("samples", "inputs", "layout", "time", "decimal", "separator", "sheet", "encoding")


def data_files(args: Namespace) -> list[str | None]:
    return [*args.files, args.samples, args.times if _names_file(args.times) else None]


def input_files(args: Namespace) -> list[str | None]:
    return [*data_files(args), args.prior, args.truth, _regulator_file(args)]


def _is_file(text: str) -> bool:
    return os.path.isfile(os.path.expanduser(text))  # unlike Path, it takes text of any length


def _names_file(times: str | None) -> bool:
    return times is not None and ("," not in times or _is_file(times))


def _regulator_file(args: Namespace) -> str | None:
    first, *others = args.regulators or [""]
    named = first.lower().endswith((".txt", ".csv", ".tsv")) or _is_file(first)
    return first if named and not others else None


def read_files(args: Namespace, **options: Any) -> grnopt.TimeSeries:
    """The data as the flags for reading describe them."""
    series: Any = args.series
    if series is not None:
        series = False if series[0].lower() in ("false", "none") else series
    columns: dict[str, list[str]] = {}
    for role, label in args.columns:
        columns.setdefault(role, []).extend(filter(None, [label]))
    times = args.times if args.times is None or _names_file(args.times) else args.times.split(",")
    options |= {key: getattr(args, key) for key in _READING}
    return grnopt.read_series(args.files, times=times, series=series, columns=columns, **options)


def read_data(args: Namespace) -> grnopt.TimeSeries:
    data = read_files(args, step=args.step, stimulus=args.stimulus and tuple(args.stimulus))
    # Either name may hold a colon, so the data's own labels decide where to cut.
    labels = {f"{name}:": name for name in sorted(data.names, key=lambda name: -len(str(name)))}
    clamps = {name: dict(held) for name, held in data.clamps.items()}
    for text, value in args.clamps:
        if (prefix := next(filter(text.startswith, labels), None)) is None:
            raise GrnoptError(
                f"The clamp {text!r} names no series. Write SERIES:GENE=0, where SERIES is one of "
                f"{listed(data.names)}."
            )
        clamps.setdefault(labels[prefix], {})[text.removeprefix(prefix)] = value
    return replace(data, clamps=clamps) if args.clamps else data


def select_genes(
    data: grnopt.TimeSeries, prior: grnopt.Prior, args: Namespace
) -> grnopt.TimeSeries:
    data = data if args.genes is None else data.select(args.genes)
    if args.most_variable is None:
        return data
    listed_in_prior = {b.regulator for b in prior.beliefs if b.present is not False}
    regulators = listed_in_prior.union(prior.regulators or ())
    return data.most_variable(args.most_variable, [g for g in data.genes if g in regulators])


def read_prior(args: Namespace, measured: grnopt.TimeSeries) -> grnopt.Prior:
    regulators = args.regulators
    if file := _regulator_file(args):
        regulators = grnopt.read_prior(file).regulators
        if regulators is None:
            raise GrnoptError(f"{file} holds edges, not a list of regulators. Give it as prior=.")
    limits = {
        "regulators": regulators,
        "max_regulators": args.max_regulators,
        "self_loops": not args.no_self_loops,
    }
    if args.prior is not None:
        prior = read_edge_file(grnopt.read_prior, "prior", args, others=args.others, **limits)
    elif args.others == "absent":
        raise GrnoptError("others=absent rules out every edge unless prior= lists some.")
    else:
        prior = grnopt.Prior(**limits)
    if not args.restrict_prior:  # a name that the files lack is an error; one left out is not
        prior.resolve((*measured.genes, *measured.inputs), measured.inputs)
    return prior


def read_edge_file[T](reader: Callable[..., T], role: str, args: Namespace, **options: Any) -> T:
    """The prior or the truth. Each has its own flags, so messages must name those."""
    options |= {key: getattr(args, f"{role}_{key}") for key in EDGE_FILE_KEYWORDS}
    try:
        return reader(getattr(args, role), **options)
    except GrnoptError as error:
        keywords = rf"\b({'|'.join(EDGE_FILE_KEYWORDS)})="
        raise GrnoptError(re.sub(keywords, rf"{role}_\1=", str(error))) from None
