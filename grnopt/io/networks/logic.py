"""BoolNet's rule language, evaluated in one pass with no recursion and no `eval`."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

from grnopt._base.errors import GrnoptError

from .names import is_keyword
from .rules import MAX_NESTING

NAME = re.compile(r"\w+(?:[.\-/:']\w+)*")

_TOKEN = re.compile(rf"&&|\|\||{NAME.pattern}|\S")
_SPELLINGS = {"and": "&", "&&": "&", "or": "|", "||": "|", "not": "!", "~": "!"}
_CONSTANTS = {"0": 0, "false": 0, "1": -1, "true": -1}
#: Whether each counting function is on, given how many operands are on and its bound.
_COUNTING: dict[str, Callable[[int, int], bool]] = {
    "maj": operator.gt,
    "sumgt": operator.gt,
    "sumlt": operator.lt,
    "sumis": operator.eq,
}
_FUNCTIONS = {"all", "any", *_COUNTING}
_TEMPORAL = {"[", "timeis", "timegt", "timelt"}
_MOST_OPERANDS = 200


def tokens_of(text: str) -> list[str]:
    """The rule's words and symbols, with each keyword in one spelling."""
    tokens: list[str] = _TOKEN.findall(text)
    words = {token: token.lower() if is_keyword(token) else token for token in set(tokens)}
    spelt = {token: _SPELLINGS.get(word, word) for token, word in words.items()}
    return [spelt[token] for token in tokens]


def is_name(token: str) -> bool:
    return bool(NAME.fullmatch(token)) and not is_keyword(token) and token not in _CONSTANTS


@dataclass(slots=True)
class _Bracket:
    """An open bracket, whose value so far is ``earlier | product``."""

    function: str = ""
    operands: list[int] = field(default_factory=list)
    earlier: int = 0
    product: int = -1
    negate: bool = False

    def take(self, value: int) -> None:
        self.product &= ~value if self.negate else value
        self.negate = False

    def end_operand(self) -> int:
        value, self.earlier, self.product = self.earlier | self.product, 0, -1
        return value


def evaluate(tokens: Sequence[str], patterns: Mapping[str, int]) -> int:
    """The patterns in which the rule is on, given those of each name."""
    if not _TEMPORAL.isdisjoint(tokens):
        raise GrnoptError("it has a time delay, and only rules on the last state can be read.")
    values = {**patterns, **_CONSTANTS}
    top, outer = _Bracket(), list[_Bracket]()
    wants_value, function, bound = True, "", None
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        if wants_value:
            if top.function.startswith("sum") and following == ")" and _is_bound(token, top):
                bound, wants_value = int(token), False
            elif token in values:
                top.take(values[token])
                wants_value = False
            elif token == "!":
                top.negate = not top.negate
            elif token in _FUNCTIONS and following == "(":
                function = token
            elif token == "(":
                if len(outer) == MAX_NESTING:
                    raise GrnoptError(f"it is nested more than {MAX_NESTING:,} deep. Simplify it.")
                outer.append(top)
                top, function = _Bracket(function), ""
            else:
                raise GrnoptError(f"a gene, 0, 1, ! or ( must stand where {token!r} does.")
        elif token in ("&", "|"):
            if token == "|":
                top.earlier = top.end_operand()
            wants_value = True
        elif token == "," and top.function:
            top.operands.append(top.end_operand())
            if len(top.operands) >= _MOST_OPERANDS:
                raise GrnoptError(f"{top.function}() can take at most {_MOST_OPERANDS} operands.")
            wants_value = True
        elif token == ")" and outer:
            value = _close(top, bound)
            top, bound = outer.pop(), None
            top.take(value)
        else:
            cure = "A ( is missing." if token == ")" else "Join genes with & or |."
            raise GrnoptError(f"it cannot go on with {token!r}. {cure}")
    if wants_value or outer:
        raise GrnoptError(f"it ends too soon: {'a gene' if wants_value else 'a )'} is missing.")
    return top.end_operand()


def names_in(tokens: Sequence[str]) -> list[str]:
    """The genes that the rule names, each once. A number is a gene only in a rule without sums."""
    distinct = dict.fromkeys(tokens)
    counts = any(token.startswith("sum") for token in distinct.keys() & _COUNTING.keys())
    return [token for token in distinct if is_name(token) and not (counts and token.isdecimal())]


def _is_bound(token: str, bracket: _Bracket) -> bool:
    fresh = (bracket.earlier, bracket.product, bracket.negate) == (0, -1, False)
    return fresh and token.isdecimal() and len(token) < 9


def _close(bracket: _Bracket, bound: int | None) -> int:
    function, operands = bracket.function, bracket.operands
    if bound is None:
        if function.startswith("sum"):
            raise GrnoptError(f"the last operand of {function}() must be a whole number.")
        operands.append(bracket.end_operand())
        bound = len(operands) // 2
    if function not in _COUNTING:
        return reduce(operator.or_ if function == "any" else operator.and_, operands)
    exactly = [-1]  # exactly[n]: the patterns in which n of the operands so far are on
    for on in operands:
        exactly = [a & ~on | b & on for a, b in zip([*exactly, 0], [0, *exactly], strict=True)]
    holds = _COUNTING[function]
    return reduce(operator.or_, (bits for n, bits in enumerate(exactly) if holds(n, bound)), 0)
