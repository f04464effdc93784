"""The truth tables of Dubrova and Teslenko's BNS.

``.v 12`` counts the nodes. ``.n 3 2 1 9`` starts node 3, whose 2 regulators are nodes 1 and 9.
Then come rows such as ``1- 1``, in which a dash is either value. A pattern with no row gives 0.
"""

import re
from functools import reduce
from operator import and_

from grnopt._base.errors import GrnoptError
from grnopt.networks.rule import Rule, check_in_degrees

from .rules import patterns_of, renamed, rule_from

_LABEL = re.compile(r"^[ \t]*#[ \t]*(\d+)[ \t]*=[ \t]*(\S.*)", re.MULTILINE)
_COUNT = re.compile(r"\.v (\d{1,9})")
_NODE = re.compile(r"\.n (\d{1,9}) (\d{1,9})((?: \d{1,9})*)")
_ROW = re.compile(r"(?:([01-]+) )?([01])")


def parse(text: str) -> dict[str, Rule]:
    """Nodes take their names from comments such as ``# 3 = SBF``, or else are G1, G2, ..."""
    n_nodes, node = 0, ""
    patterns: dict[str, dict[str, int]] = {}
    outputs: dict[str, list[int]] = {}  # the patterns that rows turn off, and on
    lines = [" ".join(raw.partition("#")[0].lower().split()) for raw in text.split("\n")]
    check_in_degrees(int(start[2]) for start in map(_NODE.fullmatch, lines) if start)
    for number, line in enumerate(lines, 1):
        try:
            if count := _COUNT.fullmatch(line):
                n_nodes = int(count[1])
            elif start := _NODE.fullmatch(line):
                node, regulators = start[1], start[3].split()
                if node in patterns or not int(start[2]) == len(set(regulators)) == len(regulators):
                    raise GrnoptError(f"node {node} must come once, with {start[2]} regulators.")
                patterns[node], outputs[node] = patterns_of(regulators), [0, 0]
            elif node and (row := _ROW.fullmatch(line)):
                outputs[node][int(row[2])] |= _matching(row[1] or "", patterns[node])
                if and_(*outputs[node]):
                    raise GrnoptError("the row contradicts an earlier one.")
            elif line:
                raise GrnoptError(f"{line[:40]!r} is not .v, .n or a row of a truth table.")
        except GrnoptError as error:
            raise GrnoptError(f"Line {number}: {error}") from None
    used = set(patterns).union(*patterns.values())
    if len(patterns) != n_nodes or used != {str(i + 1) for i in range(n_nodes)}:
        raise GrnoptError(f"The nodes must be 1 to {n_nodes}, as .v says, each with a .n line.")
    nodes = sorted(patterns, key=int)
    rules = {node: rule_from(list(patterns[node]), outputs[node][1], {}) for node in nodes}
    labels = {node: label.strip() for node, label in reversed(_LABEL.findall(text))}
    return renamed(rules, {node: labels.get(node, f"G{node}") for node in nodes})


def _matching(row: str, patterns: dict[str, int]) -> int:
    if len(row) != len(patterns):
        raise GrnoptError(f"the row needs a value for each of {len(patterns)} regulators.")
    cells = zip(row, patterns.values(), strict=True)
    return reduce(and_, (on if cell == "1" else ~on for cell, on in cells if cell != "-"), -1)
