"""`grnopt compare`."""

import tomllib
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import grnopt
from grnopt._base.errors import GrnoptError
from grnopt._base.progress import compile_notice
from grnopt.evaluation.comparison.store import make_folder
from grnopt.io.tables.text import read_text

from . import INTERRUPTED
from .outputs import check_outputs

_WRITTEN = ("runs.csv", "summary.csv", "plot.png")


def run(args: Namespace) -> int:
    with compile_notice(not args.quiet):
        study = grnopt.read_study(args.study)
        flags = {
            "store": args.store,
            "n_jobs": args.n_jobs,
            "progress": False if args.quiet else None,
        }
        study |= {name: value for name, value in flags.items() if value is not None}
        if args.output is not None:
            folder, home = make_folder(args.output), Path(args.study).parent
            named = _strings(tomllib.loads(read_text(args.study)))
            inputs = [args.study, *(home / text for text in named if text.endswith(_WRITTEN))]
            check_outputs([folder / name for name in _WRITTEN], inputs)
        comparison = grnopt.compare(**study)

    written = []
    try:
        # No finished run is no reason to wipe out the tables of an earlier study.
        if args.output is not None and len(comparison.runs):
            written = comparison.write(args.output)
    finally:
        if not args.quiet:
            print(comparison, *(f"Wrote {path}" for path in written), sep="\n")
    if comparison.interrupted:
        return INTERRUPTED
    if not (comparison.runs["status"] == "ok").any():
        raise GrnoptError(f"No run gave a result. The first: {comparison.runs['reason'].iloc[0]}")
    return 0


def _strings(value: object) -> Iterator[str]:
    """Every string in a study file: its input files are among them."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
