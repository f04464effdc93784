"""Results as versioned JSON."""

import json
import warnings
from collections.abc import Callable, Mapping
from dataclasses import asdict, fields
from typing import Any, cast

import numpy as np
import pandas as pd

from grnopt._base.errors import GrnoptError, GrnoptWarning
from grnopt._base.files import FilePath, write_file
from grnopt._base.plugin import AGN, MEAN, Plugin
from grnopt._base.strict_json import floats_to_json, from_json, to_json, type_name
from grnopt.data.prior import Belief, Prior
from grnopt.inference.result import Result, Settings
from grnopt.io.tables.text import read_bytes
from grnopt.networks.network import Network, Origin
from grnopt.networks.rule import Rule, bits_of, text_of
from grnopt.registry.lookup import find, get_discretizer, get_model
from grnopt.scoring.problem import Preparation

from .dynamics import (
    equations_from_dict,
    equations_to_dict,
    source_from_dict,
    source_to_dict,
    table_from_dict,
    table_to_dict,
)

FORMAT = 2  # format 1 has no rates, draws, equations or source

Json = dict[str, Any]

_CANDIDATES = {
    "regulator": object,
    "target": object,
    "sign": float,
    "gain": float,
    "probability": float,
    "present": bool,
}
_HISTORY = {"evaluation": np.int64, "best_score": float, "seconds": float}


def save_result(result: Result, path: FilePath) -> None:
    write_file(path, json.dumps(result_to_dict(result), allow_nan=False) + "\n")


def load_result(path: FilePath) -> Result:
    """The result that `Result.save` wrote."""
    raw = bytes(read_bytes(path))
    try:
        return result_from_dict(json.loads(raw))
    except (ValueError, RecursionError) as error:
        raise GrnoptError(f"{path} is not the JSON that Result.save writes: {error}") from error
    except GrnoptError as error:
        raise GrnoptError(f"{path}: {error}") from error


def result_to_dict(result: Result) -> Json:
    """The whole result in JSON's own types."""
    genes, origin = list(result.network.genes), result.network.origin
    scores, cuts = result.gene_scores, result.thresholds
    return {
        "kind": "grnopt result",
        "format": FORMAT,
        "settings": to_json(result.settings),
        "score": to_json(result.score),
        **_timing(result.network),
        "n_evaluations": int(result.n_evaluations),
        "seconds": float(result.seconds),
        "preparation": result.preparation and asdict(result.preparation),
        "stopped_by": result.stopped_by,
        "approximate": bool(result.approximate),
        "notes": list(result.notes),
        "origin": None if origin is None else _origin_to_dict(origin),
        "rules": [_rule_to_dict(gene, rule) for gene, rule in result.network.rules.items()],
        "gene_scores": None if scores is None else floats_to_json(scores.loc[genes]),
        "thresholds": None if cuts is None else floats_to_json(cuts.loc[genes]),
        "activities": table_to_dict(result.activities),
        "equations": result.equations and equations_to_dict(result.equations),
        "source": result.source and source_to_dict(result.source),
        "draws": [_differences(draw, result.network) for draw in result.draws],
        "history": _frame_to_dict(result.history, _HISTORY),
        "candidates": _frame_to_dict(result.candidates, _CANDIDATES),
    }


def result_from_dict(saved: Any) -> Result:
    """The result that `result_to_dict` was given."""
    if not isinstance(saved, dict) or saved.get("kind") != "grnopt result":
        raise GrnoptError("This is not a result that Result.save wrote.")
    if saved.get("format") not in (1, FORMAT):
        raise GrnoptError(
            f"The result is in format {saved.get('format')!r}, and this version reads formats "
            f"up to {FORMAT}. Upgrade grnopt."
        )
    try:
        return _result(saved)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise GrnoptError(f"The saved result is damaged ({error!r}). Save it again.") from error


