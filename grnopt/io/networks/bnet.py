"""BoolNet's text format, written so that BoolNet, pyboolnet, AEON and mpbn read it alike.

What it cannot hold goes in comments, which those tools skip::

    # grnopt: HLA_A is "HLA-A"
    # grnopt: CycB also has the edges -Cdc20 -Cdh1
    # grnopt: CycB has the rate 0.5
"""

import json
import re
import warnings
from collections.abc import Iterator

from grnopt._base.errors import GrnoptError, GrnoptWarning
from grnopt.networks.logic import expression
from grnopt.networks.network import Network
from grnopt.networks.rule import Rule, check_in_degrees

from .logic import NAME, evaluate, is_name, names_in, tokens_of
from .names import stand_ins
from .rules import idle_edges, idle_signs, input_rule, network_from, patterns_of, rule_from

_HEADER = re.compile(
    r"targets\s*[,;\t]\s*(factors|functions)(\W+probabilit(y|ies))?", re.IGNORECASE
)
_TARGET = re.compile(rf"({NAME.pattern})\s*[,;\t]")
_PROBABILITY = re.compile(r"[,;\t] *(\+?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)$")
_TRUE_NAME = re.compile(r'^# grnopt: (\w+) is (".*")[ \t]*$', re.MULTILINE)
_INPUT = re.compile(r"^# grnopt: (\w+) is an input", re.MULTILINE)
_RATE = re.compile(r"^# grnopt: (\w+) has the rate (\S*)", re.MULTILINE)
_IDLE_EDGES = re.compile(r"^# grnopt: (\w+) also has the edges (.*)", re.MULTILINE)


def render(network: Network) -> str:
    ids = stand_ins(network.genes)
    lines = ["targets, factors"]
    notes = [f"# grnopt: {id_} is {json.dumps(gene)}" for gene, id_ in ids.items() if id_ != gene]
    for gene, rule in network.rules.items():
        names = [ids[regulator] for regulator in rule.regulators]
        lines.append(f"{ids[gene]}, {expression(rule.table, names)}")
        if rule.is_input:
            notes.append(f"# grnopt: {ids[gene]} is an input")
        if idle := idle_edges(rule, names):
            notes.append(f"# grnopt: {ids[gene]} also has the edges {idle}")
    rates = network.rates.to_dict()
    notes += [f"# grnopt: {ids[g]} has the rate {rates[g]}" for g in ids if rates[g] < 1]
    return "\n".join([*lines, *notes, ""])


def parse(text: str) -> Network:
    written: dict[str, tuple[int, list[str]]] = {}
    for number, target, formula in _lines(text):
        if target in written:
            raise GrnoptError(
                f"Lines {written[target][0]} and {number} both give a rule for {target}. Keep one: "
                "probabilistic networks cannot be read."
            )
        written[target] = number, tokens_of(formula)
    idle = {target: idle_signs(words, written) for target, words in _IDLE_EDGES.findall(text)}
    regulators = {
        target: list(dict.fromkeys([*names_in(tokens), *idle.get(target, ())]))
        for target, (_, tokens) in written.items()
    }
    check_in_degrees(map(len, regulators.values()))
    rules = {}
    for target, (number, tokens) in written.items():
        try:
            bits = evaluate(tokens, patterns_of(regulators[target]))
            rules[target] = rule_from(regulators[target], bits, idle.get(target, {}))
        except GrnoptError as error:
            raise GrnoptError(f"Line {number}, the rule for {target}: {error}") from None
    # The comment holds only while nobody has given the gene a rule.
    inputs = {gene: Rule.input(gene) for gene in _INPUT.findall(text)}
    rules |= {gene: rule for gene, rule in inputs.items() if rules.get(gene) == rule}
    try:
        true_names = {id_: json.loads(name) for id_, name in _TRUE_NAME.findall(text)}
    except ValueError as error:
        raise GrnoptError("A '# grnopt:' comment is damaged. Mend or delete it.") from error
    return network_from(rules | _inputs(rules), true_names, dict(_RATE.findall(text)))


def _lines(text: str) -> Iterator[tuple[int, str, str]]:
    """The line number, target and formula of each rule."""
    has_probabilities = False
    for number, raw in enumerate(text.split("\n"), 1):
        # Quotes mean nothing in a rule; R and spreadsheets put them around cells.
        line = raw.partition("#")[0].replace('"', " ").strip().rstrip(",; \t")
        if header := _HEADER.fullmatch(line):
            has_probabilities = bool(header[2])
        elif line:
            target = _TARGET.match(line)
            if not target or not is_name(target[1]):
                raise GrnoptError(
                    f"Line {number} is not 'gene, rule': {line[:40]!r}. Start a comment with #."
                )
            formula = line[target.end() :]
            if has_probabilities and (probability := _PROBABILITY.search(formula)):
                if float(probability[1]) != 1:
                    raise GrnoptError(
                        f"Line {number}: probabilistic networks cannot be read. Keep one rule for "
                        "each gene, with probability 1."
                    )
                formula = formula[: probability.start()]
            yield number, target[1], formula


def _inputs(rules: dict[str, Rule]) -> dict[str, Rule]:
    inputs = {r: None for rule in rules.values() for r in rule.regulators if r not in rules}
    by_folded = {gene.casefold(): gene for gene in rules}
    for name in inputs:
        if name.isdecimal():
            raise GrnoptError(f"{name} is neither 0, 1 nor a gene with a rule. Give it a rule.")
        if twin := by_folded.get(name.casefold()):
            warnings.warn(
                f"{name} has no rule, so it is read as an input apart from {twin}. If they are "
                "one gene, spell them alike.",
                GrnoptWarning,
                stacklevel=4,
            )
    return {name: input_rule(name) for name in inputs}
