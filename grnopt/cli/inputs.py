"""From the flags of `grnopt infer` to data, prior and truth."""

import re
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import grnopt
from grnopt._base.errors import GrnoptError, listed

from .arguments import EDGE_FILE_KEYWORDS

T = TypeVar("T")


def input_files(args: Namespace) -> list[str | None]:
    return [*args.files, args.prior, args.truth, args.times if _names_file(args.times) else None]


def _names_file(times: str | None) -> bool:
    return times is not None and ("," not in times or Path(times[:255]).expanduser().is_file())


def read_data(args: Namespace) -> grnopt.TimeSeries:
    series: Any = args.series
    if series is not None:
        series = False if series[0].lower() in ("false", "none") else series
    data = grnopt.read_series(
        args.files,
        args.step,
        args.stimulus and tuple(args.stimulus),
        args.times if args.times is None or _names_file(args.times) else args.times.split(","),
        series=series,
        **{key: getattr(args, key) for key in ("layout", "time", "decimal", "separator", "sheet")},
    )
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


def select_genes(data: grnopt.TimeSeries, args: Namespace) -> grnopt.TimeSeries:
    data = data if args.genes is None else data.select(args.genes)
    return data if args.most_variable is None else data.most_variable(args.most_variable)


def read_prior(args: Namespace, measured: tuple[str, ...], kept: tuple[str, ...]) -> grnopt.Prior:
    limits = {
        "regulators": args.regulators,
        "max_regulators": args.max_regulators,
        "self_loops": not args.no_self_loops,
    }
    if args.prior is not None:
        prior = read_edge_file(grnopt.read_prior, "prior", args, others=args.others, **limits)
    elif args.others == "absent":
        raise GrnoptError("others=absent rules out every edge unless prior= lists some.")
    else:
        prior = grnopt.Prior(**limits)
    if not args.restrict_prior:
        prior.resolve(measured)  # a name that the files lack is an error; one left out is not
    return prior.restrict(kept) if prior.unmatched(kept) else prior


def read_edge_file(reader: Callable[..., T], role: str, args: Namespace, **options: Any) -> T:
    """The prior or the truth. Each has its own flags, so messages must name those."""
    options |= {key: getattr(args, f"{role}_{key}") for key in EDGE_FILE_KEYWORDS}
    try:
        return reader(getattr(args, role), **options)
    except GrnoptError as error:
        keywords = rf"\b({'|'.join(EDGE_FILE_KEYWORDS)})="
        raise GrnoptError(re.sub(keywords, rf"{role}_\1=", str(error))) from None