def _result(saved: Json) -> Result:
    rules = {entry["gene"]: _rule(entry) for entry in saved["rules"]}
    origin = None if saved["origin"] is None else _origin(saved["origin"])
    scores, cuts = saved["gene_scores"], saved["thresholds"]
    if scores is not None:
        scores = pd.Series(np.array(scores, float), pd.Index(rules, name="target"), name="score")
    network = Network(rules, saved["noise"], saved.get("rates"), origin=origin)
    genes = network.genes
    if saved["format"] == 1:
        saved = {"activities": None, "equations": None, "source": None, "draws": []} | saved
    return Result(
        network=network,
        score=float(from_json(saved["score"])),
        gene_scores=scores,
        candidates=_frame(saved["candidates"], _CANDIDATES),
        n_evaluations=int(saved["n_evaluations"]),
        history=_frame(saved["history"], _HISTORY),
        settings=cast(Settings, dict(from_json(saved["settings"]))),
        stopped_by=saved["stopped_by"],
        approximate=bool(saved["approximate"]),
        thresholds=None if cuts is None else pd.DataFrame(np.array(cuts, float), list(rules)),
        notes=tuple(saved["notes"]),
        seconds=float(saved["seconds"]),
        preparation=Preparation(**saved["preparation"]) if saved.get("preparation") else None,
        activities=table_from_dict(saved["activities"]),
        draws=tuple(_draw(entry, network) for entry in saved["draws"]),
        equations=saved["equations"] and equations_from_dict(saved["equations"], genes),
        source=saved["source"] and source_from_dict(saved["source"], genes),
    )


def _timing(network: Network) -> Json:
    return {
        "noise": network.noise,
        "rates": None if network.synchronous else network.rates.tolist(),
    }


def _differences(draw: Network, network: Network) -> Json:
    """The draw, with only the rules that are not the network's."""
    own = [_rule_to_dict(g, rule) for g, rule in draw.rules.items() if rule != network.rules[g]]
    return {"rules": own, **_timing(draw)}


def _draw(saved: Json, network: Network) -> Network:
    rules = {**network.rules, **{entry["gene"]: _rule(entry) for entry in saved["rules"]}}
    return Network(rules, saved["noise"], saved["rates"], origin=network.origin)


def _frame_to_dict(frame: pd.DataFrame, types: Mapping[str, type]) -> Json:
    return {
        name: floats_to_json(frame[name]) if kind is float else frame[name].tolist()
        for name, kind in types.items()
    }


def _frame(columns: Json, types: Mapping[str, type]) -> pd.DataFrame:
    return pd.DataFrame({name: np.array(columns[name], kind) for name, kind in types.items()})


def _rule_to_dict(gene: str, rule: Rule) -> Json:
    return {
        "gene": gene,
        "regulators": list(rule.regulators),
        "signs": list(rule.signs),
        "table": text_of(rule.table),
        "observed": None if rule.observed is None else text_of(rule.observed),
    } | ({"input": True} if rule.is_input else {})


def _rule(entry: Json) -> Rule:
    if entry.get("input"):
        return Rule.input(entry["gene"])
    observed = None if entry["observed"] is None else bits_of(entry["observed"])
    return Rule.unless_contradicted(
        entry["regulators"], bits_of(entry["table"]), entry["signs"], observed
    )


def _origin_to_dict(origin: Origin) -> Json:
    prior = {field.name: getattr(origin.prior, field.name) for field in fields(Prior) if field.init}
    prior["beliefs"] = [list(belief) for belief in origin.prior.beliefs]
    return {
        plugin.kind: {
            "name": plugin.name,
            "class": type(plugin).__name__,
            "options": to_json(plugin.options),
        }
        for plugin in (origin.model, origin.discretizer)
    } | {"prior": to_json(prior)}


def _origin(saved: Json) -> Origin:
    prior = from_json(saved["prior"])
    prior["beliefs"] = tuple(Belief(*row) for row in prior["beliefs"])
    return Origin(
        _plugin(get_model, saved["model"], AGN),
        _plugin(get_discretizer, saved["discretizer"], MEAN),
        Prior(**prior),
    )


def _plugin[P: Plugin](get: Callable[..., P], saved: Json, fallback: str) -> P:
    """The plugin made anew by its name, or, with a warning, the default of its kind."""
    try:
        if '{"$object":' in json.dumps(saved["options"]):
            raise GrnoptError("One of its options is an object that JSON cannot hold.")
        named = [entry.plugin for entry in find(saved["name"], get(fallback).kind)]
        if not (same := [plugin for plugin in named if plugin.__name__ == saved["class"]]):
            raise GrnoptError(f"That name now belongs to {type_name(named[0])}.")
        plugin = get(same[0] if len(same) == 1 else saved["name"], **from_json(saved["options"]))
    except GrnoptError as error:
        plugin = get(fallback)
        warnings.warn(
            f"The result's {plugin.kind} {saved['name']!r} cannot be rebuilt, so give it to "
            f"grnopt.score as {plugin.kind}=. {error}",
            GrnoptWarning,
            stacklevel=6,
        )
    return plugin
