"""`grnopt compare`."""

import tomllib
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import grnopt
from grnopt._base.errors import GrnoptError, suggest
from grnopt._base.progress import compile_notice
from grnopt.evaluation.comparison.measures import BUILT_IN
from grnopt.evaluation.comparison.paper import FORMS
from grnopt.evaluation.comparison.store import make_folder
from grnopt.io.tables.text import read_text

from . import INTERRUPTED
from .outputs import check_outputs

_WRITTEN = ("runs.csv", "summary.csv", "plot.png", *FORMS.values(), "figure.pdf", "figure.png")


def run(args: Namespace) -> int:
    with compile_notice(not args.quiet):
        study = grnopt.read_study(args.study)
        flags = {
            "store": args.store,
            "n_jobs": args.n_jobs,
            "progress": False if args.quiet else None,
        }
        study |= {name: value for name, value in flags.items() if value is not None}
        _check_metrics(args, [*BUILT_IN, *study.get("metrics", ())])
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
            # A label may be a number, such as a budget.
            labels = {str(label): label for cell in comparison.outcomes for label in cell[1:-1]}
            baseline = labels.get(args.baseline, args.baseline)
            written += comparison.write_paper(args.output, args.metric, baseline)
    finally:
        if not args.quiet:
            print(comparison, *(f"Wrote {path}" for path in written), sep="\n")
    if comparison.interrupted:
        return INTERRUPTED
    if not (comparison.runs["status"] == "ok").any():
        raise GrnoptError(f"No run gave a result. The first: {comparison.runs['reason'].iloc[0]}")
    return 0


def _check_metrics(args: Namespace, known: list[str]) -> None:
    """Before the runs, which may take hours."""
    if args.output is None and (args.metric or args.baseline):
        raise GrnoptError("--metric and --baseline shape the table that --output writes. Give it.")
    for name in args.metric or ():
        if name not in known:
            raise GrnoptError(f"There is no metric {name!r}. {suggest(name, known)}")


def _strings(value: object) -> Iterator[str]:
    """Every string in a study file: its input files are among them."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
