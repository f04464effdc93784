"""Cytoscape's simple interaction format: edges and their signs, but no rules."""

from grnopt.io.edges.write import cell
from grnopt.networks.network import Network

_INTERACTIONS = {1: "activates", -1: "inhibits", 0: "regulates"}


def render(network: Network) -> str:
    """A line for each edge, with tabs between the fields, and one for each gene without edges."""
    names = {gene: cell(gene, "\t") for gene in network.genes}
    lines, linked = [], set()
    for target, rule in network.rules.items():
        for regulator, sign in rule.edges:
            lines.append(f"{names[regulator]}\t{_INTERACTIONS[sign]}\t{names[target]}")
            linked |= {regulator, target}
    # In a file without any tab, readers split names at their spaces.
    end = "" if lines else "\t"
    lines += [names[gene] + end for gene in network.genes if gene not in linked]
    return "\n".join([*lines, ""])
