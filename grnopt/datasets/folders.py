"""Cases from the folders of public benchmarks, which the user has downloaded."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import pandas as pd

from grnopt._base.checks import check_choice, check_count
from grnopt._base.errors import GrnoptError, listed
from grnopt._base.files import FilePath
from grnopt.data.series import TimeSeries
from grnopt.evaluation.comparison.case import Case
from grnopt.io.edges.gold import read_edges
from grnopt.io.series.read import read_series
from grnopt.io.tables.names import check_genes
from grnopt.io.tables.table import read_table

_DREAM_NETWORK = re.compile(r"size_?(\d+)[_-]([a-z]*\d+)")
_BEELINE_TRUTHS = ("refnetwork.csv", "groundtruthnetwork.csv")


def dream(
    folder: FilePath,
    size: int | None = None,
    network: int | str | None = None,
    *,
    knockouts: bool = False,
    stimulus: tuple[float, float] | None = None,
) -> Callable[[int], Case]:
    """The in silico networks of DREAM, as a function of the seed: seed 0 is the first.

    The files may lie anywhere below the folder, under the challenge's names, such as
    insilico_size10_1_timeseries.tsv and DREAM4_GoldStandard_InSilico_Size10_1.tsv.

    Args:
        size: the number of genes, if the folder has several.
        network: one network, such as 3, for every seed.
        knockouts: add the steady states of the wild type and the single knock-outs.
        stimulus: as in `read_series`. That of DREAM4 is (0, 500).
    """
    check_choice(knockouts, "knockouts", True, False)
    files: dict[tuple[int, str], list[Path]] = {}
    for path in _files(folder):
        if match := _DREAM_NETWORK.search(path.name.lower()):
            files.setdefault((int(match[1]), match[2]), []).append(path)
    found = sorted(key for key, own in files.items() if _named(own, "timeseries"))
    if not found:
        raise GrnoptError(f"There is no file like insilico_size10_1_timeseries.tsv under {folder}.")
    sizes = sorted({key[0] for key in found})
    if size not in sizes and (size is not None or len(sizes) > 1):
        raise GrnoptError(f"{folder} has networks of size {listed(sizes)}. Choose one with size=.")
    names = [name for own, name in found if own == (size or sizes[0])]
    if network is not None and str(network).lower() not in names:
        raise GrnoptError(f"{folder} has no network {network!r}, only {listed(names)}.")
    names = names if network is None else [str(network).lower()]
    loads = [partial(_dream, files[size or sizes[0], name], knockouts, stimulus) for name in names]
    return _by_seed(loads, folder)


def _named(paths: Sequence[Path], *endings: str) -> Path | None:
    """The first file whose name ends so, but for its suffix."""
    patterns = (re.compile(rf"{ending}\.(tsv|txt|csv)(\.gz)?$", re.I) for ending in endings)
    return next((path for one in patterns for path in paths if one.search(path.name)), None)


def _dream(paths: Sequence[Path], knockouts: bool, stimulus: tuple[float, float] | None) -> Case:
    def find(kind: str, *endings: str) -> Path:
        if (path := _named(paths, *endings)) is None:
            raise GrnoptError(f"There is no {kind} for {_named(paths, 'timeseries')}. Add it.")
        return path

    # The plain gold standard lists every pair, so it also names the genes without edges.
    gold = find("gold standard", "goldstandard_signed", "goldstandard", r"goldstandard.*\d")
    data = read_series(find("series", r"\d[_-]timeseries", "timeseries"), stimulus=stimulus)
    if knockouts:
        mutants = _steady(find("file of knockouts", r"\d[_-]knockouts"), data, len(data.genes))
        wild = _steady(find("wild type", r"\d[_-]wildtype"), data, 1)
        courses = data.to_frame().astype({"series": str})
        table = pd.concat([courses, mutants.assign(knockout=data.genes), wild])
        table = table.reset_index(drop=True).rename(index=str).rename_axis("sample")
        sheet = table[["series", "time", "knockout"]]
        values = table.drop(columns=sheet.columns)
        data = TimeSeries.from_samples(values, sheet.reset_index(), stimulus=stimulus)
    return Case(data, read_edges(gold), self_edges=False)


def _steady(path: Path, data: TimeSeries, n_rows: int) -> pd.DataFrame:
    """Row i of the knock-outs lacks gene i of the series."""
    table = _matrix(path, named=False)
    if sorted(table.columns) != sorted(data.genes) or len(table) != n_rows:
        raise GrnoptError(
            f"{path} must have {n_rows} row(s) and the genes of the series, {listed(data.genes)}. "
            f"It has {len(table)}, and {listed(table.columns)}."
        )
    return table[list(data.genes)]


def beeline(folder: FilePath, bins: int = 50) -> Callable[[int], Case]:
    """BEELINE's single cells, as a function of the seed.

    A data set is a folder with ExpressionData.csv and PseudoTime.csv. Its refNetwork.csv or
    GroundTruthNetwork.csv lies there or further up. Where there are several data sets below the
    folder, seed 0 is the first. As in BEELINE, only pairs of different, measured genes count.

    Args:
        bins: cells are averaged over this many intervals of pseudotime. Each branch is a series.
    """
    check_count(bins, "bins", 2)
    found = [path for path in _files(folder) if path.name.lower() == "expressiondata.csv"]
    if not found:
        raise GrnoptError(f"There is no ExpressionData.csv in or under {folder}.")
    return _by_seed([partial(_beeline, path, Path(folder), bins) for path in found], folder)


def _beeline(path: Path, top: Path, bins: int) -> Case:
    def find(names: Sequence[str], places: Sequence[Path]) -> Path | None:
        return next(
            (p for at in places for p in sorted(at.iterdir()) if p.name.lower() in names), None
        )

    above = [at for at in path.parents if at.is_relative_to(top.expanduser().absolute().parent)]
    times, truth = find(["pseudotime.csv"], above[:1]), find(_BEELINE_TRUTHS, above)
    if times is None or truth is None:
        raise GrnoptError(f"There is no {'refNetwork' if times else 'PseudoTime'}.csv for {path}.")
    cells, obs = _matrix(path).T, _matrix(times)
    check_genes(list(cells.columns), str(path), lambda i: f"gene {i + 1}")
    if sorted(cells.index) != sorted(obs.index) or not obs.index.is_unique:
        odd = cells.index.symmetric_difference(obs.index).union(obs.index[obs.index.duplicated()])
        raise GrnoptError(f"{times} and {path.name} must each list every cell once: {listed(odd)}.")
    # All that from_anndata asks of an AnnData, which need then not be installed.
    parts = {"obs": obs.loc[cells.index], "obs_names": cells.index, "var_names": cells.columns}
    adata = SimpleNamespace(X=cells.to_numpy(), layers={}, **parts)
    data = TimeSeries.from_anndata(adata, list(obs.columns), bins=bins)
    return Case(data, read_edges(truth), self_edges=False, genes=data.genes)


def _matrix(path: Path, named: bool = True) -> pd.DataFrame:
    """Numbers under a header. If the rows are `named`, the header may lack a cell for the names."""
    table = read_table(path)
    if len(table) < 2:
        raise GrnoptError(f"{path} needs a header and at least one row of numbers.")
    header, body = table.cells(0), table.take(slice(1, None))
    # R writes no cell above the names, and a row's last cells may be empty.
    labels = header[1:] if named and (not header[0] or body.widths.min() <= len(header)) else header
    body.check_width(named + len(labels))
    values = body.numbers(range(named, named + len(labels)), lambda _, k: f"column {labels[k]}")
    return pd.DataFrame(values, body.column(0) if named else None, labels)


def _files(folder: FilePath) -> list[Path]:
    """In natural order, so that GSD-2 comes before GSD-10."""
    if not (top := Path(folder).expanduser().absolute()).is_dir():
        raise GrnoptError(f"{folder} is not a folder.")
    paths = (path for path in top.rglob("*") if path.is_file() and not path.name.startswith("."))
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(12), str(path)))


def _by_seed(loads: Sequence[Callable[[], Case]], folder: FilePath) -> Callable[[int], Case]:
    once = list(map(cache, loads))

    def case(seed: int = 0) -> Case:
        if check_count(seed, "seed", 0) >= len(once) > 1:
            raise GrnoptError(
                f"{folder} has {len(once)} data sets, one for each of the seeds 0 to "
                f"{len(once) - 1}. Seed {seed} would repeat one, and narrow the intervals."
            )
        return once[seed % len(once)]()

    return case
