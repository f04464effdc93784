"""The commands and their flags. A flag has the name of the keyword that it fills."""

from argparse import Action, ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from itertools import product
from typing import NoReturn

from grnopt._base.plugin import MEAN

EDGE_FILE_KEYWORDS = ("columns", "weights", "zero", "separator", "sheet", "encoding")
_EDGE_FILE_VALUES = {
    "columns": "REGULATOR,TARGET[,SIGN]|ROLE=NAME,...",
    "weights": "known|probabilities",
    "zero": "absent|represses",
}

_FILES_HELP = "expression as CSV, TSV, xlsx or h5ad"
_CHECK_HELP = "also test the network on unseen samples, which takes four more runs"
_PLUGIN_HELP = (
    "A plugin is a name, with any options after a colon: tsallis:q=2.5,levels=3. One that is "
    "not given is picked to suit the data. `grnopt plugins` lists them."
)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"grnopt: error: {message}. See {self.prog} --help.\n")


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        print("grnopt", version("grnopt"))
        parser.exit()


def make_parser() -> ArgumentParser:
    parser = _Parser(prog="grnopt", description="Infer gene regulatory networks from time series.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, add_flags, summary in (
        ("infer", _infer, "find the network that best explains a time series"),
        ("predict", _predict, "give each gene's course under a saved result"),
        ("effects", _effects, "say where the genes settle when some are clamped"),
        ("suggest", _suggest, "list the experiments that would teach most"),
        ("sample", _sample, "draw networks from a saved result's posterior"),
        ("check", _check, "refit on parts of the data, and predict the rest"),
        ("report", _report, "write a saved result as one HTML page"),
        ("sheet", _sheet, "print the sample sheet of a table, filled in as far as is sure"),
        ("compare", _compare, "run the pairings of a study file and compare them"),
        ("simulate", _simulate, "simulate time series from a network"),
        ("plugins", _plugins, "list the plugins, or show the documentation of one"),
    ):
        add_flags(commands.add_parser(name, help=summary, description=f"{summary.capitalize()}."))
    return parser


def _clamp(text: str) -> tuple[str, int]:
    held, _, value = text.rpartition("=")
    if not held or value not in ("0", "1"):
        raise ArgumentTypeError(f"{text!r} must name a gene and end in =0 or =1")
    return held, int(value)


def _add_clamps(add: Callable[..., object], place: str) -> None:
    text = "a gene knocked out (0) or over-expressed (1); may be repeated"
    metavar = f"{place}=0|1"
    add("--clamps", "--clamp", type=_clamp, action="append", default=[], metavar=metavar, help=text)


def _rates(text: str) -> float | list[float]:
    try:
        return [float(word) for word in text.split(",")] if "," in text else float(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} must be a number, or numbers and commas") from None


def _column(text: str) -> tuple[str, str]:
    role, equals, label = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} must be a role and a column, as in gene=Target")
    return role, label


def _add_samples(add: Callable[..., object]) -> None:
    add("--samples", metavar="FILE", help="the sample sheet: sample, time, condition, knockout...")
    add("--inputs", nargs="+", metavar="LABEL", help="its columns that hold doses of treatments")
    add("--times", metavar="T,T,...|FILE", help="the samples' times, if nothing else is needed")


def _add_experiment(add: Callable[..., object]) -> None:
    _add_samples(add)
    add("--step", type=float, help="the time of one update (default: the smallest spacing)")
    add("--stimulus", type=float, nargs=2, metavar=("START", "STOP"), help="a perturbed window")
    _add_clamps(add, "SERIES:GENE")


def _add_reading(add: Callable[..., object]) -> None:
    add("--layout", choices=("time-in-rows", "genes-in-rows", "long"))
    add("--time", metavar="LABEL", help="the column or row of times")
    add("--series", nargs="+", metavar="LABEL", help="what tells series apart, or false")
    add("--columns", nargs="+", type=_column, action="extend", default=[], metavar="ROLE=LABEL")
    add("--decimal", choices=(".", ","), metavar="MARK")
    add("--separator")
    add("--sheet", help="the sheet of a workbook")
    add("--encoding")


def _sheet(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help=_FILES_HELP)
    _add_samples(parser.add_argument)
    _add_reading(parser.add_argument)


