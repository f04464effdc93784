"""The numbers that the report's page draws, in JSON's own types."""

from base64 import b64encode
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.strict_json import floats_to_json
from grnopt.analysis.check import Check
from grnopt.analysis.question import any_ensemble, has_dynamics
from grnopt.data.quality import cleaned
from grnopt.data.series import TimeSeries
from grnopt.inference.result import Result
from grnopt.networks.display import brief
from grnopt.networks.layout import layout

Json = dict[str, Any]

_LEAST = 0.05  # the probability from which a candidate outside the network is listed
_MOST_OTHERS = 10_000  # of those
_MOST_DRAWN = 2_500  # genes, taken from the best edges


def edges(result: Result, check: Check | None) -> Json:
    """The network's edges and the likeliest others, the best first, with genes as numbers."""
    table = result.candidates
    other = ~table["present"] & (table["probability"] >= _LEAST)
    table = table[table["present"] | (other & (other.cumsum() <= _MOST_OTHERS))]
    index = pd.Index(result.network.genes)
    numbers = table[["sign", "probability", "gain"]]
    if check is not None:
        recurring = table.merge(check.edges[["regulator", "target", "recurrence"]], how="left")
        numbers = numbers.assign(recurrence=recurring["recurrence"].fillna(0).to_numpy())
    return (
        {end: index.get_indexer(pd.Index(table[end])).tolist() for end in ("regulator", "target")}
        | {str(name): floats_to_json(column.round(4)) for name, column in numbers.items()}
        | {"present": table["present"].tolist()}
    )


def genes(result: Result, table: Json, check: Check | None) -> Json:
    """Each gene's name, rule, place in the drawing, and error against that of no change."""
    names, pairs = result.network.genes, np.array([table["regulator"], table["target"]], int).T
    drawn = pd.Index(pd.unique(pairs.ravel())[:_MOST_DRAWN])
    own = drawn.get_indexer(pd.Index(pairs[table["present"]].ravel())).reshape(-1, 2)
    places = np.full((len(names), 2), np.nan)
    places[drawn] = layout(len(drawn), own[(own >= 0).all(axis=1)])[0]
    errors = pd.Series(np.nan, names)
    if check is not None:
        by_gene = check.genes.set_index("gene").reindex(names)
        errors = by_gene["error"] / by_gene["no_change"].where(by_gene["no_change"] > 0)
    return {
        "name": names,
        "rule": [brief(rule) for rule in result.network.rules.values()],
        "x": floats_to_json(places[:, 0].round(4)),
        "y": floats_to_json(places[:, 1].round(4)),
        "error": floats_to_json(errors.round(3)),
    }


def courses(result: Result, data: TimeSeries) -> Json | None:
    """The series as measured, and as foretold from the samples before each. None without series."""
    data = data.with_inputs().select(result.network.genes)
    if data.steady.all():
        return None
    corrected = any(key in result.settings["estimates"] for key in ("failed", "depth", "batch"))
    data, fitted = (cleaned(data)[0] if corrected else data).courses(), None
    if has_dynamics(result):
        ensemble = any_ensemble(result)
        order = pd.Index(ensemble.genes).get_indexer(pd.Index(data.genes))
        if not np.isnan(ensemble.step):
            fitted = ensemble.values(ensemble.foretell(data.select(ensemble.genes)))[:, order]
    return {
        "series": list(map(str, data.names)),
        "bounds": data.bounds.tolist(),
        "times": data.times.tolist(),
        "unit": data.unit,
        "corrected": corrected,
        "measured": _packed(data.values),
        "fitted": None if fitted is None else _packed(fitted),
    }


def _packed(values: Floats) -> str:
    """Gene after gene, as JavaScript's Float32Array reads them."""
    return b64encode(values.T.astype("<f4").tobytes()).decode()
