"""What predictions need of a result, in JSON's own types."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.strict_json import floats_to_json
from grnopt.data.scale import Scale
from grnopt.inference.source import Source
from grnopt.networks.equations import Equations

Json = dict[str, Any]

_BY_GENE = ("rates", "aheads", "lifetimes", "noises", "gains")


def equations_to_dict(equations: Equations) -> Json:
    return {
        "genes": list(equations.genes),
        "scale": {name: column.tolist() for name, column in equations.scale._asdict().items()},
        "interval": None if np.isnan(equations.interval) else equations.interval,
        **{
            name: getattr(equations, name).tolist()
            for name in (*_BY_GENE, "basals", "edges", "weights")
        },
    }


def equations_from_dict(saved: Json, genes: Sequence[str]) -> Equations:
    """Raises ValueError if the parts do not fit the genes, or one another."""
    n = len(genes)
    edges, basals = np.array(saved["edges"], int).reshape(-1, 3), np.array(saved["basals"], float)
    inside = (edges >= 0) & (edges < (len(basals), n, n))
    if sorted(saved["genes"]) != sorted(genes) or not inside.all():
        raise ValueError("the equations are not those of the network's genes")
    none, top, bend, logged = (np.reshape(saved["scale"][name], n) for name in Scale._fields)
    return Equations(
        genes=tuple(saved["genes"]),
        scale=Scale(none.astype(float), top.astype(float), bend.astype(float), logged.astype(bool)),
        interval=float(saved["interval"] or np.nan),
        basals=basals.reshape(len(basals), n),
        edges=edges,
        weights=np.array(saved["weights"], float).reshape(len(edges), 4),
        **{name: np.array(saved[name], float).reshape(n) for name in _BY_GENE},
    )


def source_to_dict(source: Source) -> Json:
    plain = {field.name: getattr(source, field.name) for field in fields(Source)}
    return plain | {"inputs": list(source.inputs), "levels": table_to_dict(source.levels)}


def source_from_dict(saved: Json, genes: Sequence[str]) -> Source:
    if (levels := table_from_dict(saved["levels"])) is None:
        raise ValueError("the levels are missing")
    return Source(
        str(saved["summary"]),
        float(saved["step"]),
        str(saved["unit"]),
        tuple(saved["inputs"]),
        bool(saved["by_rules"]),
        levels.loc[list(genes), ["first", "off", "on"]],
    )


def table_to_dict(frame: pd.DataFrame | None) -> Json | None:
    """A table of numbers with labelled rows and columns."""
    if frame is None:
        return None
    return {"rows": list(frame.index), "columns": list(frame), "values": floats_to_json(frame)}


def table_from_dict(saved: Json | None) -> pd.DataFrame | None:
    if saved is None:
        return None
    return pd.DataFrame(np.array(saved["values"], float), saved["rows"], saved["columns"])
