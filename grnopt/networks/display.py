"""Rules as they appear in a notebook."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from .rule import Rule
from .sums import as_sum

if TYPE_CHECKING:
    from .network import Network

MOST_ROWS = 20
_MOST_REGULATORS_SHOWN = 8  # beyond this an expression can run to pages


def rest(total: int, attribute: str) -> list[str]:
    return [f"... and {total - MOST_ROWS:,} more in .{attribute}"] * (total > MOST_ROWS)


def rate_notes(network: Network) -> list[str]:
    """What follows each gene's rule: its rate, unless that is 1."""
    each = zip(network.rules.values(), network.rates, strict=True)
    return ["" if rate == 1 or rule.is_input else f"  [rate {rate:.3g}]" for rule, rate in each]


def rules_html(network: Network) -> str:
    rules = network.rules
    rows = "".join(
        f"<tr><th>{escape(gene)}</th>"
        f'<td style="text-align: left">{escape(brief(rule) + note)}</td></tr>'
        for (gene, rule), note in zip(rules.items(), rate_notes(network)[:MOST_ROWS], strict=False)
    )
    return f"<table>{rows}</table>{''.join(rest(len(rules), 'rules'))}"


def brief(rule: Rule) -> str:
    """The rule as it prints, unless that would be too long."""
    if len(rule.regulators) > _MOST_REGULATORS_SHOWN:
        return as_sum(rule.table, rule.regulators) or f"a rule on {', '.join(rule.regulators)}"
    return str(rule)


def without_maths(html: str) -> str:
    """These classes stop MathJax 2 and 3 from typesetting names between dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
