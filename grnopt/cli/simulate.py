"""`grnopt simulate`."""

import sys
import tempfile
from argparse import Namespace
from pathlib import Path

import grnopt
from grnopt._base.errors import GrnoptError
from grnopt._base.progress import compile_notice
from grnopt.io.truth import read_any_network

from .outputs import check_network_format, check_outputs


def run(args: Namespace) -> int:
    check_outputs([args.output, args.truth], [args.network])
    with compile_notice(True):
        if args.truth is not None:
            check_network_format(args.truth)
        network = _network(args)
        if args.noise is not None:
            network = network.with_noise(args.noise)
        if args.rates is not None:
            network = network.with_rates(args.rates)
        data = network.simulate(
            args.length,
            args.n_series,
            args.missing,
            args.seed,
            measurement_noise=args.measurement_noise,
            clamps=dict(args.clamps),
        )
    if args.output is not None:
        data.write(args.output)
    if args.truth is not None:
        network.write(args.truth)
    if args.output is None:
        with tempfile.TemporaryDirectory() as folder:
            data.write(path := Path(folder, "series.csv"))
            sys.stdout.buffer.write(path.read_bytes())
    return 0


def _network(args: Namespace) -> grnopt.Network:
    names = "mean_in_degree", "model", "topology"
    shape = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    if args.n_genes is not None:
        shape.setdefault("mean_in_degree", min(2, args.n_genes))
        return grnopt.random_network(args.n_genes, **shape, seed=args.seed)
    if shape:
        raise GrnoptError(f"{next(iter(shape))}= describes a random network. Give n_genes= too.")
    return grnopt.datasets.cell_cycle() if args.network is None else read_any_network(args.network)