def _infer(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [FILE ...] [options]"
    parser.add_argument("files", nargs="+", metavar="FILE", help=_FILES_HELP)

    add = parser.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help="the whole result (.json), a report (.html) or the network (.bnet .sbml .graphml .sif "
        ".csv .tsv); may be repeated",
    )
    add("--ranking", metavar="FILE", help="all candidate edges, the best first")
    add("--ranking-form", choices=("csv", "dream", "beeline"), default="csv", help="default: csv")
    add("--plot", metavar="FILE", help="a picture of the network (.png .svg .pdf)")
    add("--check", action="store_true", help=_CHECK_HELP)
    add("--truth", metavar="FILE", help="report metrics against these edges or this network")
    add("--effective", action="store_true", help="count only the true edges that act")
    add("-q", "--quiet", action="store_true", help="print only warnings and errors")

    add = parser.add_argument_group("data").add_argument
    _add_experiment(add)
    add("--genes", nargs="+", metavar="GENE", help="keep only these genes")
    add("--most-variable", type=int, metavar="N", help="keep N genes, and the listed regulators")

    add = parser.add_argument_group("prior").add_argument
    add("--prior", metavar="FILE", help="an edge table, SIF or list of regulators")
    add(
        "--others",
        choices=("unknown", "absent"),
        default="unknown",
        help="the pairs that the prior does not list (default: unknown)",
    )
    add("--restrict-prior", action="store_true", help="drop its genes that the data lack")
    add("--regulators", nargs="+", metavar="GENE|FILE", help="the only genes that may regulate")
    add("--max-regulators", type=int, metavar="N", help="the most for one gene (default: 6)")
    add("--no-self-loops", action="store_true", help="no gene regulates itself")

    add = parser.add_argument_group("method", _PLUGIN_HELP).add_argument
    for kind in ("model", "scorer", "searcher"):
        add(f"--{kind}", metavar="PLUGIN")
    add("--discretizer", metavar="PLUGIN", default=MEAN, help="default: mean")
    add("--budget", type=int, metavar="N", help="the most evaluations")
    add("--patience", type=int, metavar="N", help="stop after N evaluations without improvement")
    add("--time-limit", type=float, metavar="SECONDS", help="like Ctrl-C, gives the best so far")
    add("--seed", type=int, default=0, help="default: 0")
    add("-j", "--n-jobs", type=int, default=1, metavar="N", help="workers; -1: all (default: 1)")

    add = parser.add_argument_group("reading", "Needed only where a message asks.").add_argument
    _add_reading(add)
    for role, keyword in product(("prior", "truth"), EDGE_FILE_KEYWORDS):
        add(f"--{role}-{keyword}", metavar=_EDGE_FILE_VALUES.get(keyword, keyword.upper()))


def _level(text: str) -> tuple[str, float]:
    name, _, value = text.rpartition("=")
    try:
        return name, float(value if name else "")
    except ValueError:
        raise ArgumentTypeError(f"{text!r} must be a name and a number, as in Rb=1") from None


def _add_result(parser: ArgumentParser, output: str) -> None:
    parser.usage = "%(prog)s RESULT [options]"
    parser.add_argument("result", metavar="RESULT", help="the .json that infer wrote")
    parser.add_argument("-o", "--output", metavar="FILE", help=output)


def _add_question(parser: ArgumentParser, *, clamps: bool) -> None:
    _add_result(parser, "write the table (.csv .tsv) instead of printing it")
    for flag, metavar, text in (
        ("--start", "GENE=LEVEL", "every gene's first level (default: the first measured)"),
        ("--inputs", "NAME=DOSE", "treatments (default: the first sample's)"),
    ):
        parser.add_argument(
            flag, type=_level, nargs="+", action="extend", metavar=metavar, help=text
        )
    if clamps:
        _add_clamps(parser.add_argument, "GENE")
        parser.add_argument("--genes", nargs="+", metavar="GENE", help="show only these")
        parser.add_argument("--plot", metavar="FILE", help="a picture (.png .svg .pdf)")


def _times(text: str) -> list[float]:
    return [float(word) for word in text.split(",")]


