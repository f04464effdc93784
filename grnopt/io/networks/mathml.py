"""The MathML of SBML-qual's function terms."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

from grnopt._base.errors import GrnoptError
from grnopt.networks.logic import normal_form
from grnopt.networks.rule import Rule

MAX_LITERALS = 200_000  # libsbml's time grows with the square of a rule's length

_JOINS: dict[str, Callable[[int, int], int]] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
_RELATIONS: dict[str, Callable[[int, int], int]] = {
    "eq": lambda a, b: ~(a ^ b),
    "neq": operator.xor,
    "gt": lambda a, b: a & ~b,
    "lt": lambda a, b: ~a & b,
    "geq": lambda a, b: a | ~b,
    "leq": lambda a, b: ~a | b,
    "implies": lambda a, b: ~a | b,
}


def mathml(rule: Rule, ids: Sequence[str]) -> str:
    """When a rule that is not constant is on."""
    is_sum, terms = normal_form(rule.table)
    if sum(map(len, terms)) > MAX_LITERALS:
        raise GrnoptError(f"A rule on {len(ids)} regulators is too long for SBML. Write .bnet.")
    outer, inner = ("or", "and") if is_sum else ("and", "or")

    def literal(i: int, on: bool) -> str:
        return f'<apply><eq/><ci>{ids[i]}</ci><cn type="integer">{on:d}</cn></apply>'

    def joined(join: str, parts: list[str]) -> str:
        return parts[0] if len(parts) == 1 else f"<apply><{join}/>{''.join(parts)}</apply>"

    body = joined(outer, [joined(inner, [literal(*pair) for pair in term]) for term in terms])
    return f'<math xmlns="http://www.w3.org/1998/Math/MathML">{body}</math>'


def level(number: float) -> int:
    """A level as the bit set of a constant."""
    if number not in (0, 1):
        raise GrnoptError(f"it uses level {number:g}. Convert the model to a Boolean one first.")
    return -int(number)


def evaluate(root: Any, patterns: Mapping[str, int]) -> int:
    """The patterns in which a libsbml formula holds, given those of each name."""
    stack: list[tuple[Any, list[int], list[int]]] = []  # node, children to do, their values
    node = root
    while True:
        stack.append((node, list(reversed(range(node.getNumChildren()))), []))
        while not stack[-1][1]:
            finished, _, operands = stack.pop()
            value = _value(finished, operands, patterns)
            if not stack:
                return value
            parent, _, siblings = stack[-1]
            # Joined at once: thousands of bit sets of a large rule would fill the memory.
            if siblings and (join := _JOINS.get(parent.getName())):
                value = join(siblings.pop(), value)
            siblings.append(value)
        node = stack[-1][0].getChild(stack[-1][1].pop())


def _value(node: Any, operands: list[int], patterns: Mapping[str, int]) -> int:
    name = node.getName()
    if node.isName():
        if name not in patterns:
            raise GrnoptError(f"it uses {name}, which is not among its inputs. List it there.")
        return patterns[name]
    if node.isNumber() or name in ("true", "false"):
        return level(node.getValue())
    if name in _JOINS:
        return operands[0] if operands else -(name == "and")
    if name == "not" and len(operands) == 1:
        return ~operands[0]
    if name in _RELATIONS and len(operands) > 1:
        return reduce(operator.and_, (_RELATIONS[name](*pair) for pair in pairwise(operands)))
    raise GrnoptError(
        f"it uses <{name or node.getOperatorName()}> on {len(operands)} operands. "
        "Write it with and, or, xor, not and comparisons."
    )
