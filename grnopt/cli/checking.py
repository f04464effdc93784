"""`grnopt check` and `grnopt report`: a saved result, with its data read again."""

from argparse import Namespace
from pathlib import Path

import grnopt
from grnopt._base.errors import GrnoptError, warn
from grnopt._base.progress import compile_notice
from grnopt.analysis.check import check_again
from grnopt.analysis.question import measured_genes

from . import inputs
from .outputs import check_outputs, check_suffix, write_table


def check(args: Namespace) -> int:
    check_outputs([args.output, args.edges], [args.result, *inputs.data_files(args)])
    for path in (args.output, args.edges):
        check_suffix(path, "table")
    result = grnopt.load_result(args.result)
    with compile_notice(True):
        outcome = check_again(result, _data(result, args), args.n_jobs)
    for table, path in ((outcome.genes, args.output), (outcome.edges, args.edges)):
        if path is not None:
            write_table(table, path)
    print(outcome)
    return 0


def report(args: Namespace) -> int:
    path = args.output or str(Path(args.result).with_suffix(".html"))
    check_outputs([path], [args.result, *inputs.data_files(args)])
    check_suffix(path, "report")
    if args.check and not args.files:
        raise GrnoptError("--check needs the data. Name their file after the result's.")
    result = grnopt.load_result(args.result)
    with compile_notice(True):
        data = _data(result, args) if args.files else None
        result.report(
            path, data, check_again(result, data, args.n_jobs) if data and args.check else None
        )
    print(f"Wrote {path}")
    return 0


def _data(result: grnopt.Result, args: Namespace) -> grnopt.TimeSeries:
    data = inputs.read_data(args).select(measured_genes(result))
    if data.digest != result.settings["data"]:
        warn("These are not the data that the result was inferred from. Read them as infer did.")
    return data