def _predict(parser: ArgumentParser) -> None:
    _add_question(parser, clamps=True)
    text = "since the start, in the data's units"
    parser.add_argument("--times", type=_times, nargs="+", required=True, metavar="T", help=text)


def _effects(parser: ArgumentParser) -> None:
    _add_question(parser, clamps=True)


def _suggest(parser: ArgumentParser) -> None:
    _add_question(parser, clamps=False)
    add = parser.add_argument
    add("-n", "--n", type=int, default=5, help="how many experiments (default: 5)")
    add("--genes", nargs="+", metavar="GENE", help="those that can be clamped (default: all)")
    add("--size", type=int, default=1, help="genes clamped together, 1 or 2 (default: 1)")
    add("--value", type=int, choices=(0, 1), help="only knock-outs, or only over-expression")


def _sample(parser: ArgumentParser) -> None:
    _add_result(parser, "write the edges (.csv .tsv) instead of printing them")
    parser.add_argument("-n", "--n", type=int, default=20, help="how many networks (default: 20)")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")


def _add_data_of_result(parser: ArgumentParser, how_many: str) -> None:
    parser.usage = "%(prog)s RESULT FILE [FILE ...] [options]"
    parser.add_argument("files", nargs=how_many, metavar="FILE", help=_FILES_HELP)
    parser.add_argument("-j", "--n-jobs", type=int, default=1, metavar="N", help="workers")
    add = parser.add_argument_group("data", "As they were given to infer.").add_argument
    _add_experiment(add)
    _add_reading(add)


def _check(parser: ArgumentParser) -> None:
    _add_result(parser, "write each gene's errors (.csv .tsv)")
    parser.add_argument("--edges", metavar="FILE", help="write how often each edge recurs")
    _add_data_of_result(parser, "+")


def _report(parser: ArgumentParser) -> None:
    _add_result(parser, "the page (default: the result's name, with .html)")
    parser.add_argument("--check", action="store_true", help=_CHECK_HELP)
    _add_data_of_result(parser, "*")


def _compare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("study", metavar="STUDY", help="a TOML file with the arguments of grnopt.compare")
    add("-o", "--output", metavar="FOLDER", help="write the runs, tables and figures here")
    text = "a metric for the paper's table and figure; may be repeated"
    add("--metric", action="append", metavar="NAME", help=text)
    add("--baseline", metavar="LABEL", help="what that table tests against (default: the first)")
    add("--store", metavar="FOLDER", help="keep each run here, and do only those that it lacks")
    add("-j", "--n-jobs", type=int, metavar="N", help="runs at a time; -1: one for each core")
    add("-q", "--quiet", action="store_true", help="print only warnings and errors")


def _simulate(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [NETWORK | --n-genes N] [options]"
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "network",
        nargs="?",
        metavar="NETWORK",
        help="a network file or a saved result (default: the built-in cell cycle)",
    )
    source.add_argument("--n-genes", type=int, metavar="N", help="draw a random network instead")

    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", metavar="FILE", help="the series (default: CSV on standard output)")
    add("--truth", metavar="FILE", help="also write the network, in the format of the suffix")

    add = parser.add_argument_group("series").add_argument
    add("--length", type=int, default=100, metavar="N", help="states in a series (default: 100)")
    add("--n-series", type=int, default=1, metavar="N", help="default: 1")
    add("--missing", type=float, default=0.0, metavar="SHARE", help="time points to hide")
    add(
        "--noise",
        type=float,
        metavar="RATE",
        help="flips in the dynamics (default: 0.1 for the cell cycle, a result's own, else 0)",
    )
    add(
        "--rates",
        type=_rates,
        metavar="P[,P...]",
        help="the probability of an update in one step, for all genes or for each in turn "
        "(default: the network's own)",
    )
    add("--measurement-noise", type=float, default=0.0, metavar="RATE", help="flips in the record")
    _add_clamps(add, "GENE")
    add("--seed", type=int, default=0, help="default: 0")

    add = parser.add_argument_group("random network").add_argument
    add("--mean-in-degree", type=float, metavar="K", help="default: 2")
    add("--model", metavar="PLUGIN", help="default: agn")
    add("--topology", choices=("er", "ba"), help="Erdos-Renyi (default) or Barabasi-Albert")


def _plugins(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="a plugin to document")
