"""Rules as they appear in a notebook."""

from collections.abc import Mapping
from html import escape
from itertools import islice

from .rule import Rule

MOST_ROWS = 20
_MOST_REGULATORS_SHOWN = 8  # beyond this an expression can run to pages


def rest(total: int, attribute: str) -> list[str]:
    return [f"... and {total - MOST_ROWS:,} more in .{attribute}"] * (total > MOST_ROWS)


def rules_html(rules: Mapping[str, Rule]) -> str:
    rows = "".join(
        f'<tr><th>{escape(gene)}</th><td style="text-align: left">{escape(_brief(rule))}</td></tr>'
        for gene, rule in islice(rules.items(), MOST_ROWS)
    )
    return f"<table>{rows}</table>{''.join(rest(len(rules), 'rules'))}"


def _brief(rule: Rule) -> str:
    if len(rule.regulators) > _MOST_REGULATORS_SHOWN:
        return f"a rule on {', '.join(rule.regulators)}"
    return str(rule)


def without_maths(html: str) -> str:
    """These classes stop MathJax 2 and 3 from typesetting names between dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
