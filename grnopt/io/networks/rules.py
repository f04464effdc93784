"""What all readers do to make rules."""

from collections.abc import Container, Mapping, Sequence

from grnopt._base.errors import GrnoptError
from grnopt.data.prior import MAX_REGULATORS
from grnopt.networks.logic import as_table, columns
from grnopt.networks.network import Network
from grnopt.networks.rule import Rule

MAX_NESTING = 2_000

_SIGNS = {"+": 1, "-": -1, "?": 0}
_MARKS = {sign: mark for mark, sign in _SIGNS.items()}


def patterns_of(regulators: Sequence[str]) -> dict[str, int]:
    """Each regulator as a bit set of the patterns in which it is on.

    Python's ``& | ~`` on these evaluate a rule for all patterns at once; 0 is off and -1 is on.
    """
    if len(regulators) > MAX_REGULATORS:
        raise GrnoptError(
            f"it has {len(regulators):,} regulators, and the limit is {MAX_REGULATORS}. "
            "Split it with an intermediate gene."
        )
    return dict(zip(regulators, columns(len(regulators)), strict=True))


def rule_from(regulators: Sequence[str], bits: int, signs: Mapping[str, int]) -> Rule:
    """The rule with these outputs. A file's sign counts only where the table shows no effect."""
    declared = [signs.get(regulator, 0) for regulator in regulators]
    return Rule.unless_contradicted(regulators, as_table(bits, len(regulators)), declared)


def idle_edges(rule: Rule, ids: Sequence[str]) -> str:
    """The regulators that the rule ignores, each after its sign: ``+A -B ?C``."""
    edges = zip(ids, rule.directions, rule.acts, strict=True)
    return " ".join(_MARKS[sign] + id_ for id_, sign, acts in edges if not acts)


def idle_signs(text: str, genes: Container[str]) -> dict[str, int]:
    """The signs in what `idle_edges` wrote, without genes that have been deleted since."""
    return {w[1:]: _SIGNS[w[0]] for w in text.split() if w[0] in _SIGNS and w[1:] in genes}


def input_rule(gene: str) -> Rule:
    """The rule of a gene that has none in the file: it keeps its value."""
    return Rule([gene], [0, 1])


def network_from(
    rules: Mapping[str, Rule], names: Mapping[str, str], rates: Mapping[str, str | float]
) -> Network:
    """The network of rules, true names and rates, all by the file's ids. Other rates are 1."""
    try:
        each = [float(rates.get(id_, 1)) for id_ in rules]
    except ValueError as error:
        raise GrnoptError(f"A gene's rate is damaged ({error}). Mend or delete it.") from None
    true = renamed(rules, names)
    return Network(true, rates=dict(zip(true, each, strict=True)))


def renamed(rules: Mapping[str, Rule], names: Mapping[str, str]) -> dict[str, Rule]:
    """The rules with the genes in `names` called by their new names."""
    new = {gene: names.get(gene, gene) for gene in rules}
    if len(set(new.values())) < len(new):
        raise GrnoptError("Two genes have the same name. Rename one.")
    if all(gene == name for gene, name in new.items()):
        return dict(rules)
    return {
        new[gene]: Rule.input(new[gene])
        if rule.is_input
        else Rule([new[r] for r in rule.regulators], rule.table, rule.signs)
        for gene, rule in rules.items()
    }
