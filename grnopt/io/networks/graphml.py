"""networkx graphs, and GraphML through networkx. Both carry the rules along."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

import pandas as pd

from grnopt._base.errors import GrnoptError
from grnopt.io.edges.columns import PAIR
from grnopt.networks.network import Network
from grnopt.networks.rule import Rule, bits_of, text_of

from .markup import checked
from .names import stand_ins
from .rules import network_from, renamed

if TYPE_CHECKING:
    import networkx as nx


def to_networkx(network: Network, edges: pd.DataFrame | None = None) -> nx.DiGraph[str]:
    """A result's `edges` add their gains and probabilities."""
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph(noise=network.noise)
    for (gene, rule), rate in zip(network.rules.items(), network.rates.tolist(), strict=True):
        table = text_of(rule.table)
        graph.add_node(gene, rule=rule.expression, table=table, input=rule.is_input, rate=rate)
    for gene, rule in network.rules.items():
        for bit, (regulator, sign) in enumerate(rule.edges):
            graph.add_edge(regulator, gene, sign=sign, acts=rule.acts[bit], bit=bit)
    if edges is not None:
        for name in ("gain", "probability"):
            for regulator, gene, value in edges[[*PAIR, name]].dropna().to_numpy():
                graph.edges[regulator, gene][name] = value
    return graph


def render(network: Network, edges: pd.DataFrame | None = None) -> str:
    import networkx as nx

    ids = stand_ins(network.genes, keep=str.isprintable)
    if edges is not None:
        edges = edges.assign(**{end: edges[end].map(ids) for end in PAIR})
    plain = Network(renamed(network.rules, ids), network.noise, network.rates.tolist())
    graph = to_networkx(plain, edges)
    for gene, id_ in ids.items():
        if gene != id_:
            graph.nodes[id_]["encoded_name"] = quote(gene)
    buffer = io.BytesIO()
    nx.write_graphml_xml(graph, buffer, named_key_ids=True)
    return buffer.getvalue().decode()


def parse(text: str) -> Network:
    import networkx as nx

    body, rules = checked(text), {}
    try:
        graph: Any = nx.parse_graphml(body)
        for gene, table in graph.nodes(data="table"):
            if graph.nodes[gene].get("input"):
                rules[gene] = Rule.input(gene)
                continue
            edges = sorted(
                (data["bit"], r, data["sign"]) for r, _, data in graph.in_edges(gene, True)
            )
            rules[gene] = Rule.unless_contradicted(
                [e[1] for e in edges], bits_of(table), [e[2] for e in edges]
            )
    except (nx.NetworkXError, LookupError, AttributeError, TypeError, ValueError) as error:
        raise GrnoptError(
            "Only GraphML from Network.write holds rules. Export the model as SBML-qual or .bnet."
        ) from error
    encoded = nx.get_node_attributes(graph, "encoded_name")
    names = {id_: unquote(name) for id_, name in encoded.items()}
    return network_from(rules, names, nx.get_node_attributes(graph, "rate"))
