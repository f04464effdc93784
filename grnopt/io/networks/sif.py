"""Cytoscape's simple interaction format: edges and their signs, but no rules."""

from grnopt._base.errors import GrnoptError
from grnopt._base.files import guard
from grnopt.networks.network import Network

_INTERACTIONS = {1: "activates", -1: "inhibits", 0: "regulates"}


def render(network: Network) -> str:
    """A line for each edge, with tabs between the fields, and one for each gene without edges."""
    if broken := [gene for gene in network.genes if set(gene) & set("\t\n\r")]:
        raise GrnoptError(f"SIF cannot hold the name {broken[0]!r}. Write .graphml or .csv.")
    lines, linked = [], set()
    for target, rule in network.rules.items():
        for regulator, sign in zip(rule.regulators, rule.directions, strict=True):
            lines.append(f"{guard(regulator)}\t{_INTERACTIONS[sign]}\t{guard(target)}")
            linked |= {regulator, target}
    # In a file without any tab, readers split names at their spaces.
    end = "" if lines else "\t"
    lines += [guard(gene) + end for gene in network.genes if gene not in linked]
    return "\n".join([*lines, ""])
