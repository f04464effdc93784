"""`grnopt infer`."""

from argparse import Namespace
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import grnopt
from grnopt._base.errors import GrnoptError
from grnopt._base.progress import compile_notice, wanted
from grnopt.analysis.check import Check, check_again
from grnopt.inference.result import Result
from grnopt.io.edges.rankings import check_ranking_path
from grnopt.io.truth import read_truth

from . import INTERRUPTED, inputs
from .outputs import SUFFIXES, check_network_format, check_outputs, check_suffix, write_picture

_MOST_RULES = 20
_METRICS = ["precision", "recall", "f1", "average_precision", "auroc"]

Writer = Callable[[Result], None]


def run(args: Namespace) -> int:
    check_outputs([*args.output, args.ranking, args.plot], inputs.input_files(args))
    progress = False if args.quiet else wanted(None)
    # With a bar, infer itself says that it is compiling.
    with compile_notice(not (args.quiet or progress)):
        writers = _writers(args)
        measured = inputs.read_data(args)
        prior = inputs.read_prior(args, measured)
        data = inputs.select_genes(measured, prior, args)
        names = (*data.genes, *data.inputs)
        prior = prior.restrict(names) if prior.unmatched(names) else prior
        judge = _judge(args, names, selected=data is not measured)
        if not args.quiet:
            print(data, end="\n\n", flush=True)
        result = grnopt.infer(
            data,
            args.model,
            args.scorer,
            args.searcher,
            args.discretizer,
            prior,
            args.budget,
            args.patience,
            args.time_limit,
            args.seed,
            args.n_jobs,
            progress,
        )
        required = sum(bool(belief.present) for belief in prior.beliefs)
        found_nothing = result.cut_short and len(result.edges) <= required
        if found_nothing and result.stopped_by == "interrupt":
            raise KeyboardInterrupt
        # The check comes last, so that nothing else is lost if it fails or is interrupted.
        checked = cache(lambda: check_again(result, data, args.n_jobs) if args.check else None)
        for path in (path for path in args.output if path not in writers):
            writers[path] = partial(_write_report, path=path, data=data, checked=checked)
        written, failures = [], []
        for path, write in writers.items():
            try:
                if found_nothing and Path(path).expanduser().is_file():
                    raise GrnoptError(
                        f"The time ran out before any edge was found, so {path} is left as it was. "
                        "Give a larger time_limit=."
                    )
                write(result)
                written.append(f"Wrote {path}")
            except GrnoptError as error:  # the other files and the summary still save the search
                failures.append(error)
        if not args.quiet:
            summary = repr(result).replace(" more in .edges", " more; --ranking writes them all")
            sections = summary, _rules(result, args), judge and judge(result), "\n".join(written)
            print(*filter(None, sections), sep="\n\n")
    if args.check and not failures and result.stopped_by != "interrupt":
        print(checked())
    if failures:
        raise failures[0]
    return INTERRUPTED if result.stopped_by == "interrupt" else 0


def _writers(args: Namespace) -> dict[str, Writer]:
    """How each output but a report is written. A suffix that names no format is refused now."""
    writers: dict[str, Writer] = {}
    for path in args.output:
        if Path(path).suffix.lower() == ".json":
            writers[path] = partial(Result.save, path=path)
        elif Path(path).suffix.lower() not in SUFFIXES["report"]:
            check_network_format(path, "For the whole result use .json, and for a report .html.")
            writers[path] = partial(Result.write, path=path)
    if args.ranking is not None:
        check_ranking_path(args.ranking)
        form = args.ranking_form
        writers[args.ranking] = partial(Result.write_ranking, path=args.ranking, form=form)
    if args.plot is not None:
        check_suffix(args.plot, "plot")
        writers[args.plot] = partial(_write_plot, path=args.plot)
    return writers


def _write_report(
    result: Result, path: str, data: grnopt.TimeSeries, checked: Callable[[], Check | None]
) -> None:
    result.report(path, data, checked())


def _write_plot(result: Result, path: str) -> None:
    write_picture(result.plot(), path)


def _judge(
    args: Namespace, genes: tuple[str, ...], selected: bool
) -> Callable[[Result], str] | None:
    if args.truth is None:
        return None
    evaluate = partial(
        grnopt.evaluate,
        truth=inputs.read_edge_file(read_truth, "truth", args),
        effective=args.effective,
        genes=genes if selected else None,
    )
    # A truth that does not fit the data must show before the search.
    evaluate(grnopt.Network(dict.fromkeys(genes, grnopt.Rule([], [0]))))

    def report(result: Result) -> str:
        metrics = evaluate(result)
        return (
            f"Against {args.truth}: {metrics.tp:.0f} edges found, {metrics.fn:.0f} missed, "
            f"{metrics.fp:.0f} false\n"
            + ", ".join(f"{name} {value:.3f}" for name, value in metrics[_METRICS].items())
        )

    return report


def _rules(result: Result, args: Namespace) -> str:
    """The rules, unless they are many and a file has the network."""
    return "" if args.output and len(result.network.genes) > _MOST_RULES else str(result.network)
